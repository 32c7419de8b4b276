#include "model/limits.hpp"

#include <fmt/core.h>

namespace slipway {
namespace {

std::string_view tres_word(const LimitHit& hit) {
  if (hit.tres == kCpuTres) return "Cpu";
  if (hit.tres == kMemoryTres) return "Mem";
  if (hit.tres == kNodeTres) return "Node";
  if (hit.tres == kBillingTres) return "Billing";
  return hit.tres.starts_with(kLicensePrefix) ? "License" : "GRES";
}

// The oldest limits have names that end in "Limit", and some spell their resource in their own way.
std::string group_name(const LimitHit& hit) {
  const std::string_view word = tres_word(hit);
  const bool is_old = hit.tres == kCpuTres || hit.tres == kNodeTres;
  std::string_view spelled = hit.tres == kMemoryTres && hit.scope == LimitScope::qos_group ? "Memory" : word;
  if (hit.tres == kCpuTres) spelled = "CPU";
  switch (hit.kind) {
    case LimitKind::running_jobs:
      return "GrpJobsLimit";
    case LimitKind::submitted_jobs:
      return "GrpSubmitJobsLimit";
    case LimitKind::wall:
      return "GrpWallLimit";
    case LimitKind::tres_minutes:
      return fmt::format("Grp{}Minutes{}", spelled, hit.tres == kCpuTres ? "Limit" : "");
    case LimitKind::running_tres_minutes:
      return fmt::format("Grp{}RunMinutes{}", spelled, hit.tres == kCpuTres ? "Limit" : "");
    default:
      return fmt::format("Grp{}{}", word, is_old || hit.tres == kMemoryTres ? "Limit" : "");
  }
}

std::string own_name(const LimitHit& hit, std::string_view per) {
  const bool is_qos = hit.scope >= LimitScope::qos_job;
  const bool is_recent = hit.scope == LimitScope::qos_account;
  const bool is_old = !is_recent && (hit.tres == kCpuTres || hit.tres == kNodeTres);
  const std::string_view word = hit.tres == kMemoryTres && is_qos ? "Memory" : tres_word(hit);
  switch (hit.kind) {
    case LimitKind::running_jobs:
      return fmt::format("MaxJobs{}{}", per, is_recent ? "" : "Limit");
    case LimitKind::submitted_jobs:
      return is_recent ? fmt::format("MaxSubmitJobs{}", per) : fmt::format("MaxSubmitJob{}Limit", per);
    case LimitKind::wall:
      return "MaxWallDurationPerJobLimit";
    case LimitKind::tres_per_node:
      return fmt::format("Max{}PerNode", word);
    case LimitKind::min_tres:
      return fmt::format("Min{}{}", word, hit.tres == kCpuTres ? "NotSatisfied" : "");
    case LimitKind::tres_minutes:
      return fmt::format("Max{}MinutesPerJob{}", word, hit.tres == kCpuTres ? "Limit" : "");
    default:
      return fmt::format("Max{}{}{}", word, per, is_old ? "Limit" : "");
  }
}

std::string amount_text(const LimitHit& hit, std::uint64_t count) {
  if (hit.kind == LimitKind::wall) return format_duration(Seconds{count});
  const bool is_memory = hit.tres == kMemoryTres;
  const bool is_over_time = hit.kind == LimitKind::tres_minutes || hit.kind == LimitKind::running_tres_minutes;
  return is_memory && !is_over_time ? format_size(Mebibytes{count}) : fmt::format("{}", count);
}

std::string what_is_counted(const LimitHit& hit) {
  switch (hit.kind) {
    case LimitKind::running_jobs:
      return "running jobs";
    case LimitKind::submitted_jobs:
      return "waiting or running jobs";
    case LimitKind::wall:
      return "run time";
    case LimitKind::tres_per_node:
      return hit.tres + " on a node";
    case LimitKind::tres_minutes:
      return hit.tres + " minutes";
    case LimitKind::running_tres_minutes:
      return hit.tres + " minutes left to running jobs";
    default:
      return hit.tres;
  }
}

std::string_view whom(LimitScope scope) {
  switch (scope) {
    case LimitScope::association_job:
    case LimitScope::qos_job:
      return "for each job";
    case LimitScope::association_user:
    case LimitScope::qos_user:
      return "for each user";
    case LimitScope::qos_account:
      return "for each account";
    default:
      return "in all";
  }
}

}  // namespace

std::string limit_name(const LimitHit& hit) {
  switch (hit.scope) {
    case LimitScope::association_job:
      return "Assoc" + own_name(hit, "PerJob");
    case LimitScope::association_user:
      return "Assoc" + own_name(hit, "");
    case LimitScope::association_group:
      return "Assoc" + group_name(hit);
    case LimitScope::qos_job:
      return "QOS" + own_name(hit, "PerJob");
    case LimitScope::qos_user:
      return "QOS" + own_name(hit, "PerUser");
    case LimitScope::qos_account:
      return own_name(hit, "PerAccount");
    case LimitScope::qos_group:
      break;
  }
  return "QOS" + group_name(hit);
}

std::string describe_limit(const LimitHit& hit) {
  std::string holder = fmt::format("the {} '{}'", hit.scope >= LimitScope::qos_job ? "QOS" : "account", hit.holder);
  if (!hit.user.empty()) holder = fmt::format("{}'s association with {}", hit.user, holder);
  const bool is_for_job = hit.scope == LimitScope::association_job || hit.scope == LimitScope::qos_job;
  const std::string used = is_for_job ? "" : fmt::format("the use so far is {}, and ", amount_text(hit, hit.used));
  return fmt::format("{} sets a {} of {} on {} {}: {}this job needs {}", holder,
                     hit.kind == LimitKind::min_tres ? "minimum" : "limit", amount_text(hit, hit.limit),
                     what_is_counted(hit), whom(hit.scope), used, amount_text(hit, hit.wanted));
}

}  // namespace slipway
