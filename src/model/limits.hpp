// What an association or a QOS may use. Whatever is not set is unlimited.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "base/time.hpp"
#include "model/tres.hpp"

namespace slipway {

// For each job alone.
struct JobLimits {
  std::optional<Seconds> wall;
  TresList tres;
  TresList tres_per_node;
  TresList tres_minutes;
  TresList min_tres;

  bool operator==(const JobLimits&) const = default;
};

// For some jobs together.
struct GroupLimits {
  std::optional<std::uint32_t> running_jobs;
  std::optional<std::uint32_t> submitted_jobs;  // Waiting or running. Each task of an array counts.
  std::optional<Seconds> wall;                  // This and `tres_minutes` count past use, which decays.
  TresList tres;
  TresList tres_minutes;
  TresList running_tres_minutes;  // What running jobs have yet to use of their time limits.

  bool operator==(const GroupLimits&) const = default;
};

enum class LimitScope : std::uint8_t {
  association_job,
  association_user,
  association_group,
  qos_job,
  qos_user,
  qos_account,
  qos_group,
};

enum class LimitKind : std::uint8_t {
  running_jobs,
  submitted_jobs,
  wall,  // In seconds.
  tres,
  tres_per_node,
  min_tres,
  tres_minutes,
  running_tres_minutes,
};

// A limit that a job would pass.
struct LimitHit {
  LimitScope scope = LimitScope::association_job;
  LimitKind kind = LimitKind::running_jobs;
  std::string tres;    // Empty unless the kind counts one.
  std::string holder;  // The QOS, or the association's account.
  std::string user;    // Whose association it is. Empty for an account's own, and for a QOS.
  std::uint64_t limit = 0;
  std::uint64_t used = 0;
  std::uint64_t wanted = 0;

  bool operator==(const LimitHit&) const = default;
};

// As a job's reason: "QOSMaxJobsPerUserLimit", "AssocGrpGRES".
std::string limit_name(const LimitHit& hit);

// In plain words, with the use so far.
std::string describe_limit(const LimitHit& hit);

}  // namespace slipway
