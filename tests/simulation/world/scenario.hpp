#pragma once

// The cluster of one run, and how unreliable its parts are.

#include <optional>
#include <string>
#include <vector>

#include "model/accounts.hpp"
#include "model/caller.hpp"
#include "model/settings.hpp"
#include "tests/simulation/world/dice.hpp"

namespace slipway::simulation {

// Any request of the workload fits nodes of this size, of which there are at least two.
constexpr std::uint32_t kLeastCpus = 4;
constexpr std::uint32_t kLeastMemory = 4000;
constexpr std::uint32_t kLeastGpus = 2;
constexpr std::uint32_t kLicenses = 3;

enum class Role : std::uint8_t { login, node, transient_node };

struct MachinePlan {
  std::string name;
  Role role = Role::node;
  std::uint32_t cpus = 0;
  Mebibytes memory;
  std::uint32_t gpus = 0;
};

// Each is for one opportunity: a commit, a message, an action of an agent, a start.
struct FaultOdds {
  double crash_at_commit = 0;
  double slow_commit = 0;
  double slow_message = 0;
  double repeated_message = 0;
  double broken_connection = 0;
  double agent_crash = 0;
  double failed_start = 0;
};

struct Scenario {
  std::vector<MachinePlan> machines;
  std::uint32_t controllers = 1;
  std::string policy;  // All of slurm.conf but the nodes.
  bool has_points = false;
  Accounts accounts;
  Duration cost_of_clock{1};
  FaultOdds odds;

  std::optional<std::uint32_t> crash_at;  // The number of one commit boundary, at which the controller surely crashes.

  static Scenario draw(Dice& dice);

  // Every lasting node, at its true size.
  ConfigText full_config() const;
  // With some nodes left out, and some smaller.
  ConfigText reduced_config(Dice& dice) const;
};

const std::vector<Caller>& ordinary_users();
const Caller& root_user();

}  // namespace slipway::simulation
