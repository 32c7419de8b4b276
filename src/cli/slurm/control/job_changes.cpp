#include "cli/slurm/control/job_changes.hpp"

#include <fmt/core.h>

#include <map>

#include "base/text.hpp"
#include "cli/common/console.hpp"
#include "cli/slurm/syntax/job_refs.hpp"
#include "cli/slurm/wording.hpp"

namespace slipway::cli::slurm::control {
namespace {

// The tasks of one array that failed in the same way share a line: "7_1-3: Job is pending execution".
void report_tasks(Session& session, const std::vector<JobProblem>& problems) {
  std::map<std::pair<JobId, std::string>, std::vector<const JobProblem*>> alike;
  for (const JobProblem& problem : problems) {
    if (problem.job.tasks) alike[{problem.job.id, error_text(problem.error)}].push_back(&problem);
  }
  for (const auto& [key, group] : alike) {
    std::vector<std::string> pieces(group.size());
    std::ranges::transform(group, pieces.begin(), [](const JobProblem* each) { return each->job.tasks->to_string(); });
    const IndexSet tasks = IndexSet::parse(join(pieces, ",")).value_or(IndexSet());
    session.complain(fmt::format("{}_{}: {}", key.first, tasks.to_string(), key.second), group.front()->error);
  }
}

}  // namespace

std::optional<Error> change_jobs(Session& session, std::string_view list, const ChangeJobs& change) {
  std::optional<Error> last;
  const auto report = [&](std::string_view job, const Error& error) {
    session.complain(fmt::format("{} for job {}", error_text(error), job), error);
    last = error;
  };

  std::vector<JobRef> jobs;
  for (const std::string_view text : split_job_refs(list)) {
    if (auto ref = parse_job_ref(text)) {
      jobs.push_back(*std::move(ref));
    } else {
      report(text, {.code = Errc::unknown_job, .remedy = "write 7, 7_3 or 7_[1-4]"});
    }
  }
  if (jobs.empty()) return last;

  const auto changed = change(std::move(jobs));
  if (!changed) {
    report(list, changed.error());
    return last;
  }
  for (const std::string& message : changed->messages) {
    if (!session.quiet) print_error("scontrol: " + message);
  }
  for (const JobProblem& problem : changed->problems) {
    if (!problem.job.tasks) report(to_string(problem.job), problem.error);
  }
  report_tasks(session, changed->problems);
  return last;
}

std::optional<std::string> find_jobs(Session& session, JobFilter filter) {
  filter.states = {JobState::pending, JobState::running, JobState::suspended};
  const auto list = session.ask("slurm_load_jobs", ListJobs{std::move(filter)});
  if (!list) return std::nullopt;
  std::vector<std::string> refs;
  for (const Job& job : list->jobs) {
    refs.push_back(to_string(JobRef{job.family(), job.array ? std::optional(job.array->tasks) : std::nullopt}));
  }
  return join(refs, ",");
}

}  // namespace slipway::cli::slurm::control
