#include "core/selection.hpp"

#include <fmt/core.h>

#include "core/lifecycle.hpp"
#include "model/access.hpp"
#include "model/discretion.hpp"

namespace slipway::core {
namespace {

Error not_the_callers(const State& state, const Job& job) {
  const std::string owner = state.settings->privacy.jobs ? "another user" : job.spec->owner.name;
  return {Errc::permission_denied, fmt::format("the job is {}'s", owner)};
}

void act_on(State& state, const Caller& caller, const JobRef& ref, const JobFilter& filter, const JobAction& action,
            JobsChanged& result) {
  const std::vector<JobId> ids = ref.tasks && ref.tasks->empty() ? std::vector<JobId>() : state.jobs.resolve(ref);
  if (ids.empty()) {
    result.problems.push_back({ref, {Errc::unknown_job, fmt::format("there is no job {}", to_string(ref))}});
    return;
  }
  if (const Job& job = state.jobs.at(ids.front()); !is_party(caller, job)) {
    result.problems.push_back({ref, not_the_callers(state, job)});
    return;
  }

  std::optional<Error> finished;
  bool all_finished = true;
  for (const JobId id : ids) {
    const Job& job = state.jobs.at(id);
    if (!matches_attributes(filter, job)) continue;
    const Result<> checked = action.check(job);
    if (!checked && checked.error().code == Errc::job_finished) {
      finished = checked.error();
      continue;
    }
    all_finished = false;
    if (checked) {
      action.apply(ref.tasks ? isolate(state, id, *ref.tasks) : id);
      ++result.count;
    } else if (job.array) {
      const IndexSet tasks = ref.tasks ? job.array->tasks.intersection(*ref.tasks) : job.array->tasks;
      result.problems.push_back({{job.array->id, tasks}, checked.error()});
    } else {
      result.problems.push_back({ref, checked.error()});
    }
  }
  if (finished && all_finished) result.problems.push_back({ref, *finished});
}

}  // namespace

std::vector<JobId> jobs_matching(const State& state, const Caller& caller, const JobFilter& filter) {
  const auto may_match = [&](const Job& likeness) {
    return !likeness.finished() && is_party(caller, likeness) && matches_owner_and_state(filter, likeness);
  };
  return state.jobs.select(may_match, [&](const Job& job) { return matches_attributes(filter, job); });
}

JobsChanged for_each_job(State& state, const Caller& caller, const JobFilter& filter, const JobAction& action) {
  JobsChanged result;
  for (const JobRef& ref : filter.jobs) {
    act_on(state, caller, ref, filter, action, result);
  }
  if (!filter.jobs.empty()) return result;

  for (const JobId id : jobs_matching(state, caller, filter)) {
    if (!action.check(state.jobs.at(id))) continue;
    action.apply(id);
    ++result.count;
  }
  return result;
}

Result<const Job*> find_job(const State& state, const Caller& caller, JobId id, Intent intent) {
  const Job* const job = state.jobs.find(id);
  if (!job) return fail(Errc::unknown_job, fmt::format("there is no job {}", id));
  const bool may = intent == Intent::manage ? is_party(caller, *job) : may_look_inside(caller, *job);
  if (!may) return fail(not_the_callers(state, *job));
  return job;
}

Result<const Job*> find_running_job(const State& state, const Caller& caller, JobId id, Intent intent) {
  auto job = find_job(state, caller, id, intent);
  TRY(job);
  TRY(require_unfinished(**job));
  if ((*job)->state == JobState::pending) return fail(Errc::job_pending, "the job has not started");
  return job;
}

Result<> require_unfinished(const Job& job) {
  if (job.state == JobState::pending || job.state == JobState::running) return {};
  return fail(Errc::job_finished, fmt::format("the job is {}", state_name(job.state)));
}

}  // namespace slipway::core
