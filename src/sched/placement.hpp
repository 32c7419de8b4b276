// Choosing a job's nodes.
#pragma once

#include <optional>
#include <span>

#include "sched/timeline.hpp"

namespace slipway::sched {

// `candidates` are in order of preference. The allocation is in the order of the inventory.
std::optional<Allocation> place(const Demand& demand, std::span<const NodeIndex> candidates, const Inventory& inventory,
                                Load load);

// For the whole period, beside the jobs that run and those that have been promised a start.
std::optional<Allocation> place(const Demand& demand, std::span<const NodeIndex> candidates, Timeline& timeline,
                                const Period& period);

JobSize size_of(const Demand& demand, const Allocation& allocation);

}  // namespace slipway::sched
