#include "core/answers/explain.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "base/text.hpp"
#include "core/answers/alternatives.hpp"
#include "core/answers/outlook.hpp"
#include "core/asks.hpp"
#include "core/dispatch.hpp"
#include "core/reserving/reservations.hpp"
#include "model/access.hpp"
#include "sched/diagnosis.hpp"

namespace slipway::core {
namespace {

constexpr std::size_t kJobsNamed = 5;

// Of an array, the first record that waits.
Result<Job> find_subject(const State& state, const Caller& caller, const JobRef& ref) {
  const std::vector<JobId> ids = ref.tasks && ref.tasks->empty() ? std::vector<JobId>() : state.jobs.resolve(ref);
  if (ids.empty() || !may_see(caller, state.jobs.at(ids.front()), state.settings->privacy)) {
    return fail(Errc::unknown_job, fmt::format("there is no job {} in the queue", to_string(ref)));
  }
  const auto least_advanced = [&](JobId id) {
    const Job& likeness = *state.jobs.likeness_of(id);
    return std::pair(likeness.state != JobState::pending, likeness.finished());
  };
  return state.jobs.at(*std::ranges::min_element(ids, {}, least_advanced));
}

// The job that tells most about a condition: of an array, a task that has yet to end, or else one that failed.
std::optional<JobId> subject_of(const State& state, const Dependency& condition, const Job& job) {
  if (condition.kind == DependencyKind::singleton) {
    const auto other = state.namesakes.first_like(job, job.family());
    return other ? std::optional(other->id) : std::nullopt;
  }
  JobRef ref{condition.job};
  if (condition.task) ref.tasks = IndexSet(*condition.task);
  if (condition.kind == DependencyKind::after_corresponding && job.array)
    ref.tasks = IndexSet(job.array->tasks.front());
  const std::vector<JobId> ids = state.jobs.resolve(ref);
  if (ids.empty()) return std::nullopt;
  return *std::ranges::min_element(ids, {}, [&](JobId id) {
    const Job& other = *state.jobs.likeness_of(id);
    return std::pair(other.finished() != condition.failed, other.state == JobState::completed);
  });
}

void add_context(Explanation& explanation, const State& state, const Caller& caller, const Outlook& outlook) {
  const Job& job = explanation.job;
  std::set<JobId> awaited;
  for (const Dependency& condition : job.dependencies.conditions) {
    if (const auto id = subject_of(state, condition, job)) awaited.insert(*id);
  }
  for (const JobId id : awaited) {
    if (may_see(caller, state.jobs.at(id), state.settings->privacy))
      outlook.apply_to(explanation.awaited.emplace_back(state.jobs.at(id)));
  }
  const TresList tres = tres_list_of(job);
  for (const LicenseView& license : list_reserves(state, caller).licenses) {
    if (find_tres(tres, std::string(kLicensePrefix) + license.name)) explanation.licenses.push_back(license);
  }
  const auto reservation = state.reservations.find(job.spec->reservation);
  if (reservation != state.reservations.end()) explanation.reservation = reservation->second;
}

// Such a job holds nobody back, and no other holds it back.
bool waits_for_repair(const Job& job) {
  return job.reason == Reason::nodes_unavailable || job.reason == Reason::required_node_unavailable;
}

void add_jobs_ahead(Explanation& explanation, State& state, const Caller& caller, const sched::Ask& ask,
                    const sched::Rank& rank, const Outlook& outlook) {
  const std::set<sched::NodeIndex> nodes(ask.shape->candidates().begin(), ask.shape->candidates().end());
  const auto is_wanted = [&](sched::NodeIndex node) { return nodes.contains(node); };
  std::map<JobId, sched::Rank> ahead;
  for (const sched::Line* line : state.queue.lines()) {
    if (waits_for_repair(*state.jobs.likeness_of(line->waiting.begin()->job))) continue;
    if (std::ranges::none_of(line->ask.shape->candidates(), is_wanted)) continue;
    for (const sched::Place& place : line->waiting) {
      const sched::Rank other = state.ranker->rank(line->ask, place, state.now);
      if (other >= rank) break;
      if (place.job != rank.place.job && !outlook.is_under_limit(place.job)) ahead.emplace(place.job, other);
    }
  }
  explanation.jobs_ahead = ahead.size();

  std::map<sched::Rank, JobId> first;
  for (const auto& [id, other] : ahead) {
    if (may_see(caller, *state.jobs.likeness_of(id), state.settings->privacy)) first.emplace(other, id);
    if (first.size() > kJobsNamed) first.erase(std::prev(first.end()));
  }
  for (const auto& [other, id] : first) {
    outlook.apply_to(explanation.ahead.emplace_back(state.jobs.at(id)));
  }
}

// Names the job that a node is promised to as users know it, or not at all.
void add_groups(Explanation& explanation, const State& state, const Caller& caller, std::vector<NodeGroup> groups) {
  for (NodeGroup& group : groups) {
    if (group.obstacle == NodeObstacle::promised) {
      const Job& other = state.jobs.at(JobId{parse_number<std::uint64_t>(group.subject).value()});
      group.subject = may_see(caller, other, state.settings->privacy) ? display_id(other) : "";
    }
    explanation.groups.push_back(std::move(group));
  }
}

void add_partition(Explanation& explanation, State& state, const Caller& caller, const Partition& partition,
                   const Outlook& outlook) {
  const Job& job = explanation.job;
  const auto line = line_for(state, *job.spec, partition, job.spec->reservation);
  if (!line) return;
  const sched::Ask& ask = (*line)->ask;
  const sched::Place place = state.ranker->place_of(job, 0);
  const sched::Rank rank = state.ranker->rank(ask, place, state.now);

  sched::Pass pass = pass_up_to(state, rank);
  const Obstacle obstacle = obstacle_to(state, *job.spec, ask);
  const auto limit = obstacle.limit ? obstacle.limit : pass.admission().judge(ask).limit;
  const bool nodes_matter = obstacle.reason == Reason::partition_config ||
                            (obstacle.reason == Reason::none && !limit && state.queue.contains(job.id));
  if (nodes_matter) add_groups(explanation, state, caller, sched::diagnose_nodes(ask, pass.admission().timeline()));
  if (partition.name != job.partition) return;

  explanation.factors = state.ranker->factors(ask, place, state.now);
  explanation.limit = limit;
  if (nodes_matter && state.queue.contains(job.id) && !waits_for_repair(job)) {
    add_jobs_ahead(explanation, state, caller, ask, rank, outlook);
  }
}

bool is_eligible(const Job& job, Instant now) {
  return job.hold == Hold::none && job.eligible && *job.eligible <= now;
}

}  // namespace

Result<Explanation> explain(State& state, const Caller& caller, const ExplainJob& request) {
  auto job = find_subject(state, caller, request.job);
  TRY(job);
  Explanation explanation{.job = *std::move(job), .now = state.now, .policy = state.settings->priority.policy};
  if (explanation.job.shown_state() != JobState::pending) return explanation;

  const Outlook outlook = look_ahead(state);
  outlook.apply_to(explanation.job);
  add_context(explanation, state, caller, outlook);
  if (!is_eligible(explanation.job, state.now)) return explanation;
  for (const Partition* partition : partitions_of(*explanation.job.spec, *state.settings)) {
    add_partition(explanation, state, caller, *partition, outlook);
  }
  explanation.alternatives = find_alternatives(state, caller, explanation.job);
  return explanation;
}

Priorities list_priorities(State& state, const Caller& caller, const ListPriorities& request) {
  Priorities priorities{.settings = state.settings->priority, .cluster = state.settings->cluster_name};
  state.ranker->forget_standings();
  state.jobs.scan(is_pending, [&](const Job& job) {
    const bool accrues = priorities.settings.accrue_always ? job.hold == Hold::none : is_eligible(job, state.now);
    const bool is_ranked = job.shown_state() == JobState::pending && accrues;
    if (!is_ranked || !matches(request.filter, job) || !may_see(caller, job, state.settings->privacy)) return;
    const sched::Place place = state.ranker->place_of(job, 0);
    for (const Partition* partition : partitions_of(*job.spec, *state.settings)) {
      const auto line = line_for(state, *job.spec, *partition, job.spec->reservation);
      const std::vector<std::string>& wanted = request.filter.partitions;
      if (!line || (!wanted.empty() && !contains(wanted, partition->name))) continue;
      JobPriority& entry = priorities.jobs.emplace_back(job, state.ranker->factors((*line)->ask, place, state.now));
      entry.job.partition = partition->name;
      entry.job.priority = state.ranker->priority((*line)->ask, place, state.now);
    }
  });
  return priorities;
}

}  // namespace slipway::core
