#pragma once

#include <span>

#include "core/state.hpp"

namespace slipway::core {

enum class Verdict : std::uint8_t { met, waiting, never };

// Checks a user's conditions and completes them. A job that is being submitted has no id yet.
Result<Dependencies> prepare_dependencies(const State& state, const Job& dependent, Dependencies dependencies,
                                          std::span<const Predecessor> predecessors);

// For a job that has just been given its conditions: splits off tasks whose counterparts have already finished.
void catch_up_with_counterparts(State& state, JobId id);

// Drops the conditions that are met, and arranges for the job to be woken when the others may be.
Verdict evaluate_dependencies(State& state, JobId id);

// For a job that has been loaded and not yet reviewed, so that the commit of a predecessor's end also judges this one.
// A later controller may no longer have the predecessor in memory.
void await_predecessors(State& state, const Job& job);

// For a job that has just started or finished.
void notify_dependents(State& state, const Job& job);

}  // namespace slipway::core
