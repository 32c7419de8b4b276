// Which nodes and licences a reservation may have, beside the other reservations and the running jobs.
#pragma once

#include <string>
#include <vector>

#include "core/state.hpp"

namespace slipway::core {

// Whether any occurrence of one ever overlaps any of the other.
bool ever_meet(const Reservation& a, const Reservation& b);

// In each of these, the reservation of the same name in `state` is the one that is being replaced.
Result<> check_overlap(const State& state, const Reservation& reservation);
Result<> check_licenses_left(const State& state, const Reservation& reservation);
Result<> check_jobs_end_in_time(const State& state, const Reservation& reservation,
                                const std::vector<std::string>& nodes);

// Those of the nodes that are in service, and that no job or other reservation may hold in its time.
std::vector<sched::NodeIndex> free_to_reserve(const State& state, const Reservation& reservation,
                                              const std::vector<sched::NodeIndex>& nodes);

// Adds nodes of its partition and features, or gives up the idlest. On failure it is left as it was.
Result<> resize(const State& state, Reservation& reservation, std::uint32_t count);

// Follows a whole partition or cluster, and replaces chosen nodes that have failed. Tells whether it changed.
bool refit(const State& state, Reservation& reservation);

// Those of its partition, or without one of the cluster.
std::vector<std::string> all_nodes_for(const Settings& settings, const Reservation& reservation);

}  // namespace slipway::core
