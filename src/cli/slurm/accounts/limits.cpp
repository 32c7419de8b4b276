#include "cli/slurm/accounts/limits.hpp"

#include <fmt/core.h>

#include <array>
#include <chrono>
#include <cmath>

#include "base/overloaded.hpp"
#include "cli/slurm/display/tres.hpp"

namespace slipway::cli::slurm::accounts {
namespace {

using enum Counted;
using enum LimitKind;

// A name that is cut short stands for the first row that it begins.
constexpr auto kLimits = std::to_array<Limit>({
    {"GrpJobs", 7, group, running_jobs},
    {"GrpSubmit GrpSubmitJobs", 9, group, submitted_jobs},
    {"GrpTRES", 13, group, tres},
    {"GrpTRESMins", 13, group, tres_minutes},
    {"GrpTRESRunMins", 13, group, running_tres_minutes},
    {"GrpWall", 11, group, wall},
    {"GrpCPUs", 8, group, tres, kCpuTres},
    {"GrpCPUMins", 11, group, tres_minutes, kCpuTres},
    {"GrpCPURunMins", 13, group, running_tres_minutes, kCpuTres},
    {"GrpMem GrpMemory", 7, group, tres, kMemoryTres},
    {"GrpNodes", 8, group, tres, kNodeTres},
    {"MaxJobs", 7, user, running_jobs},
    {"MaxSubmit MaxSubmitJobs", 9, user, submitted_jobs},
    {"MaxTRES MaxTRESPerJob", 13, job, tres},
    {"MaxTRESPerNode", 14, job, tres_per_node},
    {"MaxTRESMins MaxTRESMinsPerJob", 13, job, tres_minutes},
    {"MaxWall MaxWallDurationPerJob", 11, job, wall},
    {"MaxCPUs MaxCPUsPerJob", 8, job, tres, kCpuTres},
    {"MaxCPUMins MaxCPUMinsPerJob", 11, job, tres_minutes, kCpuTres},
    {"MaxNodes MaxNodesPerJob", 8, job, tres, kNodeTres},
    {"MinTRES MinTRESPerJob", 13, job, min_tres},
    {"MinCPUs MinCPUsPerJob", 8, job, min_tres, kCpuTres},
    {"MaxJobsPU MaxJobsPerUser", 9, user, running_jobs},
    {"MaxSubmitPU MaxSubmitJobsPU MaxSubmitJobsPerUser", 11, user, submitted_jobs},
    {"MaxTRESPU MaxTRESPerUser", 13, user, tres},
    {"MaxTRESRunMinsPU MaxTRESRunMinsPerUser", 15, user, running_tres_minutes},
    {"MaxCPURunMinsPU MaxCPURunMinsPerUser", 15, user, running_tres_minutes, kCpuTres},
    {"MaxCPUsPU MaxCPUsPerUser", 9, user, tres, kCpuTres},
    {"MaxNodesPU MaxNodesPerUser", 10, user, tres, kNodeTres},
    {"MaxJobsPA MaxJobsPerAccount MaxJobsPerAcct", 9, account, running_jobs},
    {"MaxSubmitPA MaxSubmitJobsPA MaxSubmitJobsPerAccount MaxSubmitJobsPerAcct", 11, account, submitted_jobs},
    {"MaxTRESPA MaxTRESPerAccount MaxTRESPerAcct", 13, account, tres},
    {"MaxTRESRunMinsPA MaxTRESRunMinsPerAccount MaxTRESRunMinsPerAcct", 15, account, running_tres_minutes},
});

// Calls `use` with the member of the record that holds the limit.
auto visit_limit(auto& record, const Limit& limit, const auto& use) {
  auto* together = limit.counted == user ? &record.each_user : &record.group;
  if constexpr (requires { record.each_account; }) {
    if (limit.counted == account) together = &record.each_account;
  }
  const bool alone = limit.counted == job;
  switch (limit.kind) {
    case running_jobs:
      return use(together->running_jobs);
    case submitted_jobs:
      return use(together->submitted_jobs);
    case wall:
      return use(alone ? record.each_job.wall : together->wall);
    case tres:
      return use(alone ? record.each_job.tres : together->tres);
    case tres_per_node:
      return use(record.each_job.tres_per_node);
    case min_tres:
      return use(record.each_job.min_tres);
    case tres_minutes:
      return use(alone ? record.each_job.tres_minutes : together->tres_minutes);
    case running_tres_minutes:
      break;
  }
  return use(together->running_tres_minutes);
}

std::string count_text(std::optional<std::uint64_t> count) {
  return count ? std::to_string(*count) : "";
}

std::string list_text(const TresList& list, TimeStyle style) {
  Names entries;
  for (const auto& [name, count] : list) {
    const std::string size = name == kMemoryTres ? memory_text({count}) : "";
    // Slurm cannot load the halves that it shows, as in "1.50G".
    const bool plain = size.empty() || (style == TimeStyle::minutes && size.contains('.'));
    entries.push_back(fmt::format("{}={}", name, plain ? std::to_string(count) : size));
  }
  std::ranges::sort(entries, {}, [](const std::string& entry) { return entry.substr(0, entry.find('=')); });
  return join(entries, ",");
}

std::string text_in(const auto& record, const Limit& limit, TimeStyle style) {
  const auto of_count = [](const std::optional<std::uint32_t>& count) { return count_text(count); };
  const auto of_time = [&](const std::optional<Seconds>& time) {
    if (!time) return std::string();
    return style == TimeStyle::clock ? format_duration(*time) : count_text(*time / std::chrono::minutes{1});
  };
  const auto of_list = [&](const TresList& list) {
    return limit.tres.empty() ? list_text(list, style) : count_text(find_tres(list, limit.tres));
  };
  return visit_limit(record, limit, Overloaded{of_count, of_time, of_list});
}

// K, M, G, T and P are powers of 1024, and memory is counted in M.
std::optional<std::uint64_t> parse_amount(std::string_view name, std::string_view text) {
  if (const auto plain = parse_number<std::int64_t>(text)) {
    return *plain < 0 ? std::nullopt : std::optional<std::uint64_t>(*plain);
  }
  std::string amount = to_upper(text);
  if (amount.ends_with('B')) amount.pop_back();
  if (amount.empty()) return std::nullopt;
  const std::size_t power = std::string_view("KMGTP").find(amount.back());
  amount.pop_back();
  const auto number = parse_number<double>(amount);
  if (!number || power == std::string_view::npos) return std::nullopt;
  const int shift = 10 * (static_cast<int>(power) + (name == kMemoryTres ? -1 : 1));
  const double count = std::ceil(std::ldexp(*number, shift));
  return count >= 0 && count < 0x1p63 ? std::optional(static_cast<std::uint64_t>(count)) : std::nullopt;
}

Result<> set_tres(TresList& list, const std::string& name, std::string_view amount, const Word& word) {
  if (amount == "-1") {
    std::erase_if(list, [&](const TresCount& entry) { return entry.name == name; });
    return {};
  }
  const auto count = parse_amount(name, amount);
  if (!count) return unknown_option(word, fmt::format("sacctmgr: error: Invalid value for {} ({})", name, amount));
  tres_entry(list, name) = *count;
  return {};
}

// The resources that are not named keep their limits.
Result<> set_list(TresList& list, const Word& word, const Names& known) {
  if (word.clears()) {
    list.clear();
    return {};
  }
  if (word.value->empty()) return unknown_option(word, "", "write RESOURCE=AMOUNT, or -1 for no limit");
  for (const std::string& entry : split_list(*word.value)) {
    const control::Assignment assignment(trim(entry));
    const auto name =
        std::ranges::find_if(known, [&](auto& each) { return equals_ignoring_case(each, assignment.key); });
    if (name == known.end() && assignment.value != "-1") {
      return unknown_option(
          word, fmt::format("sacctmgr: error: slurmdb_format_tres_str: no TRES known by type {}", assignment.key),
          "this cluster counts " + join(known, ", "));
    }
    TRY(set_tres(list, name == known.end() ? std::string(assignment.key) : *name, assignment.value.value_or(""), word));
  }
  return {};
}

Result<> set_in(auto& record, const Limit& limit, const Word& word, const Names& known) {
  const std::string_view heading = split(limit.spellings, ' ').front();
  const auto of_count = [&](std::optional<std::uint32_t>& count) { return set_count(count, word, heading); };
  const auto of_time = [&](std::optional<Seconds>& time) -> Result<> {
    const auto read = parse_duration(*word.value);
    if (!read) return unknown_option(word, fmt::format(" Bad {} time format: {}", heading, word.text));
    time = std::chrono::ceil<std::chrono::minutes>(*read);
    if (*time >= kUnlimited) time.reset();
    return {};
  };
  const auto of_list = [&](TresList& list) {
    return limit.tres.empty() ? set_list(list, word, known)
                              : set_tres(list, std::string(limit.tres), *word.value, word);
  };
  return visit_limit(record, limit, Overloaded{of_count, of_time, of_list});
}

}  // namespace

const Limit* find_limit(std::string_view name) {
  return name.size() < 4 ? nullptr : find_spelled(kLimits, name);
}

bool suits_association(const Limit& limit) {
  if (limit.counted == user) return limit.kind == running_jobs || limit.kind == submitted_jobs;
  return limit.counted != account && limit.kind != min_tres;
}

std::string limit_text(const Association& association, const Limit& limit, TimeStyle style) {
  return suits_association(limit) ? text_in(association, limit, style) : "";
}

std::string limit_text(const Qos& qos, const Limit& limit, TimeStyle style) {
  return text_in(qos, limit, style);
}

Result<> set_limit(Association& association, const Limit& limit, const Word& word, const Names& known) {
  if (!suits_association(limit)) return unknown_option(word, "", "only a QOS has this limit");
  return set_in(association, limit, word, known);
}

Result<> set_limit(Qos& qos, const Limit& limit, const Word& word, const Names& known) {
  return set_in(qos, limit, word, known);
}

Result<> set_count(std::optional<std::uint32_t>& count, const Word& word, std::string_view name) {
  count = parse_number<std::uint32_t>(*word.value);
  if (count || word.clears()) return {};
  return unknown_option(word, fmt::format("sacctmgr: error: Invalid value for {} ({})", name, *word.value));
}

}  // namespace slipway::cli::slurm::accounts
