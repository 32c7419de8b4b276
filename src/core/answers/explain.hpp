// Answers to questions about the queue, from the scheduler's own workings.
#pragma once

#include "core/state.hpp"
#include "model/caller.hpp"

namespace slipway::core {

Result<Explanation> explain(State& state, const Caller& caller, const ExplainJob& request);

Priorities list_priorities(State& state, const Caller& caller, const ListPriorities& request);

}  // namespace slipway::core
