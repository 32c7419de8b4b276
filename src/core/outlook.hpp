// What is known of waiting jobs beyond their records. It changes with time and with other jobs, so it is worked out
// when somebody asks, and not stored.
#pragma once

#include <string>
#include <unordered_map>
#include <vector>

#include "model/job.hpp"

namespace slipway::core {

struct State;

struct Outlook {
  struct Expectation {
    Instant start;
    std::vector<std::string> nodes;
  };

  std::unordered_map<JobId, std::uint32_t> priorities;
  std::unordered_map<JobId, std::string> limits;
  std::unordered_map<JobId, Expectation> expectations;

  void apply_to(Job& job) const;
};

Outlook look_ahead(State& state);

}  // namespace slipway::core
