#include "core/hosts/nodes.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/host_list.hpp"
#include "base/text.hpp"
#include "core/hosts/maintenance.hpp"
#include "core/hosts/node_status.hpp"
#include "core/lifecycle.hpp"
#include "core/orders.hpp"
#include "core/steps.hpp"
#include "sched/detected.hpp"

namespace slipway::core {
namespace {

using sched::NodeIndex;

// The job's processes on this node are dead, or are given up for dead.
void lose_node(State& state, JobId id, const std::string& node, const std::string& why) {
  const RunId run = state.jobs.at(id).run();
  const ExitStatus exit = state.jobs.at(id).exit;
  // Should the node turn out to be alive, this ends the stale attempt.
  state.changes.orders.push_back({node, Terminate{run, EndCause::node_failure}});
  const std::string detail = fmt::format("node {} {}", node, why);
  record_end_of_run(state, node,
                    {.run = run, .cause = EndCause::node_failure, .exit = exit, .detail = detail, .at = state.now});
}

bool is_current_run(const State& state, const std::string& node, RunId run) {
  if (const auto step = state.steps.find(run); step != state.steps.end()) return runs_on(step->second, node);
  const Job* const job = state.jobs.find(run.job);
  return job != nullptr && job->run() == run && holds(*job, node);
}

void end_stale_runs(State& state, const std::string& node, std::span<const RunId> runs) {
  for (const RunId run : runs) {
    if (is_current_run(state, node, run)) continue;
    state.changes.orders.push_back({node, Terminate{run, EndCause::node_failure}});
  }
}

// They would go out with the next commit, and so to a node that has restarted, though their runs are given up as lost.
void withdraw_launches(State& state, const std::string& node) {
  std::erase_if(state.changes.orders,
                [&](const Order& order) { return order.node == node && std::holds_alternative<Launch>(order.order); });
}

void reconcile(State& state, NodeIndex index, std::span<const RunId> runs, bool restarted) {
  const std::string name = state.nodes[index].node.settings.name;
  const std::set<RunId> known(runs.begin(), runs.end());
  for (const JobId id : std::set(state.nodes[index].jobs)) {
    const Job& job = state.jobs.at(id);
    if (restarted && !known.contains(job.run())) {
      lose_node(state, id, name, "restarted");
      continue;
    }
    // The node records a run before it starts it, so one that it does not know never started.
    instruct_node(state, job, name, known.contains(job.run()));
    for (const RunId run : steps_of(state, job.run())) {
      const Step& step = state.steps.at(run);
      if (runs_on(step, name)) instruct_node(state, step, name, known.contains(run));
    }
  }
}

void follow_hardware(State& state, NodeIndex index) {
  Node& node = state.nodes.node(index);
  const auto declared =
      std::ranges::lower_bound(state.settings->nodes, node.settings.name, host_less, &NodeSettings::name);
  const NodeSettings found = sched::with_detected(*declared, node.status.facts);
  if (found.hardware != node.settings.hardware || found.gpus != node.settings.gpus) state.inventory_is_stale = true;

  auto discrepancies = sched::discrepancies(*declared, node.status.facts);
  for (const std::string& line : discrepancies) {
    if (!contains(node.discrepancies, line)) tell(state, index, "node.hardware", line);
  }
  node.discrepancies = std::move(discrepancies);
}

std::string trouble_in(const NodeHealth& health) {
  if (!health.stuck.empty()) return "Kill task failed: " + health.stuck;
  return health.failed_check.empty() ? "" : "Health check failed: " + health.failed_check;
}

}  // namespace

void lose_all_jobs(State& state, NodeIndex index, const std::string& why) {
  for (const JobId id : std::set(state.nodes[index].jobs)) {
    lose_node(state, id, state.nodes[index].node.settings.name, why);
  }
}

void node_connected(State& state, const std::string& name, const NodeFacts& facts, std::span<const RunId> runs) {
  // Also on a node that has been removed meanwhile, and may be declared again.
  end_stale_runs(state, name, runs);
  const auto index = state.nodes.find(name);
  if (!index) return;
  Node& node = state.nodes.node(*index);
  const bool restarted = node.status.facts && node.status.facts->incarnation != facts.incarnation;
  const bool is_new_agent = restarted || !node.status.facts || node.status.facts->agent_started != facts.agent_started;
  node.status.facts = sched::with_vanished_gpus(facts, node.status.facts);
  node.connected = true;
  state.silent_since.erase(name);
  if (node.status.timed_out && state.settings->return_to_service) {
    node.status.down = node.status.timed_out = false;
    if (!node.status.drain) set_reason(node.status, "", kSystem, state.now);
    tell(state, *index, "node.resume", "it responds again");
  }
  follow_reboot_on_return(state, *index, is_new_agent);
  save(state, *index);
  if (restarted) withdraw_launches(state, name);
  reconcile(state, *index, runs, restarted);
  if (!node.status.removed) follow_hardware(state, *index);
}

void node_holds(State& state, const std::string& name, std::uint64_t config_version) {
  const auto index = state.nodes.find(name);
  if (!index) return;
  NodeStatus& status = state.nodes.node(*index).status;
  if (std::exchange(status.config_version, config_version) != config_version) record(state, *index);
}

void node_disconnected(State& state, const std::string& name) {
  const auto index = state.nodes.find(name);
  if (!index) return;
  state.nodes.node(*index).connected = false;
  state.silent_since[name] = state.now;
  state.changed_nodes.insert(*index);
  state.pass_needed = true;
}

void script_ended(State& state, const std::string& node, const RunEnded& report) {
  if (report.run.step || !is_current_run(state, node, report.run)) return;
  if (!state.jobs.at(report.run.job).completing) begin_completing(state, report);
}

// Nodes resend a report until it is acknowledged, so repeats and reports on old attempts are normal.
void run_ended(State& state, const std::string& node, const RunEnded& report) {
  state.changes.orders.push_back({node, AcknowledgeEnd{report.run}});
  if (!is_current_run(state, node, report.run)) return;
  if (report.run.step) {
    record_end_of_step(state, node, report);
    return;
  }

  if (const auto index = state.nodes.find(node); index && report.cause == EndCause::prolog_failed) {
    drain(state, *index, report.detail.starts_with("Prolog") ? "Prolog error" : report.detail);
  } else if (index && report.epilog_failed) {
    drain(state, *index, "Epilog error");
  }
  record_end_of_run(state, node, report);
}

void node_health(State& state, const std::string& name, const NodeHealth& health) {
  const auto index = state.nodes.find(name);
  if (!index) return;
  NodeStatus& status = state.nodes.node(*index).status;
  if (status.health == health && (status.drain || health.failed_check.empty())) return;
  status.health = health;
  const std::string trouble = trouble_in(health);
  if (!trouble.empty() && (status.drained_for_health || !status.drain)) {
    if (status.reason != trouble) drain(state, *index, trouble);
    status.drained_for_health = true;
  } else if (trouble.empty() && std::exchange(status.drained_for_health, false)) {
    status.drain = false;
    if (!status.down) set_reason(status, "", kSystem, state.now);
    tell(state, *index, "node.resume", "it is healthy again");
  }
  save(state, *index);
}

void time_out_silent_nodes(State& state) {
  const auto due = next_node_timeout(state);
  if (!due || *due > state.now) return;
  for (const auto& [name, since] : std::map(state.silent_since)) {
    if (since + state.settings->node_timeout > state.now) continue;
    state.silent_since.erase(name);
    const auto index = state.nodes.find(name);
    if (!index || state.nodes[*index].node.status.down) continue;
    if (const auto& reboot = state.nodes[*index].node.status.reboot; reboot && reboot->issued) continue;

    NodeStatus& status = state.nodes.node(*index).status;
    status.down = status.timed_out = true;
    if (!status.drain) set_reason(status, "Not responding", kSystem, state.now);
    tell(state, *index, "node.down", "Not responding");
    lose_all_jobs(state, *index, "stopped responding");
    save(state, *index);
  }
}

std::optional<Instant> next_node_timeout(const State& state) {
  if (state.settings->node_timeout == Seconds{0} || state.silent_since.empty()) return std::nullopt;
  const auto earliest =
      std::ranges::min_element(state.silent_since, {}, [](const auto& entry) { return entry.second; });
  return earliest->second + state.settings->node_timeout;
}

}  // namespace slipway::core
