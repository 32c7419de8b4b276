// The one thing that keeps a job where it is, in words.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "model/requests/queue.hpp"
#include "model/settings.hpp"

namespace slipway::cli::native::explaining {

struct Advice {
  std::string text;
  std::string command;
};

struct Cause {
  std::string_view code;  // For programs.
  std::string summary;    // What follows "Job 7 ".
  std::vector<std::string> details;
  std::vector<Advice> advice;
};

// Whether the cause lies in the settings of the job's partition, which cause_of() must then be given.
bool concerns_partition(const Job& job);

Cause cause_of(const Explanation& facts, const Partition& partition);

// Of a job that runs or has ended.
Cause outcome_of(const Job& job, Instant now);

}  // namespace slipway::cli::native::explaining
