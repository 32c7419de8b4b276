// What a user's latest runs say about their next.
#pragma once

#include <algorithm>
#include <cstdint>
#include <deque>

#include "base/time.hpp"

namespace slipway::sched {

// The parts of a request by which jobs count as alike.
struct Likeness {
  std::uint32_t cpus = 0;
  Seconds time_limit{0};

  bool operator==(const Likeness&) const = default;
};

// A job's age leaves out the time that went to its owner's like jobs ahead of it. Otherwise a flood of jobs would age
// all at once, and shut everybody else out until it had drained.
struct Service {
  Instant arrived;  // Of the last like job to end.
  Instant until;    // How far it and those before it account for the wait of those behind.

  Instant age_counts_from(Instant since) const { return arrived <= since ? std::max(since, until) : since; }
};

class Habit {
 public:
  void add(Likeness likeness, Duration run, Service service);

  // The geometric mean of the latest runs, in which newer and more alike ones count more. With none, the time limit.
  Seconds predict(Likeness likeness) const;

  Service service_of(Likeness likeness) const;

 private:
  struct Sample {
    Likeness likeness;
    double log_run = 0;
    Service service;
  };

  std::deque<Sample> samples_;  // Newest first.
};

}  // namespace slipway::sched
