// The cluster's keys for priority, backfill, preemption and accounting.
#pragma once

#include <array>
#include <optional>
#include <span>
#include <string_view>

#include "config/cluster.hpp"
#include "config/vocabulary.hpp"

namespace slipway::config {

inline constexpr auto kPriorityPolicies = std::to_array<Word<PriorityPolicy>>({
    {"adaptive", PriorityPolicy::adaptive},
    {"basic", PriorityPolicy::basic},
    {"multifactor", PriorityPolicy::multifactor},
});

inline constexpr auto kUsageResets = std::to_array<Word<UsageReset>>({
    {"NONE", UsageReset::never},
    {"DAILY", UsageReset::daily},
    {"WEEKLY", UsageReset::weekly},
    {"MONTHLY", UsageReset::monthly},
    {"QUARTERLY", UsageReset::quarterly},
    {"YEARLY", UsageReset::yearly},
});

inline constexpr auto kPreemptors = std::to_array<Word<PreemptBy>>({
    {"none", PreemptBy::none},
    {"partition_prio", PreemptBy::partition},
    {"qos", PreemptBy::qos},
});

std::span<const Rule<ClusterDraft>> scheduling_rules();

// One word of SchedulerParameters or DependencyParameters: kill_invalid_depend has been at home in both.
Result<Support> set_scheduler_parameter(ClusterDraft& draft, std::string_view text);

// Leaves nothing in `mode` for CLUSTER, which stands for the cluster's own.
Result<Support> set_preempt_mode(std::optional<PreemptMode>& mode, std::string_view text);

}  // namespace slipway::config
