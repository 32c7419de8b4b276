// Who may run what in which partition.
#pragma once

#include "core/state.hpp"
#include "model/caller.hpp"

namespace slipway::core {

// Refuses a job that could never run as it is described, or that the caller may not run. Partitions that the caller may
// not use are dropped from a list of several, and the default account and QOS are filled in. `new_tasks` count against
// the limits on submitted jobs.
Result<> admit(State& state, const Caller& caller, JobSpec& spec, std::uint64_t new_tasks);

}  // namespace slipway::core
