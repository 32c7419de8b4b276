#include "core/review.hpp"

#include <fmt/core.h>

#include "core/accounting/usage.hpp"
#include "core/asks.hpp"
#include "core/dependencies.hpp"
#include "core/lifecycle.hpp"
#include "core/mail.hpp"
#include "core/orders.hpp"
#include "core/preemption.hpp"
#include "core/reserving/reservations.hpp"

namespace slipway::core {
namespace {

// Touches the record only for a real change, so that a review of all jobs does not rewrite them all.
template <class Value>
void update(State& state, JobId id, Value Job::* member, const std::type_identity_t<Value>& value) {
  if (!(state.jobs.at(id).*member == value)) state.jobs.edit(id).*member = value;
}

struct Prospects {
  std::vector<sched::Line*> lines;
  const sched::Ask* shown = nullptr;
  Obstacle obstacle{Reason::partition_config};  // Where there are no lines.
};

void show_in(State& state, const Job& job, const Partition& partition, const sched::Ask* ask) {
  const sched::Payer& payer = state.ledger->payer_for(*job.spec, partition.name);
  update(state, job.id, &Job::partition, partition.name);
  update(state, job.id, &Job::time_limit,
         ask ? ask->time_limit : time_limit_in(*job.spec, partition, payer, kUnlimited, state.now));
  if (ask) update(state, job.id, &Job::size, ask->size);
}

// Also shows the job as it would be in the first partition that can take it.
Prospects survey_partitions(State& state, const Job& job) {
  const JobSpec& spec = *job.spec;
  Prospects prospects;
  bool is_first = true;
  for (const Partition* partition : partitions_of(spec, *state.settings)) {
    const auto line = line_for(state, spec, *partition, spec.reservation);
    const Obstacle obstacle = line ? obstacle_to(state, spec, (*line)->ask) : Obstacle{Reason::bad_constraints};
    if (std::exchange(is_first, false) || (obstacle.reason == Reason::none && prospects.lines.empty())) {
      prospects.shown = line ? &(*line)->ask : nullptr;
      prospects.obstacle = obstacle;
      show_in(state, job, *partition, prospects.shown);
    }
    if (obstacle.reason != Reason::none) continue;
    prospects.lines.push_back(*line);
    for (const std::string& reservation : magnetic_reservations(state, spec)) {
      prospects.lines.push_back(*line_for(state, spec, *partition, reservation));
    }
  }
  return prospects;
}

// Where it changes with time, the record is not written for its sake alone: the outlook has the present one.
void update_priority(State& state, const Job& job, const sched::Ask* ask) {
  const sched::Place place = state.ranker->place_of(job, 0);
  std::uint32_t priority = std::max(job.priority, 1U);
  if (job.hold != Hold::none) {
    priority = 0;
  } else if (job.spec->priority || state.settings->priority.policy == PriorityPolicy::basic) {
    priority = state.ranker->priority({.nice = job.spec->nice, .fixed_priority = job.spec->priority}, place, state.now);
  } else if (ask && state.jobs.is_changed(job.id)) {
    priority = state.ranker->priority(*ask, place, state.now);
  }
  update(state, job.id, &Job::priority, priority);
}

bool misses_deadline(State& state, const Job& job) {
  if (!job.spec->deadline) return false;
  const Instant latest_start = *job.spec->deadline - std::min(job.spec->min_time.value_or(kUnlimited), job.time_limit);
  if (state.now > latest_start) return true;
  state.wake_at(latest_start + Duration{1}, job.id);
  return false;
}

// What keeps a job from being eligible at all.
Reason gate(State& state, const Job& job, Verdict dependencies) {
  if (job.error) return Reason::error_state;
  const bool says_why_held = job.reason == Reason::requeued_held || job.reason == Reason::reservation_deleted;
  if (job.hold != Hold::none && says_why_held) return job.reason;
  if (job.hold != Hold::none) return job.hold == Hold::user ? Reason::held_by_user : Reason::held_by_admin;
  if (dependencies == Verdict::never) return Reason::dependency_never_satisfied;
  if (dependencies == Verdict::waiting) return Reason::dependency;
  if (job.begin && *job.begin > state.now) {
    state.wake_at(*job.begin, job.id);
    return Reason::begin_time;
  }
  return Reason::none;
}

// Tasks that wait for the throttle are woken one at a time, so each passes the turn on unless it has to wait again.
void follow_throttle(State& state, const Job& job, bool throttled) {
  if (!job.array) return;
  std::set<JobId>& waiting = state.arrays.at(job.array->id).throttled;
  if (throttled) {
    waiting.insert(job.id);
    return;
  }
  waiting.erase(job.id);
  if (!waiting.empty() && !state.queue.contains(job.id)) state.wake(*waiting.begin());
}

void review_pending(State& state, JobId id) {
  state.pass_needed = state.pass_needed || state.queue.contains(id);
  state.queue.erase(id);
  const Reason outside_reservation = reservation_gate(state, id);
  const Prospects prospects = survey_partitions(state, state.jobs.at(id));
  const Verdict dependencies = evaluate_dependencies(state, id);
  const Job& job = state.jobs.at(id);

  if (misses_deadline(state, job)) {
    state.jobs.edit(id).exit.code = 1;
    end(state, id, JobState::deadline, Reason::deadline);
    return;
  }
  if (dependencies == Verdict::never && job.hold == Hold::none && job.reason != Reason::dependency_never_satisfied) {
    mail_about(state, job, MailEvent::invalid_dependency);
  }
  if (dependencies == Verdict::never && *job.spec->kill_on_invalid_dependency) {
    end(state, id, JobState::cancelled, Reason::dependency_never_satisfied);
    return;
  }

  Reason reason = gate(state, job, dependencies);
  if (reason == Reason::none) {
    update(state, id, &Job::eligible, std::min(job.eligible.value_or(state.now), state.now));
    reason = outside_reservation != Reason::none ? outside_reservation : prospects.obstacle.reason;
  } else {
    update(state, id, &Job::eligible, reason == Reason::begin_time ? job.begin : std::nullopt);
  }
  if (reason == Reason::none && is_throttled(state, job)) reason = Reason::array_task_limit;
  if (reason == Reason::none) {
    for (std::uint32_t choice = 0; sched::Line * line : prospects.lines) {
      state.queue.insert(*line, state.ranker->place_of(state.jobs.at(id), choice++));
    }
    state.pass_needed = true;
    reason = Reason::priority;
  }
  follow_throttle(state, job, reason == Reason::array_task_limit);
  update_priority(state, state.jobs.at(id), prospects.shown);
  if (reason == Reason::reservation_deleted) return;
  set_reason(state, id, reason, reason == Reason::accounting_limit ? limit_name(*prospects.obstacle.limit) : "");
}

// A node that answers reports in bounded time. For one that does not, the job's end is recorded without it, and the
// run is ended when the node returns. A job that is to run again waits instead, so that it never runs twice at once.
void review_completing(State& state, const Job& job) {
  constexpr Seconds kGrace{60};
  if (job.state == JobState::pending) return;
  const RunPolicy& policy = state.settings->run_policy;
  const Instant due = *job.ended + policy.kill_wait + policy.unkillable_timeout;
  state.wake_at(due > state.now ? due : state.now + kGrace, job.id);
  if (due > state.now) return;

  for (const NodeShare& share : Allocation(job.allocation)) {
    if (share.released || is_connected(state, share.node)) continue;
    const std::string detail = fmt::format("node {} did not confirm the end", share.node);
    record_end_of_run(state, share.node,
                      {.run = job.run(), .cause = EndCause::cancelled, .exit = job.exit, .detail = detail});
  }
}

void review_finished(State& state, const Job& job) {
  // An array's lead speaks for the tasks that have left memory, so it goes last.
  if (state.arrays.contains(job.id)) return;
  const Instant expiry = *job.ended + state.settings->min_job_age;
  if (expiry > state.now) {
    state.wake_at(expiry, job.id);
  } else {
    state.to_forget.push_back(job.id);
  }
}

void review_running(State& state, JobId id) {
  update_priority(state, state.jobs.at(id), nullptr);
  set_mail_timers(state, state.jobs.at(id));
  follow_preemption(state, state.jobs.at(id));
  if (!state.jobs.at(id).completing) enforce_budget(state, state.jobs.at(id));
}

void review(State& state, JobId id) {
  const Job* const job = state.jobs.find(id);
  if (!job) return;
  if (job->finished()) {
    review_finished(state, *job);
  } else if (job->completing) {
    update_priority(state, *job, nullptr);
    review_completing(state, *job);
  } else if (job->holds_resources()) {
    review_running(state, id);
  } else {
    review_pending(state, id);
  }
}

}  // namespace

void review_woken_jobs(State& state) {
  while (!state.to_review.empty()) {
    const JobId id = state.to_review.front();
    state.to_review.pop_front();
    review(state, id);
  }
  for (const JobId id : std::exchange(state.to_forget, {})) {
    if (!state.jobs.contains(id)) continue;
    state.changes.forgotten.push_back(id);
    state.jobs.forget(id);
  }
}

void review_the_rest(State& state, const sched::IsTimeUp& is_time_up) {
  while (state.reviewed_up_to && !is_time_up()) {
    state.reviewed_up_to = state.jobs.first_after(*state.reviewed_up_to, is_unfinished);
    if (state.reviewed_up_to) state.wake(*state.reviewed_up_to);
    review_woken_jobs(state);
    state.jobs.put_away();
  }
}

void note_cause_of_wait(State& state, JobId id, Reason reason, const std::string& detail) {
  if (reason == Reason::priority || reason == Reason::resources) return;
  update(state, id, &Job::waited_for, reason);
  update(state, id, &Job::waited_for_detail, detail);
}

void set_reason(State& state, JobId id, Reason reason, const std::string& detail) {
  update(state, id, &Job::reason, reason);
  update(state, id, &Job::detail, detail);
  note_cause_of_wait(state, id, reason, detail);
}

bool is_throttled(const State& state, const Job& job) {
  return job.array && job.array->throttle != 0 && state.arrays.at(job.array->id).running >= job.array->throttle;
}

}  // namespace slipway::core
