// The settings that decide which job runs next, and what is charged for it.
#pragma once

#include <cstdint>
#include <optional>

#include "base/time.hpp"
#include "model/tres.hpp"

namespace slipway {

enum class PriorityPolicy : std::uint8_t { adaptive, basic, multifactor };

// Past use is forgotten at the start of each such period, in UTC.
enum class UsageReset : std::uint8_t { never, daily, weekly, monthly, quarterly, yearly };

struct PriorityWeights {
  std::uint32_t age = 0;
  std::uint32_t association = 0;
  std::uint32_t fair_share = 0;
  std::uint32_t job_size = 0;
  std::uint32_t partition = 0;
  std::uint32_t qos = 0;
  TresAmounts tres;
};

struct PrioritySettings {
  PriorityPolicy policy = PriorityPolicy::adaptive;
  PriorityWeights weights;
  Seconds max_age = std::chrono::days{7};
  Seconds half_life = std::chrono::days{7};  // Zero for no decay.
  Seconds calculation_period = std::chrono::minutes{5};
  UsageReset usage_reset = UsageReset::never;
  bool favor_small = false;
  bool size_relative_to_time = false;
  bool accrue_always = false;  // Age counts from submission, and not from when the job became eligible.
  bool bill_by_largest = false;
  bool fair_tree = true;  // Otherwise the classic formula, which `dampening` softens.
  std::uint32_t dampening = 1;
  bool normalize_association = true;  // Each of these factors is divided by the largest that there is.
  bool normalize_partition = true;
  bool normalize_qos = true;
  bool normalize_tres = true;
};

struct BackfillSettings {
  bool enabled = true;                        // Otherwise a job that must wait keeps later ones off its nodes.
  std::uint32_t max_tested = 500;             // How many jobs that must wait a pass goes by.
  std::optional<std::uint32_t> max_planned;   // How many of those get a planned start. Without it, the policy decides.
  std::optional<std::uint32_t> max_per_user;  // Of the planned starts, as is the next.
  std::optional<std::uint32_t> max_per_partition;
};

enum class PreemptBy : std::uint8_t { none, partition, qos };
enum class PreemptMode : std::uint8_t { off, cancel, requeue, suspend };

struct PreemptSettings {
  PreemptBy by = PreemptBy::none;
  PreemptMode mode = PreemptMode::off;
  Seconds exempt_time{0};         // A job that has run for less is not cancelled or requeued.
  bool send_user_signal = false;  // The grace time begins with the job's own --signal, and not with SIGTERM.
  bool youngest_first = false;    // Otherwise the least important, and then the smallest.
};

// AccountingStorageEnforce.
struct Enforcement {
  bool associations = false;
  bool limits = false;
  bool qos = false;
  bool safe = false;  // A job starts only if the TRES-minutes left cover its time limit, and is then never cut short.
};

// PrivateData: what only its owner, coordinators, operators and admins see.
struct Privacy {
  bool jobs = false;
  bool usage = false;
  bool accounts = false;
  bool users = false;
  bool reservations = false;
};

}  // namespace slipway
