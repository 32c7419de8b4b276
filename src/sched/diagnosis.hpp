// What stands between a job and each node, by the same fit and timeline that decide.
#pragma once

#include <vector>

#include "sched/ask.hpp"
#include "sched/timeline.hpp"

namespace slipway::sched {

// The timeline holds the promises to the jobs ahead.
std::vector<NodeGroup> diagnose_nodes(const Ask& ask, Timeline& timeline);

}  // namespace slipway::sched
