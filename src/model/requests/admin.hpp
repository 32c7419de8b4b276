// What admins ask about the cluster's hosts, their trust and their health, and about what has been done to it.
#pragma once

#include "model/host_role.hpp"
#include "model/requests/step.hpp"

namespace slipway {

// An agent that has enrolled.
struct Member {
  std::string key;  // The fingerprint of its public key, which outlasts its certificates.
  std::string name;
  HostRole role = HostRole::compute;
  Instant joined;
  Instant expires;  // Of its newest certificate.
  std::optional<Instant> revoked;
};

struct HostView {
  Member member;  // With only the name, for a node that has never joined.
  bool is_node = false;
  bool connected = false;
  std::uint64_t config_version = 0;  // The last that it is known to have held.
  std::string agent_version;
  std::optional<Duration> clock_offset;  // How far it is ahead of the controller. Only while it is connected.
};

struct Hosts {
  std::uint64_t config_version = 0;
  std::vector<HostView> hosts;  // Ascending by name.
  Instant authority_expires;
  Instant now;
};

struct DescribeHosts {
  using Reply = Hosts;
};

// For admins. The agents of that name are cut off and refused, and their node is set down. The name can join again
// only with a token that is made later.
struct RevokeHost {
  using Reply = Done;

  std::string name;
};

struct TokenView {
  std::string id;
  HostRole role = HostRole::compute;
  Instant issued;
  std::string issuer;  // Empty for the one with which the agents of the controller's own folder join.
  Instant expires;
};

struct Tokens {
  std::vector<TokenView> tokens;  // Those that have not expired.
};

// For admins, as is the next.
struct ListTokens {
  using Reply = Tokens;
};

struct RevokeToken {
  using Reply = Done;

  std::string id;
};

struct DiskSpace {
  std::string purpose;  // Such as "spool".
  std::string path;
  std::uint64_t free_bytes = 0;
  std::uint64_t total_bytes = 0;
};

struct KnownUser {
  std::string name;
  std::optional<Uid> uid;  // Nothing if the host has no such user.
};

// What an agent finds on its host.
struct Examination {
  std::vector<DiskSpace> disks;
  std::vector<KnownUser> users;
  std::string cgroup_problem;    // Why some limit is not enforced.
  std::string gpu_driver;        // Its version.
  std::string gpu_problem;       // Why the driver cannot be used, on a host that seems to have a GPU.
  std::string shepherd_version;  // Of the program on disk, with which new jobs start.
};

// For operators. Answered by that agent.
struct ExamineHost {
  using Reply = Examination;

  std::string key;
  std::vector<std::string> users;
  std::string tmp_fs;  // The controller fills in this.
};

struct StoreReport {
  std::string path;
  std::uint64_t bytes = 0;
  DiskSpace disk;
  std::vector<std::string> damage;
  std::vector<std::string> risks;  // The database server's settings that could lose a commit.
};

// For operators. It reads the whole store.
struct ExamineStore {
  using Reply = StoreReport;
};

// One entry of the audit trail.
struct Event {
  std::uint64_t sequence = 0;  // The store gives it.
  Instant at;
  std::string actor;  // Empty for the cluster itself.
  std::string host;   // Where the actor was.
  std::string kind;   // Such as "config.apply" or "node.drain".
  std::string subject;
  std::string text;
  bool refused = false;
};

struct Events {
  std::vector<Event> events;  // Ascending.
};

// For operators. With `after`, the first `limit` that match. Without it, the last.
struct ListEvents {
  using Reply = Events;

  std::optional<std::uint64_t> after;
  std::optional<Instant> since;
  std::string kind;  // Its beginning.
  std::string actor;
  std::uint32_t limit = 0;
};

}  // namespace slipway
