#include "cli/slurm/display/node_state.hpp"

#include <array>
#include <utility>

#include "base/text.hpp"

namespace slipway::cli::slurm {
namespace {

struct Words {
  std::string_view brief;
  std::string_view full;
};

struct BaseWords {
  std::string_view name;
  Words words;
};

// In the order of BaseState.
constexpr std::array kBaseWords{
    BaseWords{"UNKNOWN", {"unk", "unknown"}}, BaseWords{"DOWN", {"down", "down"}},
    BaseWords{"IDLE", {"idle", "idle"}},      BaseWords{"ALLOCATED", {"alloc", "allocated"}},
    BaseWords{"MIXED", {"mix", "mixed"}},     BaseWords{"FUTURE", {"futr", "future"}},
};

BaseState base_of(const Node& node) {
  if (node.status.down) return BaseState::down;
  if (!node.status.facts) {
    return node.settings.initial_state == InitialNodeState::future ? BaseState::future : BaseState::unknown;
  }
  if (node.use.jobs == node.use.completing_jobs) return BaseState::idle;
  return node.use.cpus < node.settings.hardware.cpus ? BaseState::mixed : BaseState::allocated;
}

Words words_for(NodeState state) {
  if (state.drain) return state.busy() ? Words{"drng", "draining"} : Words{"drain", "drained"};
  if (state.completing && state.base != BaseState::down && state.base != BaseState::allocated) {
    return {"comp", "completing"};
  }
  if (state.base == BaseState::idle && state.maintenance) return {"maint", "maint"};
  if (state.base == BaseState::idle && state.reserved && !state.not_responding) return {"resv", "reserved"};
  return kBaseWords[std::to_underlying(state.base)].words;
}

std::string_view mark_for(NodeState state) {
  const bool says_maintenance = state.base == BaseState::idle && !state.drain && !state.completing;
  if (state.maintenance && !says_maintenance) return "$";
  if (state.not_responding) return "*";
  return state.completing && !state.drain && state.base == BaseState::allocated ? "+" : "";
}

}  // namespace

NodeState state_of(const Node& node) {
  const BaseState base = base_of(node);
  return {.not_responding = !node.connected && base != BaseState::future,
          .completing = node.use.completing_jobs != 0,
          .drain = node.status.drain,
          .maintenance = node.in_maintenance,
          .reserved = node.reserved,
          .base = base};
}

std::string short_state_text(NodeState state) {
  return std::string(words_for(state).brief).append(mark_for(state));
}

std::string long_state_text(NodeState state) {
  return std::string(words_for(state).full).append(mark_for(state));
}

std::string_view base_state_name(BaseState base) {
  return kBaseWords[std::to_underlying(base)].name;
}

std::vector<std::string> state_flag_names(NodeState state) {
  std::vector<std::string> names;
  if (state.completing) names.emplace_back("COMPLETING");
  if (state.drain) names.emplace_back("DRAIN");
  if (state.maintenance) names.emplace_back("MAINTENANCE");
  if (state.reserved) names.emplace_back("RESERVED");
  if (state.not_responding) names.emplace_back("NOT_RESPONDING");
  return names;
}

std::string full_state_text(NodeState state) {
  auto names = state_flag_names(state);
  names.emplace(names.begin(), base_state_name(state.base));
  return join(names, "+");
}

}  // namespace slipway::cli::slurm
