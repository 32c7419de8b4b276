#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/time.hpp"
#include "model/ids.hpp"
#include "model/settings.hpp"

namespace slipway {

// What an agent says about its machine.
struct NodeFacts {
  Hardware hardware;
  std::vector<GpuDevice> gpus;
  std::string architecture;
  std::string operating_system;
  std::string agent_version;
  Instant booted;
  Instant agent_started;
  std::vector<std::string> enforced;  // Of "memory", "cpus" and "devices".
  // Changes when the machine boots or its spool is lost, which is proof that its runs are dead.
  std::string incarnation;
};

struct GpuFault {
  std::string uuid;
  std::string problem;

  bool operator==(const GpuFault&) const = default;
};

// What its agent finds wrong with a machine just now.
struct NodeHealth {
  std::string stuck;  // Names processes that SIGKILL has not ended. The node takes no jobs until they have gone.
  std::vector<GpuFault> failed_gpus;

  bool operator==(const NodeHealth&) const = default;
};

// What is recorded about a node, beyond its settings.
struct NodeStatus {
  std::string name;
  bool drain = false;      // Takes no new jobs.
  bool down = false;       // Has no jobs and takes none.
  bool timed_out = false;  // It is down for its silence, and not by an admin's word.
  std::string reason;
  std::string reason_user;
  Uid reason_uid{};
  std::optional<Instant> reason_time;
  bool drained_for_health = false;  // So it returns to service by itself.
  std::string comment;
  NodeHealth health;
  std::optional<NodeFacts> facts;  // Nothing until its agent first connects.
};

// What the jobs on a node hold between them.
struct NodeUse {
  std::uint32_t jobs = 0;
  std::uint32_t completing_jobs = 0;
  std::uint32_t cpus = 0;
  Mebibytes memory;
  std::vector<Gres> gres;             // One entry for each of the node's own, in the same order.
  std::vector<std::uint32_t> gpus;    // Ascending.
  std::vector<std::uint64_t> shards;  // How many of each GPU's are held. Empty if the node has none.
};

struct Node {
  NodeSettings settings;  // With detected values in place of those left out.
  NodeStatus status;
  NodeUse use;
  bool connected = false;
  std::optional<Instant> last_busy;
  bool reserved = false;  // This and the next are only in answers to queries.
  bool in_maintenance = false;

  bool takes_jobs() const { return connected && !status.drain && !status.down; }
};

}  // namespace slipway
