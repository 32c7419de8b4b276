#include "core/hosts/node_status.hpp"

namespace slipway::core {

void set_reason(NodeStatus& status, std::string reason, const Identity& who, Instant now) {
  const bool cleared = reason.empty();
  status.reason = std::move(reason);
  status.reason_user = cleared ? "" : who.name;
  status.reason_uid = cleared ? Uid{} : who.uid;
  status.reason_time = cleared ? std::nullopt : std::optional(now);
}

void record(State& state, sched::NodeIndex index) {
  state.changes.node_statuses.push_back(state.nodes[index].node.status);
  state.changed_nodes.insert(index);
}

void save(State& state, sched::NodeIndex index) {
  record(state, index);
  state.pass_needed = true;
}

void tell(State& state, sched::NodeIndex index, std::string_view kind, std::string text) {
  state.changes.node_news.push_back({state.nodes[index].node.settings.name, kind, std::move(text)});
}

void drain(State& state, sched::NodeIndex index, std::string reason) {
  NodeStatus& status = state.nodes.node(index).status;
  status.drain = true;
  status.drained_for_health = false;
  tell(state, index, "node.drain", reason);
  set_reason(status, std::move(reason), kSystem, state.now);
  save(state, index);
}

}  // namespace slipway::core
