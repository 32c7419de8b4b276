// The figures by which schedules are compared.
#pragma once

#include <span>

#include "sim/workload.hpp"

namespace slipway::sim {

// Times are in seconds. All are zero if no job ran.
struct Summary {
  std::uint64_t jobs = 0;
  double mean_wait = 0;
  double median_wait = 0;
  double p95_wait = 0;
  double longest_wait = 0;
  double mean_slowdown =
      0;                   // Time from arrival to end over run time; a run counts as 10 s or more, a job as 1 or more.
  double utilisation = 0;  // Of the CPUs, from the first arrival to the last end.
};

Summary summarize(const Schedule& schedule);

// Of the jobs that ran.
std::vector<Run> runs_of(const Schedule& schedule);
std::vector<double> sorted_waits(std::span<const Run> runs);

inline double in_seconds(Duration duration) {
  return std::chrono::duration<double>(duration).count();
}

// "45 s", "12 min", "3.4 h" or "2.1 d".
std::string format_span(double seconds);

// "28,481".
std::string format_count(std::uint64_t count);

}  // namespace slipway::sim
