// No acknowledged job is lost, none is made twice, and none runs before what it waits for.

#include "tests/simulation/checkers/checkers.hpp"
#include "tests/simulation/world/world.hpp"

namespace slipway::simulation {
namespace {

using Family = std::vector<const Job*>;

Family records_of(const Records& records, const std::function<bool(const Job&)>& belongs) {
  Family family;
  for (const auto& [id, job] : records.jobs) {
    if (belongs(job)) family.push_back(&job);
  }
  return family;
}

Family records_of(const Records& records, const Submission& submission) {
  return records_of(records, [&](const Job& job) { return job.spec->comment == submission.script; });
}

Complaint check_submission(const Submission& submission, const Family& family) {
  if (family.empty()) {
    if (!submission.acknowledged_as) return std::nullopt;
    return fmt::format("job {} was acknowledged, and is not in the store", *submission.acknowledged_as);
  }
  const JobId id = submission.acknowledged_as.value_or(family.front()->family());
  if (submission.is_refused) return fmt::format("job {} was refused, and is in the store", id);

  std::vector<std::uint32_t> tasks;
  for (const Job* const job : family) {
    if (job->family() != id) return fmt::format("one submission is both job {} and job {}", id, job->family());
    if (job->array) std::ranges::copy(job->array->tasks.to_vector(), std::back_inserter(tasks));
  }
  std::ranges::sort(tasks);
  if (tasks == submission.tasks.value_or(IndexSet()).to_vector()) return std::nullopt;
  return fmt::format("array {} has the tasks {}", id, fmt::join(tasks, ","));
}

// Nothing where the records no longer tell, as when a job that was waited for has run again since.
std::optional<bool> is_met_in_the_end(const Dependency& dependency, const Family& awaited) {
  if (dependency.kind == DependencyKind::after_any || dependency.kind == DependencyKind::after_start) return true;
  if (dependency.kind != DependencyKind::after_ok && dependency.kind != DependencyKind::after_not_ok) return {};
  if (std::ranges::any_of(awaited, [](const Job* job) { return job->attempt != Attempt{}; })) return std::nullopt;
  const bool succeeded = std::ranges::all_of(awaited, [](const Job* job) { return job->state == JobState::completed; });
  return succeeded == (dependency.kind == DependencyKind::after_ok);
}

Complaint check_dependent(const Evidence& evidence, const Job& job, const Dependency& dependency) {
  const Family awaited =
      records_of(evidence.records, [&](const Job& other) { return other.family() == dependency.job; });
  const std::optional<bool> is_met = is_met_in_the_end(dependency, awaited);
  if (is_met == true && std::ranges::any_of(job.dependencies.conditions, &Dependency::failed)) {
    return fmt::format("job {} gave up waiting for job {}, which did as it required", job.id, dependency.job);
  }
  if (!job.started || !is_met || dependency.kind == DependencyKind::after_start) return std::nullopt;
  const bool has_true_times = evidence.clock_set_back == 0s;
  const auto ended_later = [&](const Job* other) { return other->attempt == Attempt{} && other->ended > job.started; };
  if (*is_met && !(has_true_times && std::ranges::any_of(awaited, ended_later))) return std::nullopt;
  return fmt::format("job {} started before job {} had done as it required", job.id, dependency.job);
}

}  // namespace

Complaint check_submissions(const Evidence& evidence) {
  for (const Submission& submission : evidence.submissions) {
    if (auto complaint = check_submission(submission, records_of(evidence.records, submission))) return complaint;
  }
  return std::nullopt;
}

Complaint check_dependencies(const Evidence& evidence) {
  for (const Submission& submission : evidence.submissions) {
    if (!submission.dependency) continue;
    for (const Job* const job : records_of(evidence.records, submission)) {
      if (auto complaint = check_dependent(evidence, *job, *submission.dependency)) return complaint;
    }
  }
  return std::nullopt;
}

}  // namespace slipway::simulation
