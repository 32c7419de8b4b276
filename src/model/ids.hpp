#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace slipway {

enum class JobId : std::uint64_t {};    // Counts from 1 and is never reused.
enum class Attempt : std::uint32_t {};  // Counts from 0 and rises with each requeue.
enum class StepId : std::uint32_t {};   // Counts from 0 within a job.
enum class Uid : std::uint32_t { root = 0 };
enum class Gid : std::uint32_t {};

// These let fmt print an id as its number.
constexpr auto format_as(JobId id) {
  return std::to_underlying(id);
}
constexpr auto format_as(Attempt attempt) {
  return std::to_underlying(attempt);
}
constexpr auto format_as(StepId step) {
  return std::to_underlying(step);
}
constexpr auto format_as(Uid uid) {
  return std::to_underlying(uid);
}
constexpr auto format_as(Gid gid) {
  return std::to_underlying(gid);
}

// A visit to a job runs like a step, but takes nothing and is not recorded. Its number is from here up.
constexpr StepId kFirstVisit{1U << 31};

// One attempt of one job, or one step of that attempt. Every message about a run carries it.
struct RunId {
  JobId job{};
  Attempt attempt{};
  std::optional<StepId> step;

  RunId whole() const { return {job, attempt}; }
  bool is_visit() const { return step >= kFirstVisit; }
  auto operator<=>(const RunId&) const = default;
};

// 128 bits that name something: a request (random), or a stored script or environment (its hash).
struct Key {
  std::uint64_t high = 0;
  std::uint64_t low = 0;

  auto operator<=>(const Key&) const = default;

  std::string hex() const;
};

// A command's process, which its host's agent can watch.
struct ClientProcess {
  std::string agent;  // The fingerprint of that agent's certificate.
  std::int32_t pid = 0;
  std::int64_t seen_at_uptime = 0;  // In microseconds. A process that started later has only inherited the number.
};

// A user, as the kernel and the user database of the host that they called from describe them.
struct Identity {
  Uid uid{};
  Gid gid{};
  std::string name;
  std::string group_name;
  std::vector<Gid> groups;
};

}  // namespace slipway
