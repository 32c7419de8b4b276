// Jobs that a command holds, and visits to any job.
#pragma once

#include "core/state.hpp"
#include "model/caller.hpp"
#include "model/requests/step.hpp"

namespace slipway::core {

Result<Done> release(State& state, const Caller& caller, const ReleaseJob& request);

// Only the agent of the client's own host is believed.
void client_gone(State& state, const std::string& agent, RunId run);

Result<VisitOpened> open_visit(State& state, const Caller& caller, const OpenVisit& request, StepId number);

// The job's run, if the caller may look into it on that node.
Result<RunId> check_presence(const State& state, const Caller& caller, JobId job, const std::string& node);

}  // namespace slipway::core
