#pragma once

#include <functional>

#include "core/state.hpp"
#include "model/caller.hpp"
#include "model/requests.hpp"

namespace slipway::core {

struct JobAction {
  std::function<Result<>(const Job& job)> check;
  std::function<void(JobId id)> apply;  // Gets a record that holds only tasks that were asked for.
};

// The unfinished records that the caller may touch, whatever ids the filter names.
std::vector<JobId> jobs_matching(const State& state, const Caller& caller, const JobFilter& filter);

// Applies an action to the jobs that a filter selects and the caller may touch, and lists what could not be done.
// An array's finished tasks are no problem unless all that were named have finished.
JobsChanged for_each_job(State& state, const Caller& caller, const JobFilter& filter, const JobAction& action);

Result<> require_unfinished(const Job& job);

enum class Intent : std::uint8_t {
  enter,   // For the owner and admins.
  manage,  // Also for operators and the account's coordinators.
};

// One record, if the caller has the right.
Result<const Job*> find_job(const State& state, const Caller& caller, JobId id, Intent intent = Intent::enter);
Result<const Job*> find_running_job(const State& state, const Caller& caller, JobId id, Intent intent = Intent::enter);

}  // namespace slipway::core
