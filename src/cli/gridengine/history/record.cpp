#include "cli/gridengine/history/record.hpp"

#include <algorithm>
#include <array>
#include <csignal>
#include <utility>

#include "cli/gridengine/syntax/display.hpp"

namespace slipway::cli::gridengine::history {
namespace {

constexpr Fate kBeforeJob{1, "assumedly before job", false};
constexpr Fate kInProlog{8, "in prolog", false};
constexpr Fate kNodeLost{19, "before writing exit_status"};
constexpr Fate kRescheduled{25, "rescheduling"};
constexpr Fate kOpeningFile{26, "opening input/output file", false};
constexpr Fate kSearchingShell{27, "searching requested shell", false};
constexpr Fate kEnteringFolder{28, "changing into working directory", false};
constexpr Fate kApplicationError{30, "application error returned"};
constexpr Fate kLimitEnforced{37, "qmaster enforced h_rt, h_cpu, or h_vmem limit"};
constexpr Fate kSignalled{100, "assumedly after job"};

// How the shepherd begins each cause, for a job from qsub and from sbatch.
constexpr std::array<std::pair<std::string_view, Fate>, 9> kLaunchFailures{{
    {"error: can't chdir", kEnteringFolder},
    {"cannot enter", kEnteringFolder},
    {"error: can't open", kOpeningFile},
    {"cannot open", kOpeningFile},
    {"unable to find shell", kSearchingShell},
    {"execvlp", kSearchingShell},
    {"cannot run", kSearchingShell},
    {"Prolog", kInProlog},
    {"TaskProlog", kInProlog},
}};

Fate fate_of_failed_launch(std::string_view cause) {
  for (const auto& [words, fate] : kLaunchFailures) {
    if (cause.starts_with(words)) return fate;
  }
  return kBeforeJob;
}

Fate fate_of_run(JobState state, ExitStatus exit) {
  if (state == JobState::timeout || state == JobState::out_of_memory) return kLimitEnforced;
  if (state == JobState::node_fail) return kNodeLost;
  return exit.signal != 0 ? kSignalled : Fate{};
}

Fate fate_of(const Job& job) {
  if (job.reason == Reason::launch_failed) return fate_of_failed_launch(job.detail);
  const bool has_error_state = job.spec->has_error_state && job.spec->kind == JobKind::batch;
  if (has_error_state && job.exit == ExitStatus{kExitToErrorState}) return kApplicationError;
  const bool made_room = job.preemption && job.preemption->mode == PreemptMode::requeue;
  if (job.state == JobState::requeued || (job.state == JobState::preempted && made_room)) return kRescheduled;
  return fate_of_run(job.state, job.exit);
}

Record record_of_task(const Job& job, const Step& task) {
  return {&job, &task, *task.started, *task.ended, task.usage, fate_of_run(task.state, task.exit)};
}

std::string or_none(const std::string& text) {
  return text.empty() ? std::string(kNone) : text;
}

const GridWants& wants_of(const Job& job) {
  static const GridWants kNothing;
  return job.spec->grid ? job.spec->grid->wants : kNothing;
}

// Only a parallel environment has tasks. Elsewhere a tool would take a visitor's record, which comes first, for the
// job's.
bool has_own_record(const Job& job, const Step& step) {
  return step.is_visitor() && job.spec->grid && !job.spec->grid->granted_environment.empty();
}

// A task may be reported a moment after its job, whose record still comes last.
Instant place_in_time(const Record& record) {
  return std::min(record.ended, record.job->ended.value_or(record.ended));
}

// A job's attempts are neighbours, and keep their order even if the clock was set back between them.
std::vector<Record> in_order_of_ending(const std::vector<Record>& records) {
  std::vector<std::pair<Instant, const Record*>> places;
  Instant last_attempt_ended = Instant::min();
  for (const Record& record : records) {
    if (!places.empty() && places.back().second->job != record.job) {
      const auto [place, last] = places.back();
      last_attempt_ended = last->job->id == record.job->id ? place : Instant::min();
    }
    places.emplace_back(std::max(place_in_time(record), last_attempt_ended), &record);
  }
  std::ranges::sort(places);

  std::vector<Record> ordered;
  ordered.reserve(places.size());
  for (const auto& [place, record] : places) {
    ordered.push_back(*record);
  }
  return ordered;
}

}  // namespace

int Record::exit_status() const {
  // The status that is recorded for this has a signal of Slurm's invention.
  if ((task != nullptr ? task->state : job->state) == JobState::out_of_memory) return shell_status({.signal = SIGKILL});
  const ExitStatus exit = task != nullptr ? task->exit : job->exit;
  const bool killed_to_run_again = fate.code == kRescheduled.code && exit.signal != 0;
  return !fate.has_run || killed_to_run_again ? 0 : shell_status(exit);
}

std::optional<Uid> Record::deleted_by() const {
  return task != nullptr ? task->cancelled_by : job->cancelled_by;
}

const std::string& Record::host() const {
  return task != nullptr ? task->shares.front().node : job->allocation.front().node;
}

std::string Record::group() const {
  const std::string& payer = wants_of(*job).group;
  return payer.empty() ? job->spec->owner.group_name : payer;
}

std::string Record::project() const {
  return or_none(project_of(*job));
}

std::string Record::department() const {
  const std::string& payer = wants_of(*job).group;
  return payer.empty() ? "defaultdepartment" : payer;
}

std::string Record::account() const {
  const std::optional<GridRequest>& grid = job->spec->grid;
  return grid && !grid->label.empty() ? grid->label : "sge";
}

std::string Record::parallel_environment() const {
  return or_none(job->spec->grid ? job->spec->grid->granted_environment : "");
}

std::uint32_t Record::advance_reservation() const {
  return wants_of(*job).advance_reservation;
}

std::vector<Record> records_of(const JobList& page) {
  std::vector<Record> records;
  for (const Job& job : page.jobs) {
    if (!job.started || job.allocation.empty()) continue;
    Usage usage = job.usage;
    const auto run_of = [](const Step& step) { return step.run.whole(); };
    for (const Step& step : std::ranges::equal_range(page.steps, job.run(), {}, run_of)) {
      if (!has_own_record(job, step)) {
        accumulate(usage, step.usage);
      } else if (step.finished()) {
        records.push_back(record_of_task(job, step));
      }
    }
    if (job.finished()) records.push_back({&job, nullptr, *job.started, *job.ended, usage, fate_of(job)});
  }
  return in_order_of_ending(records);
}

}  // namespace slipway::cli::gridengine::history
