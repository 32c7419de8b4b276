// The transitions of a step.
#pragma once

#include "core/state.hpp"
#include "model/caller.hpp"
#include "model/requests/step.hpp"

namespace slipway::core {

Result<StepCreated> create_step(State& state, const Caller& caller, const CreateStep& request);
Result<Done> signal_step(State& state, const Caller& caller, const SignalStep& request);

// The job's steps that wait or run, oldest first.
std::vector<RunId> steps_of(const State& state, RunId job);
bool runs_on(const Step& step, const std::string& node);

// One that runs goes on until its nodes report.
void stop_step(State& state, RunId run, JobState outcome);
// For one whose client has gone.
void abandon_step(State& state, RunId run);
void record_end_of_step(State& state, const std::string& node, const RunEnded& report);

// For a job whose suspension has ended after that long.
void count_suspension(State& state, RunId job, Duration length);

// For a job that has stopped running.
void drop_waiting_steps(State& state, RunId job);
// For a job that runs again after being suspended, or whose steps have let go of something.
void start_waiting_steps(State& state, RunId job);

}  // namespace slipway::core
