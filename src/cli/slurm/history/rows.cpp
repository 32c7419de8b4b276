#include "cli/slurm/history/rows.hpp"

#include <algorithm>

#include "cli/slurm/display/job_text.hpp"

namespace slipway::cli::slurm::history {
namespace {

// Slurm's own error numbers, of which sacct shows the low bits as if they were a signal.
constexpr ExitStatus kLaunchFailure{.signal = 53};
constexpr ExitStatus kOutOfMemory{.signal = 125};

Seconds seconds_between(Instant from, Instant to) {
  return Seconds{std::max<std::int64_t>(unix_seconds(to) - unix_seconds(from), 0)};
}

bool script_ran_out_of_memory(const Job& job) {
  return job.state == JobState::out_of_memory && !job.step_ran_out_of_memory;
}

// It tells how the script ended, whatever ended the job.
JobState batch_state(const Job& job) {
  if (job.holds_resources() && !job.allocation.front().released) return JobState::running;
  if (script_ran_out_of_memory(job)) return job.state;
  if (job.exit.signal != 0 || job.state == JobState::node_fail || job.reason == Reason::launch_failed) {
    return JobState::cancelled;
  }
  return job.exit.code == 0 ? JobState::completed : JobState::failed;
}

// sacct drops the bit by which a shell reports a child's signal, so 137 reads as 9.
ExitStatus as_recorded(ExitStatus exit) {
  return {.code = exit.code % 128, .signal = exit.signal};
}

std::optional<ExitStatus> exit_of(const Step& step) {
  if (step.state == JobState::node_fail) return std::nullopt;
  if (step.state == JobState::failed && step.exit == ExitStatus{}) return kLaunchFailure;
  return as_recorded(step.exit);
}

}  // namespace

JobState Row::state() const {
  JobState own = job.state;
  if (step) own = step->step ? step->step->state : batch_state(job);
  return own == JobState::running && job.suspended_since ? JobState::suspended : own;
}

std::optional<ExitStatus> Row::exit() const {
  if (state() == JobState::out_of_memory) return kOutOfMemory;
  if (numbered_step()) return exit_of(*numbered_step());
  if (job.reason == Reason::launch_failed) return kLaunchFailure;
  if (step && job.state == JobState::node_fail) return std::nullopt;
  return step || job.state == JobState::failed ? as_recorded(job.exit) : ExitStatus{};
}

std::optional<Instant> Row::start() const {
  const auto started = step ? step->started() : job.started;
  if (!report.truncate_to) return started;
  return std::clamp(started.value_or(*end()), std::min(report.truncate_to->since, *end()), *end());
}

std::optional<Instant> Row::end() const {
  const auto ended = step ? step->ended() : job.ended;
  if (!report.truncate_to) return ended;
  return std::min(ended.value_or(report.truncate_to->until), report.truncate_to->until);
}

Seconds Row::elapsed() const {
  if (!start()) return Seconds{0};
  return std::max(seconds_between(*start(), end().value_or(report.list.now)) - suspended(), Seconds{0});
}

Seconds Row::suspended() const {
  return step ? step->time_suspended(report.list.now) : whole_seconds(job.time_suspended(report.list.now));
}

Seconds Row::waited() const {
  if (!job.eligible) return Seconds{0};
  return seconds_between(*job.eligible, job.started.value_or(job.ended.value_or(report.list.now)));
}

Tres Row::allocated() const {
  return step ? step->tres() : tres_of(job);
}

Tres Row::requested() const {
  if (step) return allocated();
  return report.directory ? requested_tres_of(job, report.directory->cluster) : requested_tres_of(job);
}

Usage Row::usage() const {
  if (step) return step->step ? step->step->usage : job.usage;
  Usage total{.gpu_percent = job.usage.gpu_percent, .peak_gpu_memory = job.usage.peak_gpu_memory};
  if (!report.with_steps) return total;
  for (const ShownStep& each : steps_of(report.list, job)) {
    const Usage part = Row{report, job, each}.usage();
    total.user_cpu += part.user_cpu;
    total.system_cpu += part.system_cpu;
  }
  return total;
}

Duration Row::cpu_time() const {
  const Usage used = usage();
  return used.user_cpu + used.system_cpu;
}

std::vector<Row> step_rows(const Report& report, const Selection& selection, const Job& job) {
  std::vector<Row> rows;
  if (!report.with_steps) return rows;
  for (const ShownStep& step : steps_of(report.list, job)) {
    if (shows_step_row(selection, step)) rows.push_back({report, job, step});
  }
  return rows;
}

std::string_view waiting_reason(const Job& job) {
  const auto name_of = [](Reason reason, std::string_view detail) {
    return reason == Reason::accounting_limit ? detail : reason_name(reason);
  };
  const auto is_obstacle = [](std::string_view name) {
    return name != reason_name(Reason::none) && name != reason_name(Reason::priority) &&
           name != reason_name(Reason::resources);
  };
  const std::string_view present = name_of(job.reason, job.detail);
  if (!job.started && is_obstacle(present)) return present;
  const std::string_view earlier = name_of(job.waited_for, job.waited_for_detail);
  return is_obstacle(earlier) ? earlier : reason_name(Reason::none);
}

std::string_view scheduler_flag(const Job& job) {
  if (!job.started) return {};
  if (job.backfilled) return "SchedBackfill";
  const bool at_once = job.spec->kind != JobKind::batch && *job.started - job.submitted < Seconds{1};
  return at_once ? "SchedSubmit" : "SchedMain";
}

std::optional<std::uint32_t> association_id(const Job& job, const Accounts& accounts) {
  const Association* const found = accounts.association_for({job.spec->account, job.spec->owner.name, job.partition});
  return found ? std::optional(found->id) : std::nullopt;
}

}  // namespace slipway::cli::slurm::history
