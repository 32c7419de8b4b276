#include "tests/simulation/world/clock.hpp"

#include <ctime>
#include <utility>

namespace slipway::simulation {
namespace {

const HostClock* clock_in_use = nullptr;

}  // namespace

ClockInUse::ClockInUse(const HostClock& clock) : outer_(std::exchange(clock_in_use, &clock)) {}

ClockInUse::~ClockInUse() {
  clock_in_use = outer_;
}

// NOLINTBEGIN(bugprone-reserved-identifier): the linker's --wrap chooses these names
extern "C" int __real_clock_gettime(clockid_t which, timespec* time);

extern "C" int __wrap_clock_gettime(clockid_t which, timespec* time) {
  if (clock_in_use == nullptr) return __real_clock_gettime(which, time);
  World& world = *clock_in_use->world;
  world.spend(clock_in_use->cost_of_reading);
  const Duration reading = which == CLOCK_REALTIME ? clock_in_use->now().time_since_epoch() : world.now();
  *time = {.tv_sec = whole_seconds(reading).count(), .tv_nsec = std::chrono::nanoseconds(reading % 1s).count()};
  return 0;
}
// NOLINTEND(bugprone-reserved-identifier)

}  // namespace slipway::simulation
