#pragma once

// One run of a whole cluster from a seed: a storm of commands and faults, and then a calm in which all must drain.

#include "tests/simulation/world/evidence.hpp"
#include "tests/simulation/world/world.hpp"

namespace slipway::simulation {

struct Trial {
  std::uint64_t seed = 0;
  std::optional<std::uint32_t> crash_at;  // As in Scenario.
  Tracer tracer;
};

struct Finding {
  std::string_view checker;
  std::string complaint;
};

struct Outcome {
  std::optional<Finding> finding;  // The first.
  std::uint64_t digest = 0;
  std::uint32_t commit_boundaries = 0;
  Duration length{0};
  Coverage coverage{};
  Evidence evidence;
};

Outcome simulate(const Trial& trial);

}  // namespace slipway::simulation
