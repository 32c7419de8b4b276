// What nodes report, and what follows when they come and go.
#pragma once

#include <span>

#include "core/state.hpp"

namespace slipway::core {

// `runs` are all that the node holds, whether running or ended and unacknowledged.
void node_connected(State& state, const std::string& name, const NodeFacts& facts, std::span<const RunId> runs);
void node_holds(State& state, const std::string& name, std::uint64_t config_version);
void node_health(State& state, const std::string& name, const NodeHealth& health);
void node_disconnected(State& state, const std::string& name);
void script_ended(State& state, const std::string& node, const RunEnded& report);
void run_ended(State& state, const std::string& node, const RunEnded& report);

// Sets down the nodes that have been silent for too long, and tells when the next one will have been.
void time_out_silent_nodes(State& state);
std::optional<Instant> next_node_timeout(const State& state);

void lose_all_jobs(State& state, sched::NodeIndex index, const std::string& why);

}  // namespace slipway::core
