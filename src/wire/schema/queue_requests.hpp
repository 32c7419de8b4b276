#pragma once

#include "model/requests/queue.hpp"
#include "wire/schema/accounts.hpp"
#include "wire/schema/job.hpp"
#include "wire/schema/reservation_requests.hpp"

namespace slipway::wire {

void fields(auto& f, PriorityFactors& factors) {
  f(1, factors.age);
  f(2, factors.association);
  f(3, factors.fair_share);
  f(4, factors.job_size);
  f(5, factors.partition);
  f(6, factors.qos);
  f(7, factors.tres);
  f(8, factors.predicted_run);
  f(9, factors.ages_at);
  f(10, factors.adaptive_points);
  f(11, factors.total);
}

void fields(auto& f, JobPriority& priority) {
  f(1, priority.job);
  f(2, priority.factors);
}

void fields(auto& f, Priorities& priorities) {
  f(1, priorities.jobs);
  f(2, priorities.settings);
  f(3, priorities.cluster);
}

void fields(auto& f, ListPriorities& priorities) {
  f(1, priorities.filter);
}

void fields(auto& f, NodeGroup& group) {
  f(1, group.partition);
  f(2, group.nodes);
  f(3, group.obstacle);
  f(4, group.subject);
  f(5, group.wanted);
  f(6, group.available);
  f(7, group.from);
}

void fields(auto& f, Alternative& alternative) {
  f(1, alternative.knob);
  f(2, alternative.value);
  f(3, alternative.partition);
}

void fields(auto& f, Explanation& explanation) {
  f(1, explanation.job);
  f(2, explanation.now);
  f(3, explanation.policy);
  f(4, explanation.factors);
  f(5, explanation.limit);
  f(6, explanation.awaited);
  f(7, explanation.licenses);
  f(8, explanation.reservation);
  f(9, explanation.groups);
  f(10, explanation.jobs_ahead);
  f(11, explanation.ahead);
  f(12, explanation.alternatives);
}

void fields(auto& f, ExplainJob& job) {
  f(1, job.job);
}

void fields(auto& f, Timing& timing) {
  f(1, timing.count);
  f(2, timing.last);
  f(3, timing.longest);
  f(4, timing.total);
}

void fields(auto& f, CallTiming& timing) {
  f(1, timing.name);
  f(2, timing.id);
  f(3, timing.timing);
}

void fields(auto& f, QueueCounts& counts) {
  f(1, counts.submitted);
  f(2, counts.started);
  f(3, counts.completed);
  f(4, counts.cancelled);
  f(5, counts.failed);
  f(6, counts.preempted);
  f(7, counts.backfilled);
  f(8, counts.passes);
  f(9, counts.total_depth);
  f(10, counts.last_depth);
  f(11, counts.total_planned);
  f(12, counts.last_planned);
  f(13, counts.queue_length);
}

void fields(auto& f, Diagnostics& diagnostics) {
  f(1, diagnostics.now);
  f(2, diagnostics.since);
  f(3, diagnostics.counts);
  f(4, diagnostics.pending_jobs);
  f(5, diagnostics.running_jobs);
  f(6, diagnostics.passes);
  f(7, diagnostics.forecasts);
  f(8, diagnostics.commits);
  f(9, diagnostics.by_request);
  f(10, diagnostics.by_user);
  f(11, diagnostics.threads);
  f(12, diagnostics.backfilled_ever);
  f(13, diagnostics.last_pass);
}

void fields(auto& f, Diagnose& diagnose) {
  f(1, diagnose.reset);
}

}  // namespace slipway::wire
