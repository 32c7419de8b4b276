#include "core/dependencies.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/lifecycle.hpp"
#include "core/predecessors.hpp"
#include "model/bounds.hpp"

namespace slipway::core {
namespace {

// How far the job, task or whole array that a condition names has come.
struct Progress {
  bool started = false;
  bool finished = false;
  bool succeeded = false;
  Instant since;
};

Progress progress_of(const Job& job, Instant now) {
  return {job.started || job.finished(), job.finished(), job.state == JobState::completed,
          job.started.value_or(job.ended.value_or(now))};
}

Progress progress_of_array(const State& state, const Job& lead) {
  const auto array = state.arrays.find(lead.id);
  const bool finished = array == state.arrays.end();
  const bool all_started = finished || array->second.running == array->second.unfinished_records;
  return {all_started, finished, !lead.array->any_failed, progress_of(lead, state.now).since};
}

// A task without a counterpart waits for the whole array.
const Job* counterpart(const State& state, const Job& dependent, const Dependency& condition) {
  if (condition.kind != DependencyKind::after_corresponding || !dependent.array) return nullptr;
  const Job* const other = state.jobs.find_task(condition.job, dependent.array->tasks.front());
  const IndexSet& tasks = dependent.array->tasks;
  const bool covers = other != nullptr && other->finished() && other->array->tasks.size() >= tasks.size() &&
                      other->array->tasks.intersection(tasks).size() == tasks.size();
  return covers ? other : nullptr;
}

Verdict judge_singleton(const State& state, const Job& job) {
  const bool first = state.namesakes.first_like(job)->family == job.family();
  const std::uint32_t own_running = job.array ? state.arrays.at(job.array->id).running : 0;
  return first && state.namesakes.running_like(job) <= own_running ? Verdict::met : Verdict::waiting;
}

Verdict judge(const State& state, const Job& job, Dependency& condition) {
  if (condition.failed) return Verdict::never;
  if (condition.kind == DependencyKind::singleton) return judge_singleton(state, job);
  if (condition.due) return *condition.due <= state.now ? Verdict::met : Verdict::waiting;

  const Job* target = counterpart(state, job, condition);
  const bool whole_array = target == nullptr && condition.on_whole_array;
  if (!target) {
    target = condition.task ? state.jobs.find_task(condition.job, *condition.task) : state.jobs.find(condition.job);
  }
  if (!target) return Verdict::never;
  const Progress progress = whole_array ? progress_of_array(state, *target) : progress_of(*target, state.now);

  if (condition.kind == DependencyKind::after_start) {
    if (progress.started) condition.due = std::min(progress.since, state.now) + condition.delay;
    return condition.due && *condition.due <= state.now ? Verdict::met : Verdict::waiting;
  }
  if (!progress.finished) return Verdict::waiting;
  if (condition.kind == DependencyKind::after_any || condition.any_outcome) return Verdict::met;
  const bool wants_success = condition.kind != DependencyKind::after_not_ok;
  return progress.succeeded == wants_success ? Verdict::met : Verdict::never;
}

// Whether it waits for news of the job that it names.
bool is_open(const Dependency& condition) {
  return !condition.due && !condition.failed && condition.kind != DependencyKind::singleton;
}

bool waits_for(const State& state, JobId start, JobId family) {
  std::vector<JobId> to_visit{start};
  std::set<JobId> seen{start};
  while (!to_visit.empty()) {
    const Job* const job = state.jobs.find(to_visit.back());
    to_visit.pop_back();
    if (!job) continue;
    if (job->family() == family) return true;
    for (const Dependency& condition : job->dependencies.conditions) {
      if (seen.insert(condition.job).second) to_visit.push_back(condition.job);
    }
  }
  return false;
}

void split_off_counterparts(State& state, JobId dependent, const Job& finished) {
  const Job& job = state.jobs.at(dependent);
  const auto corresponds = [&](const Dependency& condition) {
    return condition.kind == DependencyKind::after_corresponding && condition.job == finished.family();
  };
  if (job.state != JobState::pending || !job.array || !job.array->folded || !finished.array) return;
  if (std::ranges::none_of(job.dependencies.conditions, corresponds)) return;
  if (job.array->tasks.intersection(finished.array->tasks).empty()) return;

  const JobId part = isolate(state, dependent, finished.array->tasks);
  if (state.jobs.at(part).array->tasks.size() == 1) state.jobs.unfold(part);
}

}  // namespace

Result<Dependencies> prepare_dependencies(const State& state, const Job& dependent, Dependencies dependencies,
                                          std::span<const Predecessor> predecessors) {
  TRY(add_predecessors(state, dependent, predecessors, dependencies));
  TRY(check_count("a job", dependencies.conditions.size(), kMaxDependencies, "dependencies"));
  for (Dependency& condition : dependencies.conditions) {
    condition = {condition.kind, condition.job, condition.task, condition.delay, condition.any_outcome};
    if (condition.kind == DependencyKind::singleton) continue;

    const Job* const target =
        condition.task ? state.jobs.find_task(condition.job, *condition.task) : state.jobs.find(condition.job);
    if (!target) {
      const JobRef ref{condition.job, condition.task ? std::optional(IndexSet(*condition.task)) : std::nullopt};
      return fail(Errc::invalid_dependency, fmt::format("there has never been a job {}", to_string(ref)));
    }
    if (dependent.id != JobId{} && waits_for(state, target->id, dependent.family())) {
      return fail(Errc::circular_dependency, fmt::format("job {} itself waits for this one", condition.job));
    }
    condition.on_whole_array = !condition.task && target->array && target->array->id == target->id;
  }
  return dependencies;
}

void catch_up_with_counterparts(State& state, JobId id) {
  for (const Dependency& condition : std::vector(state.jobs.at(id).dependencies.conditions)) {
    if (condition.kind != DependencyKind::after_corresponding || !condition.on_whole_array) continue;
    const Progress whole = progress_of_array(state, state.jobs.at(condition.job));
    if (whole.finished && (whole.succeeded || condition.any_outcome)) continue;
    for (const JobId member : state.jobs.resolve({condition.job})) {
      if (state.jobs.at(member).finished()) split_off_counterparts(state, id, state.jobs.at(member));
    }
  }
}

Verdict evaluate_dependencies(State& state, JobId id) {
  const Job& job = state.jobs.at(id);
  if (job.dependencies.conditions.empty()) return Verdict::met;

  const bool any = job.dependencies.any;
  std::vector<Dependency> left;
  bool some_met = false;
  for (Dependency condition : job.dependencies.conditions) {
    const Verdict verdict = judge(state, job, condition);
    some_met = some_met || verdict == Verdict::met;
    if (verdict == Verdict::met) continue;

    condition.failed = verdict == Verdict::never;
    if (condition.due) state.wake_at(*condition.due, id);
    if (is_open(condition)) state.dependents[condition.job].insert(id);
    left.push_back(condition);
  }
  if (any && some_met) left.clear();
  if (left != job.dependencies.conditions) state.jobs.edit(id).dependencies.conditions = left;

  if (left.empty()) return Verdict::met;
  const bool hopeless =
      any ? std::ranges::all_of(left, &Dependency::failed) : std::ranges::any_of(left, &Dependency::failed);
  return hopeless ? Verdict::never : Verdict::waiting;
}

void await_predecessors(State& state, const Job& job) {
  for (const Dependency& condition : job.dependencies.conditions) {
    if (is_open(condition)) state.dependents[condition.job].insert(job.id);
  }
}

void notify_dependents(State& state, const Job& job) {
  for (const JobId target : std::set{job.id, job.family()}) {
    const auto entry = state.dependents.find(target);
    if (entry == state.dependents.end()) continue;
    std::erase_if(entry->second, [&](JobId id) {
      const Job* const dependent = state.jobs.find(id);
      return !dependent || dependent->state != JobState::pending || dependent->dependencies.conditions.empty();
    });
    for (const JobId dependent : entry->second) {
      if (job.finished()) split_off_counterparts(state, dependent, job);
      state.wake(dependent);
    }
    if (job.finished() && !state.arrays.contains(target)) state.dependents.erase(entry);
  }
}

}  // namespace slipway::core
