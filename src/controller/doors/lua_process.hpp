#pragma once

#include <sys/types.h>

#include <functional>
#include <memory>

#include "controller/worker.hpp"
#include "net/channel.hpp"
#include "wire/site.hpp"

namespace slipway::controller {

// One slipway-lua, which is started when it is needed and killed, with all that it has started, when it overruns.
class LuaProcess {
 public:
  using Answered = std::function<void(wire::Ruling ruling)>;
  using Briefing = std::shared_ptr<const wire::SiteBriefing>;

  LuaProcess(net::EventLoop& loop, Worker& reaper) : loop_(&loop), reaper_(&reaper), timer_(loop) {}
  LuaProcess(const LuaProcess&) = delete;
  LuaProcess& operator=(const LuaProcess&) = delete;
  ~LuaProcess() { stop(); }

  bool is_busy() const { return answered_ != nullptr; }

  // Calls back from the loop, once. If the script fails, the ruling is a refusal that says how.
  void ask(const Briefing& briefing, wire::SiteQuestion question, Duration limit, Answered answered);

 private:
  Result<> start();
  void send(const std::string& message, Duration limit, Answered answered);
  void give_up(std::string problem);
  void answer(wire::Ruling ruling);
  void stop();

  net::EventLoop* loop_;
  Worker* reaper_;
  pid_t pid_ = 0;
  std::unique_ptr<net::Channel> channel_;
  Briefing briefing_;  // The last that it was given.
  net::Timer timer_;
  Answered answered_;
};

// Loads the script once, and waits to see whether that works.
Result<> try_out_script(const Settings& settings);

}  // namespace slipway::controller
