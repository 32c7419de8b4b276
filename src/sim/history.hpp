// A cluster's own past as a workload.
#pragma once

#include "model/job.hpp"
#include "sim/workload.hpp"

namespace slipway::sim {

// The job arrives when it became eligible, which stands for its holds, dependencies and begin time. The caller puts the
// arrivals in order of time.
void add_job(Workload& workload, const Job& job);

// What happened on the real machine, to those jobs whose records tell.
Schedule as_recorded(const Workload& workload);

}  // namespace slipway::sim
