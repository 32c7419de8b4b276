// The Engine's part in nodes that declare themselves, and in transient ones going again.
#include <fmt/core.h>

#include "config/change.hpp"
#include "config/config.hpp"
#include "controller/engine/engine.hpp"
#include "model/transience.hpp"
#include "os/log.hpp"

namespace slipway::controller {
namespace {

Caller node_itself(const std::string& name) {
  return {.identity = {.name = name}, .host = name};
}

}  // namespace

Result<> Engine::declare(const std::string& name, const wire::Hello& hello) {
  if (hello.stay == wire::Stay::leaving) return {};
  if (cluster_.has_removed(name)) {
    os::log_warning(fmt::format("node {} has been removed, and takes no jobs until it is declared again", name),
                    {{"node", name}});
    return {};
  }
  const bool comes_and_goes = hello.stay == wire::Stay::transient;
  const Node* const node = cluster_.find_node(name);
  const bool returns = node != nullptr && node->status.removed && is_transient(node->settings) && comes_and_goes;
  if (node != nullptr && !returns) return {};

  auto text = comes_and_goes ? config::with_transient_node(configuration_.text, name)
                             : config::with_new_node(configuration_.text, name, hello.facts.hardware);
  if (text && !hello.partition.empty()) text = config::with_node_in_partition(*text, name, hello.partition);
  return reconfigure(text, node_itself(name), fmt::format("node {} joined", name));
}

Result<> Engine::node_leaves(const std::string& name) {
  const Node* const node = cluster_.find_node(name);
  if (node != nullptr && is_transient(node->settings)) return remove_transient(name, "left");
  send(node_links_.at(name).session, wire::Left{});
  return {};
}

Result<> Engine::remove_transient(const std::string& name, std::string_view why) {
  const Node* const node = cluster_.find_node(name);
  if (node == nullptr || node->status.removed) return {};
  const auto text = config::with_edit(configuration_.text, {.kind = Declared::node, .remove = true, .names = {name}});
  return reconfigure(text, node_itself(name), fmt::format("node {} {}", name, why));
}

void Engine::remove_lost_nodes() {
  for (const std::string& name : std::exchange(lost_nodes_, {})) {
    if (node_links_.contains(name)) continue;
    if (const Result<> removed = remove_transient(name, "was lost"); !removed) {
      os::log_warning(fmt::format("cannot remove node {}: {}", name, removed.error().problem), {{"node", name}});
    }
  }
}

void Engine::follow_transient_nodes(const core::Changes& changes) {
  for (const NodeStatus& status : changes.node_statuses) {
    const Node* const node = status.timed_out && !status.removed ? cluster_.find_node(status.name) : nullptr;
    if (node != nullptr && is_transient(node->settings)) lost_nodes_.push_back(status.name);
  }
  for (const std::string& name : changes.forgotten_nodes) {
    if (cluster_.find_node(name) != nullptr) continue;
    if (const auto link = node_links_.find(name); link != node_links_.end()) send(link->second.session, wire::Left{});
    std::vector<std::string> gone;
    for (const auto& [key, member] : authority_->members()) {
      if (member.name == name && !agent_links_.contains(key)) gone.push_back(key);
    }
    for (const std::string& key : gone) {
      authority_->forget(key, batch_.writes);
    }
  }
}

}  // namespace slipway::controller
