#include "tests/simulation/hosts/machine.hpp"

namespace slipway::simulation {

Machine::Machine(Stage& stage, const MachinePlan& plan)
    : stage_(&stage),
      world_(&stage.world),
      plan_(&plan),
      clock_{world_, world_->dice.one_in(3) ? world_->dice.up_to(48h) - 24h : 0s},
      spool_{plan.name, &clock_},
      until_power_cut_(stage.world) {
  start_agent_after(1s);
}

NodeFacts Machine::facts() const {
  return {.hardware = {.cpus = plan_->cpus, .sockets = plan_->cpus, .memory = plan_->memory},
          .agent_started = clock_.now(),
          .incarnation = std::to_string(boots_)};
}

std::int32_t Machine::start_process(Duration life) {
  processes_.insert(++last_pid_);
  world_->after(life, [this, pid = last_pid_] {
    processes_.erase(pid);
    if (agent_) agent_->report_gone_clients();
  });
  return last_pid_;
}

void Machine::start_agent_after(Duration longest) {
  until_power_cut_.after(world_->dice.up_to(longest), [this] {
    world_->trace("{}: an agent starts", plan_->name);
    agent_ = std::make_unique<Agent>(*stage_, *this);
  });
}

void Machine::stop_agent() {
  if (!agent_) return;
  world_->reach("agent killed", plan_->name);
  agent_.reset();
  start_agent_after(world_->dice.one_of({1s, 1s, 10s, 60s}));
}

void Machine::kill_a_shepherd() {
  if (spool_.slots.empty()) return;
  auto& [slot, shepherd] = world_->dice.pick(spool_.slots);
  if (!shepherd.is_alive()) return;
  world_->reach("shepherd killed", plan_->name);
  shepherd.kill();
  if (agent_) agent_->bury_soon(slot);
}

void Machine::cut_power() {
  world_->reach("power cut", plan_->name);
  stage_->network.break_connections(plan_->name);
  for (auto& [slot, shepherd] : spool_.slots) {
    shepherd.lose_power();
  }
  agent_.reset();
  if (world_->dice.one_in(4)) spool_.slots.clear();
  processes_.clear();
  ++boots_;
  until_power_cut_.cancel();
  start_agent_after(world_->dice.one_of({5s, 60s}));
}

void Machine::reboot_soon() {
  world_->reach("reboot by order", plan_->name);
  until_power_cut_.after(world_->dice.up_to(5s), [this] { cut_power(); });
}

void Machine::set_clock(Duration change) {
  world_->reach("node's clock set", plan_->name);
  clock_.offset += change;
}

void Machine::fail_health_check(Duration time) {
  world_->reach("health check failed", plan_->name);
  set_health("a disk is full");
  world_->after(time, [this] { set_health(""); });
}

void Machine::set_health(std::string failed_check) {
  health_.failed_check = std::move(failed_check);
  if (agent_) agent_->report_health();
}

}  // namespace slipway::simulation
