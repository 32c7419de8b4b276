#include "core/hosts/roster.hpp"

#include <algorithm>

#include "core/asks.hpp"
#include "core/hosts/node_status.hpp"
#include "model/transience.hpp"
#include "sched/detected.hpp"

namespace slipway::core {
namespace {

bool is_taken_out(InitialNodeState declared) {
  return declared == InitialNodeState::drained || declared == InitialNodeState::down;
}

// State= takes effect when it changes, and leaves alone what an admin has done by command. Tells whether it did.
bool follow_declared_state(Node& node, const NodeSettings& declared, Instant now) {
  NodeStatus& status = node.status;
  if (node.settings.initial_state == declared.initial_state) return false;
  const bool goes_out = is_taken_out(declared.initial_state);
  if (!goes_out && (status.reason != node.settings.reason || status.timed_out)) return false;
  status.down = declared.initial_state == InitialNodeState::down && node.use.jobs == 0;
  status.drain = goes_out && !status.down;
  set_reason(status, goes_out ? declared.reason : "", kSystem, now);
  return true;
}

Node declared_node(State& state, const NodeSettings& declared, std::optional<Node> known) {
  const bool is_known = known.has_value();
  Node node = is_known ? *std::move(known) : Node{.status = {.name = declared.name}};
  const bool returns = std::exchange(node.status.removed, std::nullopt).has_value();
  // One that only the store knew has had its state set before.
  if (is_known && node.settings.name.empty()) node.settings = declared;
  if (follow_declared_state(node, declared, state.now) || returns) state.changes.node_statuses.push_back(node.status);
  node.settings = sched::with_detected(declared, node.status.facts);
  node.discrepancies = sched::discrepancies(declared, node.status.facts);
  return node;
}

void mark_removed(State& state, Node& node) {
  NodeStatus& status = node.status;
  node.settings.name = status.name;
  if (!status.removed) {
    status.removed = node.settings;
    status.reboot.reset();
    state.changes.node_statuses.push_back(status);
  }
  node.settings = *status.removed;
}

void see_off(State& state, Node node) {
  const std::string name = node.status.name;
  if (is_transient(node.settings)) {
    std::erase_if(state.changes.node_statuses, [&](const NodeStatus& status) { return status.name == name; });
    state.changes.forgotten_nodes.push_back(name);
  } else {
    state.departed.emplace(name, node.status);
  }
  state.changes.nodes.push_back(std::move(node));
}

void index_nodes(State& state) {
  state.changed_nodes.clear();
  state.leaving.clear();
  state.rebooting.clear();
  std::erase_if(state.silent_since, [&](const auto& entry) { return !state.nodes.find(entry.first); });
  for (sched::NodeIndex index = 0; index < state.nodes.hosts().size(); ++index) {
    const Node& node = state.nodes[index].node;
    state.changed_nodes.insert(index);
    if (node.status.removed) state.leaving.insert(node.status.name);
    if (node.status.reboot) state.rebooting.insert(node.status.name);
    if (!node.connected && !node.status.down) state.silent_since.try_emplace(node.status.name, state.now);
  }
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
    std::optional<Node> before;
    if (auto found = known.extract(declared.name)) before = std::move(found.mapped());
    if (auto found = state.departed.extract(declared.name)) before = Node{.status = std::move(found.mapped())};
    nodes.push_back(declared_node(state, declared, std::move(before)));
  }
  for (auto& [name, node] : known) {
    mark_removed(state, node);
    // At start-up it is not yet known which have jobs.
    if (node.use.jobs != 0 || !stored.empty()) {
      nodes.push_back(std::move(node));
    } else {
      see_off(state, std::move(node));
    }
  }

  state.nodes = sched::Inventory(std::move(nodes));
  state.inventory_is_stale = false;
  index_nodes(state);
  state.jobs.scan(&Job::holds_resources, [&](const Job& job) { state.nodes.claim(job); });
  restart_queue(state);
}

void refresh_inventory(State& state) {
  const auto is_idle = [&](const std::string& name) { return state.nodes[*state.nodes.find(name)].jobs.empty(); };
  if (state.inventory_is_stale || std::ranges::any_of(state.leaving, is_idle)) rebuild_inventory(state);
}

}  // namespace slipway::core
