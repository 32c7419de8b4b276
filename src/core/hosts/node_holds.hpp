// Jobs that are held for as long as the nodes that they wait for are out of service.
#pragma once

#include <span>

#include "core/state.hpp"

namespace slipway::core {

// Holds the waiting jobs that could use one of these nodes, and that the nodes in service could not hold.
void hold_jobs_for(State& state, std::span<const sched::NodeIndex> drained);

void release_jobs_for_returned_nodes(State& state);

}  // namespace slipway::core
