#pragma once

#include <deque>
#include <set>

#include "tests/simulation/hosts/agent.hpp"

namespace slipway::simulation {

// A host with an agent: what outlasts that agent, and what can befall it. Whatever stops comes back by itself.
class Machine {
 public:
  Machine(Stage& stage, const MachinePlan& plan);

  const MachinePlan& plan() const { return *plan_; }
  Spool& spool() { return spool_; }
  NodeFacts facts() const;
  const NodeHealth& health() const { return health_; }
  // Null while there is none.
  Agent* agent() { return agent_.get(); }

  // A command such as srun, which is killed or ends after that time.
  std::int32_t start_process(Duration life);
  bool has_process(std::int32_t pid) const { return processes_.contains(pid); }

  void stop_agent();
  void kill_a_shepherd();
  void cut_power();
  void reboot_soon();
  void set_clock(Duration change);
  void fail_health_check(Duration time);

 private:
  void start_agent_after(Duration longest);
  void set_health(std::string failed_check);

  Stage* stage_;
  World* world_;
  const MachinePlan* plan_;
  HostClock clock_;
  Spool spool_;
  std::uint32_t boots_ = 0;
  NodeHealth health_;
  std::set<std::int32_t> processes_;
  std::int32_t last_pid_ = 0;
  Timers until_power_cut_;
  std::unique_ptr<Agent> agent_;
};

using Machines = std::deque<Machine>;

}  // namespace slipway::simulation
