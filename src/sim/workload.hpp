// What a simulation is given, and what it gives back.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "model/job_spec.hpp"

namespace slipway::sim {

// What became of a job.
struct Run {
  Instant arrived;
  Duration wait{0};  // All the time until its end in which it did not run, or ran in vain.
  Duration length{0};
  std::uint32_t cpus = 0;

  Instant started() const { return arrived + wait; }
  Instant ended() const { return started() + length; }
};

struct Arrival {
  Instant at;
  std::shared_ptr<const JobSpec> spec;  // All that the scheduler is told.
  Duration run_time{0};                 // Known only to the simulated nodes.
  std::optional<Run> recorded;          // What happened on the real machine.
  std::size_t line = 0;                 // In its trace, from 0.
};

// How many jobs were left out, for each cause.
using Omissions = std::map<std::string, std::uint64_t>;

struct Workload {
  std::vector<Arrival> arrivals;  // In order of time.
  Omissions skipped;
  std::uint64_t recorded_cpus = 0;  // Of the real machine.
};

// How a workload fared under one policy or configuration.
struct Schedule {
  std::string name;
  std::uint64_t cpus = 0;                // Of the whole machine.
  std::vector<std::optional<Run>> runs;  // One for each arrival.
  Omissions unserved;
  std::uint64_t cut_short = 0;  // By a lower time limit, or by preemption.
  bool is_recorded = false;     // It was not simulated.
};

}  // namespace slipway::sim
