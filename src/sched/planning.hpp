// The first time at which a job fits on the timeline.
#pragma once

#include <optional>

#include "sched/ask.hpp"
#include "sched/timeline.hpp"

namespace slipway::sched {

struct Plan {
  Period period;
  Allocation allocation;

  // Otherwise it waits for a job that has no time limit, and no date can be named.
  bool is_in_sight(Instant now) const { return period.from < now + (kUnlimited / 8); }
};

// Of the ask's candidates, those that are in service and that its reservation allows.
std::vector<NodeIndex> usable_nodes(const Ask& ask, const Timeline& timeline);

// Nothing if the nodes in service can never hold it.
std::optional<Plan> earliest_plan(const Ask& ask, Timeline& timeline);

}  // namespace slipway::sched
