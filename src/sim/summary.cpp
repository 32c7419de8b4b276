#include "sim/summary.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace slipway::sim {
namespace {

constexpr Duration kShortestCountedRun = Seconds{10};

double bounded_slowdown(const Run& run) {
  return std::max(1.0, in_seconds(run.wait + run.length) / in_seconds(std::max(run.length, kShortestCountedRun)));
}

// By nearest rank.
double percentile(std::span<const double> sorted, std::size_t percent) {
  return sorted[divide_up(sorted.size() * percent, 100) - 1];
}

}  // namespace

std::vector<Run> runs_of(const Schedule& schedule) {
  std::vector<Run> runs;
  for (const std::optional<Run>& run : schedule.runs) {
    if (run) runs.push_back(*run);
  }
  return runs;
}

std::vector<double> sorted_waits(std::span<const Run> runs) {
  std::vector<double> waits(runs.size());
  std::ranges::transform(runs, waits.begin(), [](const Run& run) { return in_seconds(run.wait); });
  std::ranges::sort(waits);
  return waits;
}

Summary summarize(const Schedule& schedule) {
  const std::vector<Run> runs = runs_of(schedule);
  if (runs.empty()) return {};

  double total_wait = 0;
  double total_slowdown = 0;
  double used = 0;
  Instant last_end = runs.front().ended();
  for (const Run& run : runs) {
    total_wait += in_seconds(run.wait);
    total_slowdown += bounded_slowdown(run);
    used += in_seconds(run.length) * run.cpus;
    last_end = std::max(last_end, run.ended());
  }
  const double offered = in_seconds(last_end - runs.front().arrived) * static_cast<double>(schedule.cpus);
  const std::vector<double> waits = sorted_waits(runs);
  return {
      .jobs = runs.size(),
      .mean_wait = total_wait / static_cast<double>(runs.size()),
      .median_wait = percentile(waits, 50),
      .p95_wait = percentile(waits, 95),
      .longest_wait = waits.back(),
      .mean_slowdown = total_slowdown / static_cast<double>(runs.size()),
      .utilisation = offered > 0 ? used / offered : 0,
  };
}

std::string format_span(double seconds) {
  const auto in_unit = [&](double unit, std::string_view name) {
    const double tenths = std::round(10 * seconds / unit);
    return fmt::format("{} {}", tenths < 100 ? tenths / 10 : std::round(seconds / unit), name);
  };
  if (seconds < 60) return in_unit(1, "s");
  if (seconds < 3600) return in_unit(60, "min");
  return seconds < 86400 ? in_unit(3600, "h") : in_unit(86400, "d");
}

std::string format_count(std::uint64_t count) {
  return count < 1000 ? std::to_string(count) : fmt::format("{},{:03}", format_count(count / 1000), count % 1000);
}

}  // namespace slipway::sim
