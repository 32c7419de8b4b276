// Which jobs and steps sacct lists.
#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "cli/slurm/listing/job_choice.hpp"
#include "model/requests.hpp"

namespace slipway::cli::slurm::history {

// Both ends are included, and are compared in whole seconds.
struct Window {
  Instant since;
  Instant until;
};

struct CountRange {
  std::uint32_t least = 0;
  std::uint32_t most = std::numeric_limits<std::uint32_t>::max();
};

struct Selection {
  JobFilter filter;  // Without jobs and states, which the next two hold.
  std::vector<StepRef> steps;
  std::optional<std::vector<JobState>> states;  // That the job was in at some moment of the window.
  std::optional<Instant> since;
  std::optional<Instant> until;
  bool all_attempts = false;

  std::vector<Gid> groups;
  std::vector<std::string> features;
  std::vector<std::string> reasons;
  std::vector<std::string> flags;
  std::vector<std::uint32_t> associations;
  CountRange nodes;
  CountRange cpus;
  std::optional<Seconds> min_time_limit;
  std::optional<Seconds> max_time_limit;
};

// With Slurm's defaults for the ends that were not given, which depend on whether jobs and states were.
Window window_of(const Selection& selection, Instant now);

// For all that may be selected, and as little else as a request can say.
ListHistory request_for(const Selection& selection, Instant now);

// By the second of submission. Within it arrays come last, each with its folded tasks after its others.
using ListingOrder = std::tuple<std::int64_t, JobId, std::uint32_t, JobId, Attempt>;
ListingOrder listing_order(const Job& job);

// Leaves the selected jobs and tasks, in that order.
void keep_selected(JobList& list, const Selection& selection, const Accounts& accounts = {});

bool shows_job_row(const Selection& selection, const Job& job);
bool shows_step_row(const Selection& selection, const ShownStep& step);

}  // namespace slipway::cli::slurm::history
