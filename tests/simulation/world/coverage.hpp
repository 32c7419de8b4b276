#pragma once

// The faults and paths that a set of seeds must reach to have shown anything.

#include <algorithm>
#include <array>
#include <cstdint>
#include <string_view>

namespace slipway::simulation {

inline constexpr auto kPathNames = std::to_array<std::string_view>({
    "crash before a commit",
    "crash after a commit",
    "crash amid a commit's messages",
    "controller killed",
    "failover",
    "commit fenced off",
    "stale leader refused",
    "controller's clock set forward",
    "controller's clock set back",
    "node's clock set",
    "message lost",
    "message repeated",
    "message overtaken",
    "connection broken",
    "partition",
    "agent killed",
    "agent crashed amid its actions",
    "running job adopted",
    "shepherd killed",
    "power cut",
    "record lost in a power cut",
    "reboot by order",
    "prolog failed",
    "launch failed",
    "health check failed",
    "pass paused",
    "bulk change",
    "retry answered from a receipt",
    "command given up",
    "launch repeated",
    "end reported again",
    "client gone",
    "job recalled from the history",
    "configuration changed",
    "node added",
    "node resized",
    "node removed with jobs",
    "transient node forgotten",
    "node drained",
    "node timed out",
    "array task started",
    "job on several nodes",
    "job with GPUs",
    "job in a reservation",
    "job backfilled",
    "job held",
    "job waited for another",
    "job suspended",
    "job preempted",
    "job requeued",
    "job cancelled",
    "job timed out",
    "job in the error state",
    "job paid in points",
    "budget raised",
    "step waited",
    "step ran",
});

// A name that is not in the list does not compile.
struct Path {
  consteval Path(const char* name)
      : index(std::ranges::find(kPathNames, name) - kPathNames.begin()), text(kPathNames.at(index)) {}

  std::size_t index;
  std::string_view text;
};

using Coverage = std::array<std::uint64_t, kPathNames.size()>;

}  // namespace slipway::simulation
