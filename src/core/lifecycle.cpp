#include "core/lifecycle.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/accounting/points.hpp"
#include "core/asks.hpp"
#include "core/conclusion.hpp"
#include "core/dependencies.hpp"
#include "core/mail.hpp"
#include "core/orders.hpp"
#include "core/steps.hpp"

namespace slipway::core {
namespace {

// Most run or stand in the queue, and need not be unpacked to tell.
bool has_dependencies(const State& state, JobId id) {
  const Job& likeness = *state.jobs.likeness_of(id);
  return is_pending(likeness) && likeness.reason != Reason::priority &&
         !state.jobs.at(id).dependencies.conditions.empty();
}

void note_changed_nodes(State& state, const Job& job) {
  for (const NodeShare& share : job.allocation) {
    if (const auto index = state.nodes.find(share.node)) {
      state.changed_nodes.insert(*index);
      state.nodes.node(*index).last_busy = state.now;
    }
  }
}

// Applies a change to an unfinished job, with the indexes following.
void transition(State& state, Job& job, auto change) {
  const bool was_running = job.state == JobState::running;
  untrack(state, job);
  change();
  if (was_running && job.state != JobState::running) settle_points(state, job);
  if (!job.finished()) track(state, job);
  state.wake(job.id);
}

// Files the attempt in the history, and makes the job wait for the next.
void begin_next_attempt(State& state, Job& job) {
  if (job.started) {
    Job& past = state.changes.past_attempts.emplace_back(job);
    past.state = job.reason == Reason::node_down ? JobState::node_fail : JobState::requeued;
    if (job.preemption) past.state = JobState::preempted;
    if (job.error) past.state = JobState::failed;
    job.restarted = job.restarted || (!job.error && job.reason != Reason::launch_failed);
    past.completing = false;
    past.ended = job.ended.value_or(state.now);
  }
  mail_about(state, job, MailEvent::requeue);
  mail_about(state, job, MailEvent::abort);

  job.attempt = Attempt{std::to_underlying(job.attempt) + 1};
  job.state = JobState::pending;
  job.completing = false;
  job.reason = job.hold == Hold::none ? Reason::none : Reason::requeued_held;
  job.detail.clear();
  job.allocation.clear();
  // History lists attempts by this, so it must not go back with the clock.
  job.submitted = std::max(state.now, job.submitted);
  if (!job.error) job.begin = state.now + state.settings->requeue_delay;
  job.eligible = job.started = job.ended = std::nullopt;
  job.exit = {};
  job.usage = {};
  job.bill.reset();
  job.cancelled_by.reset();
  job.preemption.reset();
  job.preemptible_at.reset();
  job.backfilled = false;
  job.stopped = false;
  job.suspended_before = {};
  job.steps_created = 0;
  job.worst_step_exit = {};
  job.step_ran_out_of_memory = false;
}

void stop_suspension(State& state, Job& job, Instant at) {
  if (!job.suspended_since) return;
  const Duration length = std::max(at - *job.suspended_since, Duration{0});
  count_suspension(state, job.run(), length);
  job.suspended_before += length;
  job.suspended_since.reset();
  if (job.preemption && job.preemption->mode == PreemptMode::suspend) job.preemption.reset();
}

// A node gives a job back, as requeued, if it could not so much as record it.
bool is_given_back(const RunEnded& report) {
  return report.cause == EndCause::requeued;
}

bool node_was_unready(const RunEnded& report) {
  return report.cause == EndCause::prolog_failed || is_given_back(report);
}

// A job with an error state says by its exit code that it wants to run again, or to be looked at first.
void follow_error_rules(State& state, Job& job, const RunEnded& report) {
  const int code = report.cause == EndCause::exited ? report.exit.code : 0;
  if (report.cause == EndCause::launch_failed) job.error = {state.now, report.detail};
  if (code == kExitToErrorState) job.error = {state.now, fmt::format("exit_status of job start = {}", code)};
  // A node that fails its prolog is drained, and the job has not run.
  if (job.error || code == kExitToRunAgain || node_was_unready(report)) job.state = JobState::pending;
}

void end_as_reported(State& state, Job& job, const RunEnded& report) {
  const bool never_ran = report.cause == EndCause::launch_failed || node_was_unready(report);
  const bool node_at_fault = report.cause == EndCause::node_failure || node_was_unready(report);
  const bool is_untouched = is_given_back(report) && job.spec->kind == JobKind::batch && job.allocation.size() == 1;
  job.state = outcome_of(report.cause).value_or(report.exit == ExitStatus{} ? JobState::completed : JobState::failed);
  if (never_ran) job.state = JobState::failed;
  job.reason = never_ran ? Reason::launch_failed : reason_for(job.state);
  // A report that comes late may tell of an end before a suspension, which then never reached the job.
  const Instant earliest = *job.started + job.suspended_before;
  job.ended = std::clamp(report.at, earliest, std::max(state.now, earliest));
  job.completing = true;
  stop_suspension(state, job, *job.ended);
  if (is_untouched || (node_at_fault && *job.spec->requeue)) job.state = JobState::pending;
  if (job.spec->has_error_state) follow_error_rules(state, job, report);
}

// `first` is any other change that the same transition is to make.
void complete(State& state, Job& job, const RunEnded& report, auto first) {
  const Instant charged_until = job.suspended_since.value_or(state.now);
  transition(state, job, [&] {
    first();
    end_as_reported(state, job, report);
  });
  state.ledger->refund(job, charged_until - *job.ended);
  if (job.spec->kind == JobKind::batch) job.exit = report.exit;
  instruct_nodes(state, job, true);
  drop_waiting_steps(state, report.run);
}

void stop_completing(State& state, Job& job) {
  job.completing = false;
  if (job.step_ran_out_of_memory && (job.state == JobState::completed || job.state == JobState::failed)) {
    job.state = JobState::out_of_memory;
    job.reason = Reason::out_of_memory;
  }
  if (job.state == JobState::pending) begin_next_attempt(state, job);
}

}  // namespace

bool holds(const Job& job, const std::string& node) {
  const auto share = std::ranges::find(job.allocation, node, &NodeShare::node);
  return job.holds_resources() && share != job.allocation.end() && !share->released;
}

std::optional<JobState> outcome_of(EndCause cause) {
  switch (cause) {
    case EndCause::exited:
      return std::nullopt;
    case EndCause::time_limit:
      return JobState::timeout;
    case EndCause::out_of_memory:
      return JobState::out_of_memory;
    case EndCause::launch_failed:
    case EndCause::prolog_failed:
      return JobState::failed;
    case EndCause::node_failure:
      return JobState::node_fail;
    default:
      return JobState::cancelled;
  }
}

Reason reason_for(JobState outcome) {
  switch (outcome) {
    case JobState::failed:
      return Reason::non_zero_exit;
    case JobState::timeout:
      return Reason::time_limit;
    case JobState::out_of_memory:
      return Reason::out_of_memory;
    case JobState::node_fail:
      return Reason::node_down;
    default:
      return Reason::none;
  }
}

void track(State& state, const Job& job) {
  ++state.unfinished_records;
  state.ledger->add(job);
  if (job.client) state.clients.emplace(job.run(), *job.client);
  state.namesakes.add(job);
  if (job.array) ++state.arrays[job.array->id].unfinished_records;
  if (!job.holds_resources()) return;

  if (job.array) ++state.arrays[job.array->id].running;
  if (job.preemption && job.preemption->mode == PreemptMode::suspend) state.suspended_by_preemption.insert(job.id);
  state.nodes.claim(job);
  note_changed_nodes(state, job);
}

void untrack(State& state, const Job& job) {
  --state.unfinished_records;
  state.ledger->remove(job, state.now);
  state.suspended_by_preemption.erase(job.id);
  state.clients.erase(job.run());
  state.queue.erase(job.id);
  state.pass_needed = true;
  state.namesakes.remove(job);
  if (job.holds_resources()) {
    state.nodes.release(job);
    note_changed_nodes(state, job);
  }
  const auto next = state.namesakes.first_like(job);
  if (next && has_dependencies(state, next->id)) state.wake(next->id);

  if (!job.array) return;
  ArrayProgress& array = state.arrays.at(job.array->id);
  --array.unfinished_records;
  if (job.holds_resources()) --array.running;
  array.throttled.erase(job.id);
  if (!array.throttled.empty()) state.wake(*array.throttled.begin());
}

JobId isolate(State& state, JobId id, const IndexSet& tasks) {
  const ArrayPart& array = *state.jobs.at(id).array;
  const IndexSet common = array.tasks.intersection(tasks);
  if (common.size() == array.tasks.size()) return id;

  const bool is_tracked = !state.jobs.at(id).finished();
  if (is_tracked) state.ledger->remove(state.jobs.at(id), state.now);
  const Job& part = state.jobs.split(id, common);
  if (is_tracked) {
    state.ledger->add(state.jobs.at(id));
    track(state, part);
  }
  state.wake(id);
  state.wake(part.id);
  return part.id;
}

void start(State& state, JobId id, const sched::Ask& ask, sched::Start start) {
  const auto bill = draw_up_bill(state, *state.jobs.at(id).spec, ask, start);
  if (!bill) {
    fail_before_start(state, id, bill.error().problem);
    return;
  }
  if (const Job& record = state.jobs.at(id); record.array && record.array->folded) {
    id = isolate(state, id, IndexSet(record.array->tasks.front()));
    state.jobs.unfold(id);
  }

  Job& job = state.jobs.edit(id);
  transition(state, job, [&] {
    job.state = JobState::running;
    job.reason = Reason::none;
    job.detail.clear();
    job.priority = state.ranker->priority(ask, state.ranker->place_of(job, 0), state.now);
    job.partition = ask.partition->name;
    job.time_limit = time_limit_at_start(*job.spec, ask, start, state.now);
    job.size = std::move(start.size);
    job.allocation = std::move(start.allocation);
    job.backfilled = start.backfilled;
    job.started = state.now;
    take_points(state, job, *bill);
    if (job.spec->reservation != ask.extras.reservation) set_reservation(job, ask.extras.reservation);
  });
  ++state.counts.started;
  if (job.backfilled) ++state.counts.backfilled;

  const bool first_of_array = job.array && !state.jobs.at(job.array->id).array->any_started;
  if (first_of_array) state.jobs.edit(job.array->id).array->any_started = true;
  mail_about_start(state, job, first_of_array);
  instruct_nodes(state, job, false);
  notify_dependents(state, job);
}

void end(State& state, JobId id, JobState outcome, Reason reason) {
  Job& job = state.jobs.edit(id);
  transition(state, job, [&] {
    // One that is on its way back to the queue has stopped, and been charged, already.
    if (!job.completing) job.ended = std::max(state.now, job.started.value_or(state.now));
    job.completing = job.holds_resources();
    job.state = outcome;
    job.reason = reason;
    stop_suspension(state, job, state.now);
    if (outcome != JobState::pending) job.error.reset();
    if (!job.completing) job.detail.clear();
  });
  if (job.completing) {
    instruct_nodes(state, job, true);
    drop_waiting_steps(state, job.run());
  } else {
    conclude(state, job);
  }
}

void fail_before_start(State& state, JobId id, std::string cause) {
  Job& job = state.jobs.edit(id);
  if (job.spec->kind == JobKind::batch) {
    job.error = {state.now, std::move(cause)};
    mail_about(state, job, MailEvent::abort);
    state.queue.erase(id);
    state.wake(id);
    return;
  }
  job.exit.code = 1;
  end(state, id, JobState::failed, Reason::launch_failed);
  state.jobs.edit(id).detail = std::move(cause);
}

void requeue(State& state, JobId id, Reason why) {
  Job& job = state.jobs.edit(id);
  if (job.finished()) {
    job.reason = why;
    begin_next_attempt(state, job);
    track(state, job);
    state.wake(id);
    return;
  }
  end(state, id, JobState::pending, why);
}

void set_suspended(State& state, JobId id, bool suspended) {
  Job& job = state.jobs.edit(id);
  transition(state, job, [&] {
    stop_suspension(state, job, state.now);
    if (suspended) job.suspended_since = state.now;
  });
  if (suspended) mail_about(state, job, MailEvent::suspend);
  instruct_nodes(state, job, true);
  start_waiting_steps(state, job.run());
}

void set_preemption(State& state, JobId id, const Preemption& preemption) {
  if (preemption.mode == PreemptMode::suspend) set_suspended(state, id, true);
  Job& job = state.jobs.edit(id);
  transition(state, job, [&] { job.preemption = preemption; });
  ++state.counts.preempted;
}

void set_reservation(Job& job, const std::string& reservation) {
  JobSpec spec = *job.spec;
  spec.reservation = reservation;
  job.spec = std::make_shared<const JobSpec>(std::move(spec));
}

void begin_completing(State& state, const RunEnded& report) {
  complete(state, state.jobs.edit(report.run.job), report, [] {});
}

void record_end_of_run(State& state, const std::string& node, const RunEnded& report) {
  Job& job = state.jobs.edit(report.run.job);
  const bool is_first_node = job.allocation.front().node == node;
  const bool goes_on = !is_first_node && report.cause == EndCause::node_failure && job.spec->survives_node_loss;
  const auto release_node = [&] {
    if (is_first_node && job.spec->kind == JobKind::batch) job.exit = report.exit;
    if (!report.detail.empty()) job.detail = report.detail;
    accumulate(job.usage, report.usage);
    std::ranges::find(job.allocation, node, &NodeShare::node)->released = true;
  };
  if (job.completing || goes_on) {
    transition(state, job, release_node);
  } else {
    complete(state, job, report, release_node);
  }

  // A node reports a job's steps before the job, so any that are left there were lost with it, or never started.
  const EndCause cause = report.cause == EndCause::node_failure ? report.cause : EndCause::cancelled;
  for (const RunId step : steps_of(state, report.run)) {
    const auto found = state.steps.find(step);
    if (found != state.steps.end() && runs_on(found->second, node)) record_end_of_step(state, node, {step, cause});
  }

  if (!job.completing || !std::ranges::all_of(job.allocation, &NodeShare::released)) return;
  transition(state, job, [&] { stop_completing(state, job); });
  if (job.finished()) conclude(state, job);
}

}  // namespace slipway::core
