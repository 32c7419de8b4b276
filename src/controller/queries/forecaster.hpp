#pragma once

#include <optional>
#include <vector>

#include "controller/engine/engine.hpp"
#include "controller/queries/reader.hpp"
#include "net/event_loop.hpp"

namespace slipway::controller {

// Keeps the reader's outlook fresh while people list jobs, in stints, and in at most a tenth of the main thread's time.
class Forecaster {
 public:
  Forecaster(net::EventLoop& loop, Engine& engine, Reader& reader) : loop_(&loop), engine_(&engine), reader_(&reader) {}

  // Calls back at once if the reader's outlook will do, and otherwise when it has a new one.
  void before_listing(net::Callback list);

 private:
  void work();
  void let_go();

  net::EventLoop* loop_;
  Engine* engine_;
  Reader* reader_;
  std::vector<net::Callback> waiting_;
  std::optional<Duration> began_;  // All times are uptimes.
  Duration cost_{0};
  Duration made_{0};
  std::uint64_t config_version_ = 0;
  Duration rests_until_{0};
};

}  // namespace slipway::controller
