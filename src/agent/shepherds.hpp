#pragma once

#include <functional>
#include <map>
#include <memory>

#include "agent/shepherd_program.hpp"
#include "model/requests/step.hpp"
#include "net/channel.hpp"
#include "node/runs.hpp"
#include "os/slot_dir.hpp"

namespace slipway::agent {

// Carries out what node::Runs decides: starts shepherds, talks to them, and clears up after those that die.
class Shepherds {
 public:
  struct Handlers {
    std::function<void(const RunEnded&)> on_script_end;
    std::function<void(const RunEnded&)> on_end;
    net::Callback on_stuck_changed;  // Comes before the end of the run that is stuck.
  };

  Shepherds(net::EventLoop& loop, const node::Surroundings& surroundings, std::string ground, Handlers handlers);

  // Takes over the slots that an earlier agent left, and returns the node's incarnation.
  Result<std::string> adopt();

  void obey(const RunOrder& order);
  const node::Runs& runs() const { return runs_; }

  // A new connection to the shepherd of a run that has not ended.
  Result<os::Fd> connect(RunId run) const;
  std::optional<pid_t> pid_of(node::Slot slot) const;
  Measurements measure(RunId job) const;

  // Makes the records survive a power cut, for when the controller cannot take them.
  void sync() const;

 private:
  os::SlotDir dir_of(node::Slot slot) const;
  void carry_out(const node::Actions& actions);
  Result<> adopt(node::Slot slot);
  void open(node::Slot slot);
  std::optional<RunId> run_in(node::Slot slot) const;
  void fail_unstarted(node::Slot slot, EndCause cause_for_job, const std::string& why);
  void attach(node::Slot slot, os::Fd socket);
  void bury(node::Slot slot);
  void discard(node::Slot slot);

  net::EventLoop* loop_;
  std::string spool_;
  ShepherdProgram program_;
  std::string ground_;
  Handlers handlers_;
  std::string stuck_;
  node::Runs runs_;
  std::map<node::Slot, std::unique_ptr<net::Channel>> channels_;
  net::Timer shrink_timer_;
  bool shrink_due_ = false;
};

}  // namespace slipway::agent
