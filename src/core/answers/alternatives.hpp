// Smaller requests with which a waiting job would start now. Each is put to the scheduler as the job itself would be.
#pragma once

#include "core/state.hpp"
#include "model/caller.hpp"

namespace slipway::core {

std::vector<Alternative> find_alternatives(State& state, const Caller& caller, const Job& job);

}  // namespace slipway::core
