#include "cli/slurm/history/selection.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "cli/common/instants.hpp"
#include "cli/slurm/history/rows.hpp"

namespace slipway::cli::slurm::history {
namespace {

bool is_final(JobState state) {
  return state != JobState::pending && state != JobState::running && state != JobState::suspended;
}

// An attempt that ended so may have been followed by another.
bool may_be_retried(JobState state) {
  return state == JobState::requeued || state == JobState::preempted || state == JobState::node_fail;
}

// Whether a span that may not have begun, or not have ended, meets the window. What ended earlier in this second is
// not so "now".
bool meets(std::optional<Instant> from, std::optional<Instant> to, Window window) {
  return from && unix_seconds(*from) <= unix_seconds(window.until) && (!to || *to >= window.since);
}

bool was_in_state(const Job& job, JobState state, Window window) {
  if (state == JobState::pending) return meets(job.eligible, job.started ? job.started : job.ended, window);
  if (state == JobState::running) return meets(job.started, job.ended ? job.ended : job.suspended_since, window);
  if (state == JobState::suspended) return meets(job.suspended_since, std::nullopt, window);
  return job.state == state && meets(job.ended, job.ended, window);
}

// As in Slurm, a job that has never been eligible is found only by its id or its final state.
bool is_in_window(const Job& job, const Selection& selection, Window window) {
  if (selection.states) {
    return std::ranges::any_of(*selection.states, [&](JobState state) { return was_in_state(job, state, window); });
  }
  if (selection.steps.empty()) return meets(job.eligible, job.ended, window);
  // If the clock has been set back, a job may have been submitted later than now.
  return meets(selection.until ? job.submitted : std::min(job.submitted, window.until), job.ended, window);
}

bool within(CountRange range, std::uint32_t count) {
  return count >= range.least && count <= range.most;
}

bool has_time_limit(const Job& job, const Selection& selection) {
  const auto least = selection.min_time_limit;
  return !least || (job.time_limit >= *least && job.time_limit <= selection.max_time_limit.value_or(*least));
}

bool has_attributes(const Job& job, const Selection& selection) {
  const auto is_asked_for = [&](auto& feature) { return job.spec->resources.constraint.contains(feature); };
  const auto is_its_reason = [&](auto& reason) { return equals_ignoring_case(reason, waiting_reason(job)); };
  const auto is_its_flag = [&](auto& flag) { return equals_ignoring_case(flag, scheduler_flag(job)); };
  return (selection.flags.empty() || std::ranges::any_of(selection.flags, is_its_flag)) &&
         (selection.groups.empty() || contains(selection.groups, job.spec->owner.gid)) &&
         (selection.reasons.empty() || std::ranges::any_of(selection.reasons, is_its_reason)) &&
         std::ranges::all_of(selection.features, is_asked_for) && within(selection.nodes, job.size.nodes) &&
         within(selection.cpus, job.size.cpus) && has_time_limit(job, selection);
}

bool has_association(const Job& job, const Selection& selection, const Accounts& accounts) {
  return selection.associations.empty() || contains(selection.associations, association_id(job, accounts));
}

// The attempts of a job are neighbours, the latest last. The order of the jobs is lost.
void keep_latest_attempts(std::vector<Job>& jobs) {
  std::ranges::reverse(jobs);
  jobs.erase(std::ranges::unique(jobs, {}, &Job::id).begin(), jobs.end());
}

}  // namespace

Window window_of(const Selection& selection, Instant now) {
  const Instant until = selection.until.value_or(selection.states ? selection.since.value_or(now) : now);
  if (selection.since) return {*selection.since, until};
  if (!selection.steps.empty()) return {Instant{}, until};
  return {selection.states ? now : parse_instant("00:00", now, Tense::past).value_or(now), until};
}

ListHistory request_for(const Selection& selection, Instant now) {
  const Window window = window_of(selection, now);
  const auto states = selection.states.value_or(std::vector<JobState>{});
  ListHistory request{.filter = selection.filter,
                      .since = std::chrono::floor<Seconds>(window.since),
                      .all_attempts = selection.all_attempts || std::ranges::any_of(states, may_be_retried)};
  request.filter.jobs = jobs_of(selection.steps);
  // An end that is "now" is left to the controller's clock, so that a job just submitted is never missed.
  if (window.until != now) request.until = window.until + Seconds{1};
  if (!states.empty() && std::ranges::all_of(states, is_final)) {
    request.filter.states = states;
    request.filter.states.push_back(JobState::completing);
  }
  return request;
}

ListingOrder listing_order(const Job& job) {
  return {unix_seconds(job.submitted), job.array ? job.array->id : JobId{},
          job.task().value_or(IndexSet::kMaxIndex + 1), job.id, job.attempt};
}

void keep_selected(JobList& list, const Selection& selection, const Accounts& accounts) {
  const Window window = window_of(selection, list.now);
  std::erase_if(list.jobs, [&](const Job& job) {
    return !is_in_window(job, selection, window) || !has_attributes(job, selection) ||
           !has_association(job, selection, accounts);
  });
  if (!selection.all_attempts) keep_latest_attempts(list.jobs);
  std::ranges::sort(list.jobs, {}, listing_order);
  narrow_arrays(list.jobs, jobs_of(selection.steps));
}

bool shows_job_row(const Selection& selection, const Job& job) {
  return names_step(selection.steps, job, "");
}

bool shows_step_row(const Selection& selection, const ShownStep& step) {
  return step.is_on_any(selection.filter.nodes) && names_step(selection.steps, *step.job, step.label());
}

}  // namespace slipway::cli::slurm::history
