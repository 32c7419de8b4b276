#include "core/nodes.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/asks.hpp"
#include "core/lifecycle.hpp"
#include "core/orders.hpp"
#include "core/steps.hpp"
#include "sched/detected.hpp"

namespace slipway::core {
namespace {

using sched::NodeIndex;

const Identity kSystem{.name = "slipway"};

void set_reason(NodeStatus& status, std::string reason, const Identity& who, Instant now) {
  const bool cleared = reason.empty();
  status.reason = std::move(reason);
  status.reason_user = cleared ? "" : who.name;
  status.reason_uid = cleared ? Uid{} : who.uid;
  status.reason_time = cleared ? std::nullopt : std::optional(now);
}

NodeStatus first_status(const NodeSettings& settings, Instant now) {
  NodeStatus status{.name = settings.name,
                    .drain = settings.initial_state == InitialNodeState::drained,
                    .down = settings.initial_state == InitialNodeState::down};
  if (status.drain || status.down) set_reason(status, settings.reason, kSystem, now);
  return status;
}

void save(State& state, NodeIndex index) {
  state.changes.node_statuses.push_back(state.nodes[index].node.status);
  state.changed_nodes.insert(index);
  state.pass_needed = true;
}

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

void lose_all_jobs(State& state, NodeIndex index, const std::string& why) {
  for (const JobId id : std::set(state.nodes[index].jobs)) {
    lose_node(state, id, state.nodes[index].node.settings.name, why);
  }
}

bool is_current_run(const State& state, const std::string& node, RunId run) {
  if (const auto step = state.steps.find(run); step != state.steps.end()) return runs_on(step->second, node);
  const Job* const job = state.jobs.find(run.job);
  return job != nullptr && job->run() == run && holds(*job, node);
}

void drain(State& state, NodeIndex index, std::string reason) {
  NodeStatus& status = state.nodes.node(index).status;
  status.drain = true;
  status.drained_for_health = false;
  set_reason(status, std::move(reason), kSystem, state.now);
  save(state, index);
}

void reconcile(State& state, NodeIndex index, std::span<const RunId> runs, bool restarted) {
  const std::string name = state.nodes[index].node.settings.name;
  const std::set<RunId> known(runs.begin(), runs.end());
  for (const RunId run : known) {
    if (!is_current_run(state, name, run))
      state.changes.orders.push_back({name, Terminate{run, EndCause::node_failure}});
  }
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

Result<> check_action(const Node& node, const UpdateNodes& request) {
  const NodeStatus& status = node.status;
  const bool takes_out = request.action == NodeAction::drain || request.action == NodeAction::down;
  if (takes_out && request.reason.value_or("").empty()) return fail(Errc::invalid_input, "a reason must be given");
  if ((request.action == NodeAction::resume && !status.drain && !status.down) ||
      (request.action == NodeAction::undrain && !status.drain)) {
    return fail(Errc::invalid_node_state, fmt::format("node {} is already in service", status.name));
  }
  return {};
}

void apply_action(State& state, NodeIndex index, const Caller& caller, const UpdateNodes& request) {
  NodeStatus& status = state.nodes.node(index).status;
  if (request.comment) status.comment = *request.comment;
  if (request.action != NodeAction::none) status.drained_for_health = false;
  switch (request.action) {
    case NodeAction::none:
      break;
    case NodeAction::drain:
      status.drain = true;
      break;
    case NodeAction::down:
      status.down = true;
      status.timed_out = false;
      lose_all_jobs(state, index, "was set down");
      break;
    case NodeAction::undrain:
      status.drain = false;
      break;
    case NodeAction::resume:
    case NodeAction::idle:
      status.drain = status.down = status.timed_out = false;
      if (!state.nodes[index].node.connected) state.silent_since[status.name] = state.now;
      break;
  }
  if (request.reason) {
    set_reason(status, *request.reason, caller.identity, state.now);
  } else if (request.action != NodeAction::none && !status.drain && !status.down) {
    set_reason(status, "", caller.identity, state.now);
  }
  save(state, index);
}

}  // namespace

void rebuild_inventory(State& state, std::span<const NodeStatus> stored) {
  std::map<std::string, Node> known;
  for (const sched::Host& host : state.nodes.hosts()) {
    known.emplace(host.node.settings.name, host.node);
  }
  for (const NodeStatus& status : stored) {
    known[status.name].status = status;
  }

  std::vector<Node> nodes;
  for (const NodeSettings& declared : state.settings->nodes) {
    if (declared.initial_state == InitialNodeState::future) continue;
    const auto found = known.find(declared.name);
    Node& node =
        nodes.emplace_back(found != known.end() ? found->second : Node{.status = first_status(declared, state.now)});
    node.settings = sched::with_detected(declared, node.status.facts);
    if (!node.connected && !node.status.down) state.silent_since.try_emplace(declared.name, state.now);
  }

  state.nodes = sched::Inventory(std::move(nodes));
  state.changed_nodes.clear();
  for (NodeIndex index = 0; index < state.nodes.hosts().size(); ++index) {
    state.changed_nodes.insert(index);
  }
  for (const JobId id : state.jobs.ids()) {
    const Job& job = state.jobs.at(id);
    if (job.holds_resources()) state.nodes.claim(job);
  }
  restart_queue(state);
}

void node_connected(State& state, const std::string& name, const NodeFacts& facts, std::span<const RunId> runs) {
  const auto index = state.nodes.find(name);
  if (!index) return;
  Node& node = state.nodes.node(*index);
  const bool restarted = node.status.facts && node.status.facts->incarnation != facts.incarnation;
  node.status.facts = sched::with_vanished_gpus(facts, node.status.facts);
  node.connected = true;
  state.silent_since.erase(name);
  if (node.status.timed_out && state.settings->return_to_service) {
    node.status.down = node.status.timed_out = false;
    if (!node.status.drain) set_reason(node.status, "", kSystem, state.now);
  }
  save(state, *index);
  reconcile(state, *index, runs, restarted);

  const auto declared = std::ranges::find(state.settings->nodes, name, &NodeSettings::name);
  const NodeSettings found = sched::with_detected(*declared, node.status.facts);
  if (found.hardware != node.settings.hardware || found.gpus != node.settings.gpus) rebuild_inventory(state);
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
  if (!index || state.nodes[*index].node.status.health == health) return;
  NodeStatus& status = state.nodes.node(*index).status;
  status.health = health;
  if (!health.stuck.empty() && (status.drained_for_health || !status.drain)) {
    drain(state, *index, "Kill task failed: " + health.stuck);
    status.drained_for_health = true;
  } else if (health.stuck.empty() && std::exchange(status.drained_for_health, false)) {
    status.drain = false;
    if (!status.down) set_reason(status, "", kSystem, state.now);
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

    NodeStatus& status = state.nodes.node(*index).status;
    status.down = status.timed_out = true;
    if (!status.drain) set_reason(status, "Not responding", kSystem, state.now);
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

Result<Done> update_nodes(State& state, const Caller& caller, const UpdateNodes& request) {
  if (!caller.admin) return fail(Errc::admin_only, "only an admin may change a node");
  std::vector<NodeIndex> indices;
  std::optional<Error> first_refusal;
  for (const std::string& name : request.nodes) {
    const auto index = state.nodes.find(name);
    if (!index) return fail(Errc::unknown_node, fmt::format("no node is called '{}'", name));
    if (const Result<> checked = check_action(state.nodes[*index].node, request); checked) {
      indices.push_back(*index);
    } else if (!first_refusal) {
      first_refusal = checked.error();
    }
  }
  // As in Slurm, resuming a range resumes those that need it, and reports the others.
  for (const NodeIndex index : indices) {
    apply_action(state, index, caller, request);
  }
  if (first_refusal) return fail(*first_refusal);
  return Done{};
}

}  // namespace slipway::core
