// The cluster on which a workload is replayed.
#pragma once

#include <array>
#include <string_view>
#include <vector>

#include "model/accounts.hpp"
#include "model/node.hpp"

namespace slipway::sim {

struct Site {
  std::string name;  // As reports show it.
  Settings settings;
  Accounts accounts = initial_accounts();
  std::vector<NodeStatus> known_nodes;  // Their facts fill in the hardware that the settings leave to be detected.
};

// One node with all the processors, so that any of them will do for any job, as a trace assumes.
Site flat_machine(std::uint32_t processors);

// A well-known way to schedule, as settings of the one scheduler.
struct Policy {
  std::string_view name;
  std::string_view summary;
  void (*set)(Settings& settings);
};

extern const std::array<Policy, 5> kPolicies;

Site with_policy(Site site, const Policy& policy);

}  // namespace slipway::sim
