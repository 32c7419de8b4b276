#pragma once

#include "core/state.hpp"
#include "model/requests/config.hpp"

namespace slipway::core {

// Fills in what other settings would do to the waiting jobs and the nodes. `other` has those settings, and no jobs.
void rehearse_settings(State& live, State& other, ConfigApplied& report);

}  // namespace slipway::core
