// Which nodes the cluster has: those that are declared, and those that no longer are but still have jobs.
#pragma once

#include <span>

#include "core/state.hpp"

namespace slipway::core {

// Makes the inventory follow the settings, keeping what is known of each node. `stored` adds to that at start-up.
void rebuild_inventory(State& state, std::span<const NodeStatus> stored = {});

// Rebuilds it if a node has turned out to be of another size, or a removed one has no jobs left.
void refresh_inventory(State& state);

}  // namespace slipway::core
