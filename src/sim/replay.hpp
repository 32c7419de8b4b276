// Runs a workload through the controller's own core, with make-believe nodes and a clock that leaps between events.
#pragma once

#include <functional>

#include "sim/site.hpp"
#include "sim/workload.hpp"

namespace slipway::sim {

// Is told from time to time how many jobs have ended or been refused.
using Progress = std::function<void(std::size_t done)>;

Schedule replay(const Workload& workload, const Site& site, const Progress& progress = {});

}  // namespace slipway::sim
