#pragma once

#include "core/state.hpp"

namespace slipway::core {

// Passes on to others what follows from a job having finished.
void conclude(State& state, const Job& job);

}  // namespace slipway::core
