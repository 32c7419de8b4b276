#include "core/outlook.hpp"

#include "core/dispatch.hpp"

namespace slipway::core {
namespace {

void add_priorities(Outlook& outlook, State& state) {
  if (state.settings->priority.policy == PriorityPolicy::basic) return;
  outlook.priorities.reserve(state.queue.size());
  for (const sched::Line* line : state.queue.lines()) {
    for (const sched::Place& place : line->waiting) {
      // As in Slurm, a job shows the priority that it has in the first of its partitions.
      if (place.choice == 0) outlook.priorities[place.job] = state.ranker->priority(line->ask, place, state.now);
    }
  }
}

}  // namespace

void Outlook::apply_to(Job& job) const {
  if (job.shown_state() != JobState::pending || job.hold != Hold::none) return;
  if (const auto priority = priorities.find(job.id); priority != priorities.end()) job.priority = priority->second;
  if (const auto expectation = expectations.find(job.id); expectation != expectations.end()) {
    job.expected_start = expectation->second.start;
    job.expected_nodes = expectation->second.nodes;
  } else if (const auto limit = limits.find(job.id); limit != limits.end() && job.reason == Reason::priority) {
    job.reason = Reason::accounting_limit;
    job.detail = limit->second;
  }
}

Outlook look_ahead(State& state) {
  Outlook outlook;
  add_priorities(outlook, state);
  sched::Pass pass = begin_pass(state, sched::Purpose::forecast);
  while (const auto decision = pass.next()) {
    if (!decision->verdict.limit) continue;
    for (const sched::Place& place : decision->line->waiting) {
      outlook.limits.emplace(place.job, decision->verdict.detail);
    }
  }
  pass.admission().plan_promised();
  for (const auto& [id, plan] : pass.admission().plans()) {
    if (plan.is_in_sight(state.now)) outlook.expectations[id] = {plan.period.from, node_names(plan.allocation)};
  }
  return outlook;
}

}  // namespace slipway::core
