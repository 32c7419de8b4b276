#pragma once

#include <sys/types.h>

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "net/channel.hpp"

namespace slipway::agent {

// Runs a program in a session of its own, which the agent's end does not disturb.
class Errand {
 public:
  struct Outcome {
    std::optional<int> status;  // Nothing if it was killed.
    std::string account;        // Its first line of output, or else how it ended.
  };

  using Handler = std::function<void(const Outcome&)>;

  Errand(net::EventLoop& loop, std::vector<std::string> environment)
      : loop_(&loop), environment_(std::move(environment)), timer_(loop) {}

  // The handler is called once and later, also if the program cannot be run. It may destroy the errand.
  void start(const std::vector<std::string>& arguments, Seconds limit, Handler on_done);
  bool is_running() const { return static_cast<bool>(on_done_); }

  // Kills the program with its process group, and calls no handler.
  void abandon();

 private:
  Result<> spawn(const std::vector<std::string>& arguments);
  void supervise(Seconds elapsed, Seconds limit);
  Outcome collect() const;
  void finish(const Outcome& outcome);

  net::EventLoop* loop_;
  std::vector<std::string> environment_;
  Handler on_done_;
  pid_t group_ = 0;
  os::Fd output_;
  os::Fd status_;
  std::optional<net::Watch> end_;
  net::Timer timer_;
};

}  // namespace slipway::agent
