#include "core/answers/outlook.hpp"

#include <algorithm>

#include "core/dispatch.hpp"

namespace slipway::core {
namespace {

// This and the next two tell whether they got done in time.
bool walk_queue(Forecast& forecast, const sched::IsTimeUp& is_time_up) {
  std::vector<std::string>& limits = forecast.outlook.limits;
  while (const auto decision = forecast.pass.next(is_time_up)) {
    if (!decision->verdict.limit) continue;
    auto limit = std::ranges::find(limits, decision->verdict.detail);
    if (limit == limits.end()) limit = limits.insert(limit, decision->verdict.detail);
    forecast.limits.emplace(decision->line, limit - limits.begin());
  }
  return forecast.pass.is_done() && forecast.pass.admission().plan_promised(is_time_up);
}

bool add_standings(Forecast& forecast, State& state, const sched::IsTimeUp& is_time_up) {
  constexpr std::size_t kJobsInAStep = 256;
  const bool priorities_change = state.settings->priority.policy != PriorityPolicy::basic;
  if (!priorities_change && forecast.limits.empty()) return true;

  std::vector<Outlook::Standing>& standings = forecast.outlook.standings;
  standings.reserve(standings.empty() ? state.queue.size() : 0);
  std::size_t added = 0;
  for (const auto& [place, line] : state.queue.stands_from(forecast.next_job)) {
    // As in Slurm, a job shows the priority that it has in the first of its partitions.
    if (place.choice == 0) {
      forecast.next_job = place.job;
      if (++added % kJobsInAStep == 0 && is_time_up()) return false;
      standings.push_back({place.job, priorities_change ? state.ranker->priority(line->ask, place, state.now) : 0});
    }
    const auto limit = forecast.limits.find(line);
    if (limit != forecast.limits.end() && standings.back().limit == 0) standings.back().limit = limit->second;
  }
  return true;
}

bool work_out(Forecast& forecast, State& state, const sched::IsTimeUp& is_time_up) {
  if (!walk_queue(forecast, is_time_up) || !add_standings(forecast, state, is_time_up)) return false;
  for (const auto& [id, plan] : forecast.pass.admission().plans()) {
    if (plan.is_in_sight(state.now))
      forecast.outlook.expectations[id] = {plan.period.from, node_names(plan.allocation)};
  }
  return true;
}

}  // namespace

Outlook::Standing Outlook::standing_of(JobId id) const {
  const auto found = std::ranges::lower_bound(standings, id, {}, &Standing::job);
  return found != standings.end() && found->job == id ? *found : Standing{};
}

std::optional<wire::JobNews> Outlook::news_of(JobId id, const Job& likeness) const {
  if (likeness.shown_state() != JobState::pending || likeness.hold != Hold::none) return std::nullopt;
  const Standing standing = standing_of(id);
  if (const auto expected = expectations.find(id); expected != expectations.end()) {
    return wire::JobNews{.priority = standing.priority,
                         .expected_start = expected->second.start,
                         .expected_nodes = expected->second.nodes};
  }
  if (standing.limit != 0 && likeness.reason == Reason::priority) {
    return wire::JobNews{Reason::accounting_limit, limits[standing.limit], standing.priority};
  }
  return standing.priority == 0 ? std::nullopt : std::optional(wire::JobNews{.priority = standing.priority});
}

void Outlook::apply_to(Job& job) const {
  if (const auto news = news_of(job.id, job)) news->apply_to(job);
}

Outlook look_ahead(State& state) {
  Forecast forecast{begin_pass(state, sched::Purpose::forecast)};
  work_out(forecast, state, sched::never);
  return std::move(forecast.outlook);
}

std::optional<Outlook> go_on_looking_ahead(State& state, const sched::IsTimeUp& is_time_up) {
  if (state.reviewed_up_to) return std::nullopt;
  if (!state.forecast) state.forecast.emplace(begin_pass(state, sched::Purpose::forecast));
  if (!work_out(*state.forecast, state, is_time_up)) return std::nullopt;
  Outlook outlook = std::move(state.forecast->outlook);
  state.forecast.reset();
  return outlook;
}

}  // namespace slipway::core
