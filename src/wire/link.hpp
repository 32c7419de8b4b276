// Between an agent and the controller, over TLS.
#pragma once

#include <cstdint>
#include <string>
#include <variant>
#include <vector>

#include "model/caller.hpp"
#include "model/node.hpp"
#include "model/requests/admin.hpp"
#include "model/requests/step.hpp"
#include "model/run.hpp"
#include "wire/codec.hpp"
#include "wire/protocol.hpp"

namespace slipway::wire {

// An agent pings this often. Either end hangs up on a peer that has been silent for kSilenceLimit.
constexpr Seconds kPingInterval{5};
constexpr Seconds kSilenceLimit{20};

// The longest message from a host without a certificate.
constexpr std::size_t kMaxStrangerBytes = 4096;

enum class Proof : std::uint8_t { token, shared_secret, munge };

// With AskStanding and Ping, all that a host without a certificate may say.
struct Enrol {
  std::string secret;  // That of a token, or else a voucher's proof (net/voucher.hpp).
  std::string name;
  std::string public_key;
  Proof kind = Proof::token;
};

struct Enrolled {
  std::string certificate;
  std::string authority;  // Its certificate, by which agents know each other.
  std::string proof;      // For a host that has no token to know the authority by.
};

// A standby answers, and then hangs up when it is one no longer.
struct AskStanding {};

// Also the first answer to a Hello, all that a standby ever says, and what the leader says when the list changes.
struct Standing {
  bool leads = false;
  std::uint64_t epoch = 0;  // Of the leader. Zero where the store is a file, which has only one controller.
  std::vector<std::string> controllers;  // Their addresses, if there are several.
  std::string trouble;                   // Why a standby could not take over.

  bool operator==(const Standing&) const = default;
};

enum class Stay : std::uint8_t {
  lasting,
  transient,  // Its node is declared when it comes, and removed when it goes.
  leaving,
};

// A transient node takes no more jobs. The answer comes when it has none, and is gone from the cluster.
struct Leave {};
struct Left {};

struct Hello {
  std::uint32_t protocol = kProtocolVersion;
  bool runs_jobs = false;
  NodeFacts facts;
  std::vector<RunId> runs;
  NodeHealth health;
  std::string stream_address;  // Where other agents reach this one. A wildcard host stands for the controller's.
  Instant sent;
  Stay stay = Stay::lasting;
  std::string partition;  // For a node that is not yet declared.
};

struct Welcome {};

// Comes before the Welcome, so a node holds the live version before it is given work, and again with each change.
struct HoldConfig {
  std::uint64_t version = 0;
  Upkeep upkeep;
};

struct ConfigHeld {
  std::uint64_t version = 0;
};

// A new certificate for the same key. The controller sends it unasked, by its own clock, once half of the newest one's
// life has passed. The connection stays, and the next one uses it.
struct Renewed {
  std::string certificate;
};

// Comes again on each connection until the agent has been restarted, and is carried out once.
struct RebootNow {
  Instant issued;
};

struct RebootFailed {
  Instant issued;
  std::string why;
};

struct Examine {
  std::uint64_t number = 0;
  ExamineHost request;
};

struct Examined {
  std::uint64_t number = 0;
  Examination found;
};

// A command's Call, and the Reply to it. The ticket is the agent's name for the command's connection.
struct RelayedCall {
  std::uint64_t ticket = 0;
  Caller caller;
  std::string call;
};

struct RelayedReply {
  std::uint64_t ticket = 0;
  std::string reply;
};

struct EndReport {
  RunEnded end;
  Instant sent;              // By the same clock as `end.at`.
  bool clearing_up = false;  // Only the script has ended. Another report follows, and only that one is acknowledged.
};

// Answered with ClientGone when that process has ended.
struct WatchClient {
  RunId run;
  ClientProcess process;
};

struct ClientGone {
  RunId run;
};

struct LocateNode {
  std::string node;
};

// The address is empty if the node is not connected.
struct NodeLocated {
  std::string node;
  std::string address;
  std::string fingerprint;
};

struct Measure {
  std::uint64_t number = 0;
  RunId job;
};

struct Measured {
  std::uint64_t number = 0;
  Measurements measurements;
};

struct Ping {
  Instant sent;
};

// The position of an alternative is its number on the wire: only append. After an Error the controller hangs up.
using ToController = std::variant<Enrol, Hello, RelayedCall, EndReport, Ping, NodeHealth, ClientGone, LocateNode,
                                  Measured, ConfigHeld, RebootFailed, Examined, AskStanding, Leave>;
using ToAgent = std::variant<Error, Enrolled, Welcome, RelayedReply, RunOrder, Ping, WatchClient, NodeLocated, Measure,
                             HoldConfig, Renewed, RebootNow, Examine, Standing, Left>;

}  // namespace slipway::wire
