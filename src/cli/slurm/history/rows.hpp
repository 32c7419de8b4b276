// A job, or one of its steps, as accounting shows it.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cli/slurm/display/tres.hpp"
#include "cli/slurm/history/selection.hpp"

namespace slipway::cli::slurm::history {

// What a job's record names but does not hold. Each part is empty unless a column or a filter needs it.
struct Directory {
  Accounts accounts;
  ClusterView cluster;
};

struct Report {
  JobList list;
  const Directory* directory = nullptr;
  std::optional<SizeUnit> unit;       // Of memory that was asked for or given.
  std::optional<SizeUnit> used_unit;  // Of memory that was used.
  std::optional<Window> truncate_to;
  bool with_steps = true;
};

struct Row {
  const Report& report;
  const Job& job;
  std::optional<ShownStep> step;

  const JobSpec& spec() const { return *job.spec; }
  const Step* numbered_step() const { return step ? step->step : nullptr; }
  std::vector<std::string> nodes() const { return step ? step->nodes() : node_names(job.allocation); }

  JobState state() const;
  std::optional<ExitStatus> exit() const;  // Nothing for a step that was lost with its node.

  std::optional<Instant> start() const;
  std::optional<Instant> end() const;
  Seconds elapsed() const;
  Seconds suspended() const;
  Seconds waited() const;  // Since it became eligible.

  Tres allocated() const;  // For a job that has not started, what it asks for.
  Tres requested() const;
  Usage usage() const;  // A job's CPU time is that of its steps, and so is zero where they are left out.
  Duration cpu_time() const;
};

std::vector<Row> step_rows(const Report& report, const Selection& selection, const Job& job);

// The last thing that kept a job from starting. As in Slurm, waiting one's turn does not count.
std::string_view waiting_reason(const Job& job);

// "SchedMain", "SchedBackfill" or "SchedSubmit". Empty until the job starts.
std::string_view scheduler_flag(const Job& job);

std::optional<std::uint32_t> association_id(const Job& job, const Accounts& accounts);

}  // namespace slipway::cli::slurm::history
