#include "core/hosts/maintenance.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/hosts/node_holds.hpp"
#include "core/hosts/node_status.hpp"
#include "core/hosts/nodes.hpp"

namespace slipway::core {
namespace {

Result<> check_action(const Settings& settings, const NodeStatus& status, const UpdateNodes& request) {
  const bool takes_out = request.action == NodeAction::drain || request.action == NodeAction::down;
  if (takes_out && request.reason.value_or("").empty()) return fail(Errc::invalid_input, "a reason must be given");
  if ((request.action == NodeAction::resume && !status.drain && !status.down && !status.reboot) ||
      (request.action == NodeAction::undrain && !status.drain)) {
    return fail(Errc::invalid_node_state, fmt::format("node {} is already in service", status.name));
  }
  if (request.action == NodeAction::reboot && settings.upkeep.reboot_program.empty()) {
    return fail(Errc::unsupported, "RebootProgram is not set", "add it with 'slipway config edit'");
  }
  if (request.action == NodeAction::cancel_reboot && !status.reboot) {
    return fail(Errc::invalid_node_state, fmt::format("node {} is not waiting to reboot", status.name));
  }
  const bool concerns_reboot = request.action == NodeAction::reboot || request.action == NodeAction::cancel_reboot;
  if (concerns_reboot && status.reboot && status.reboot->issued) {
    return fail(Errc::invalid_node_state, fmt::format("node {} has already been told to reboot", status.name));
  }
  return {};
}

void forget_reboot(State& state, NodeStatus& status) {
  if (status.reboot && status.reboot->set_reason && !status.drain && !status.down)
    set_reason(status, "", kSystem, state.now);
  status.reboot.reset();
  state.rebooting.erase(status.name);
}

void resume(State& state, sched::NodeIndex index) {
  Node& node = state.nodes.node(index);
  node.status.drain = node.status.down = node.status.timed_out = node.status.drained_for_health = false;
  if (!node.connected) state.silent_since[node.status.name] = state.now;
  set_reason(node.status, "", kSystem, state.now);
}

void request_reboot(State& state, NodeStatus& status, const Caller& caller, const UpdateNodes& request) {
  const bool is_in_service = !status.drain && !status.down;
  status.reboot = {request.asap || (status.reboot && status.reboot->asap), request.after_reboot, is_in_service};
  state.rebooting.insert(status.name);
  if (is_in_service) set_reason(status, request.asap ? "Reboot ASAP" : "reboot requested", caller.identity, state.now);
}

void apply_action(State& state, sched::NodeIndex index, const Caller& caller, const UpdateNodes& request) {
  NodeStatus& status = state.nodes.node(index).status;
  if (request.comment) status.comment = *request.comment;
  switch (request.action) {
    case NodeAction::none:
      break;
    case NodeAction::drain:
      status.drain = true;
      status.drained_for_health = false;
      break;
    case NodeAction::down:
      status.down = true;
      status.timed_out = status.drained_for_health = false;
      lose_all_jobs(state, index, "was set down");
      break;
    case NodeAction::undrain:
      status.drain = status.drained_for_health = false;
      if (!status.down) set_reason(status, "", caller.identity, state.now);
      break;
    case NodeAction::resume:
    case NodeAction::idle:
      forget_reboot(state, status);
      resume(state, index);
      break;
    case NodeAction::reboot:
      request_reboot(state, status, caller, request);
      break;
    case NodeAction::cancel_reboot:
      forget_reboot(state, status);
      break;
  }
  if (request.reason) set_reason(status, *request.reason, caller.identity, state.now);
  save(state, index);
}

}  // namespace

Result<Done> update_nodes(State& state, const Caller& caller, const UpdateNodes& request) {
  if (!caller.admin) return fail(Errc::admin_only, "only an admin may change a node");
  std::vector<sched::NodeIndex> indices;
  std::optional<Error> first_refusal;
  for (const std::string& name : request.nodes) {
    const auto index = state.nodes.find(name);
    if (!index) return fail(Errc::unknown_node, fmt::format("no node is called '{}'", name));
    if (const Result<> checked = check_action(*state.settings, state.nodes[*index].node.status, request); checked) {
      indices.push_back(*index);
    } else if (!first_refusal) {
      first_refusal = checked.error();
    }
  }
  // As in Slurm, resuming a range resumes those that need it, and reports the others.
  for (const sched::NodeIndex index : indices) {
    apply_action(state, index, caller, request);
  }
  if (request.hold_jobs) hold_jobs_for(state, indices);
  release_jobs_for_returned_nodes(state);
  if (first_refusal) return fail(*first_refusal);
  return Done{};
}

void follow_reboots(State& state) {
  for (const std::string& name : std::set(state.rebooting)) {
    const sched::NodeIndex index = *state.nodes.find(name);
    Node& node = state.nodes.node(index);
    std::optional<Instant>& issued = node.status.reboot->issued;
    if (!issued && node.connected && node.use.jobs == 0) {
      issued = state.now;
      if (node.status.reboot->set_reason) node.status.reason += " : reboot issued";
      state.changes.reboots.emplace_back(name, state.now);
      tell(state, index, "node.reboot", "it is idle, and has been told to reboot");
      save(state, index);
    } else if (issued && *issued + state.settings->reboot_timeout <= state.now) {
      node.status.down = node.status.timed_out = true;
      forget_reboot(state, node.status);
      set_reason(node.status, "Reboot timed out", kSystem, state.now);
      tell(state, index, "node.down", node.status.reason);
      save(state, index);
    }
  }
}

std::optional<Instant> next_reboot_timeout(const State& state) {
  std::optional<Instant> next;
  for (const std::string& name : state.rebooting) {
    const auto issued = state.nodes[*state.nodes.find(name)].node.status.reboot->issued;
    if (issued) next = std::min(next.value_or(sched::kNever), *issued + state.settings->reboot_timeout);
  }
  return next;
}

void follow_reboot_on_return(State& state, sched::NodeIndex index, bool is_new_agent) {
  NodeStatus& status = state.nodes.node(index).status;
  if (!status.reboot || !status.reboot->issued) return;
  if (!is_new_agent) {
    state.changes.reboots.emplace_back(status.name, *status.reboot->issued);
    return;
  }
  const AfterReboot then = status.reboot->then;
  status.down = status.down || then == AfterReboot::down;
  if (status.reboot->set_reason) status.reason += " : reboot complete";
  forget_reboot(state, status);
  tell(state, index, "node.reboot", "it is back");
  if (then != AfterReboot::resume) return;
  resume(state, index);
  release_jobs_for_returned_nodes(state);
}

void reboot_failed(State& state, const std::string& node, Instant issued, const std::string& why) {
  const auto index = state.nodes.find(node);
  if (!index) return;
  NodeStatus& status = state.nodes.node(*index).status;
  if (!status.reboot || status.reboot->issued != issued) return;
  forget_reboot(state, status);
  drain(state, *index, "Reboot failed: " + why);
}

}  // namespace slipway::core
