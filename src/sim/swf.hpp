// The Standard Workload Format of the Parallel Workloads Archive.
#pragma once

#include <string_view>

#include "base/error.hpp"
#include "sim/workload.hpp"

namespace slipway::sim {

struct TraceOptions {
  std::optional<std::uint32_t> processors;  // In place of what the header says.
  std::optional<Seconds> default_time;      // For jobs with no requested time, which are otherwise skipped.
};

// Fails only if it has too many lines, or no job is left to simulate.
Result<Workload> read_trace(std::string_view text, const TraceOptions& options);

// The same text with each record's wait replaced: by -1, which means unknown, where the job was skipped.
std::string with_waits(std::string_view text, const Workload& workload, const Schedule& schedule);

}  // namespace slipway::sim
