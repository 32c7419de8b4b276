#pragma once

#include "tests/simulation/world/world.hpp"

namespace slipway::simulation {

constexpr Instant kDawn{std::chrono::days{20'000}};

// What one host believes the time to be.
struct HostClock {
  World* world = nullptr;
  Duration offset{0};
  Duration cost_of_reading{1};  // Stands for the work between two readings, so that long work runs out of time.

  Instant now() const { return kDawn + world->now() + offset; }
};

// While one exists, the product's code reads that clock for the system's. The linker sends clock_gettime() here.
class ClockInUse {
 public:
  explicit ClockInUse(const HostClock& clock);
  ClockInUse(const ClockInUse&) = delete;
  ClockInUse& operator=(const ClockInUse&) = delete;
  ~ClockInUse();

 private:
  const HostClock* outer_;
};

}  // namespace slipway::simulation
