#include <fmt/core.h>

#include <array>

#include "base/host_list.hpp"
#include "cli/common/instants.hpp"
#include "cli/slurm/control/keywords.hpp"
#include "cli/slurm/control/updates.hpp"
#include "cli/slurm/syntax/counts.hpp"
#include "cli/slurm/syntax/dependencies.hpp"
#include "cli/slurm/syntax/mail_types.hpp"
#include "os/files.hpp"
#include "os/host.hpp"
#include "os/users.hpp"

namespace slipway::cli::slurm::control {
namespace {

constexpr std::int64_t kLargestNice = 2'147'483'645;
constexpr std::string_view kDefaultNice = "100";

// With no problem, it gets the usual one, which names the key and the value.
Failure invalid_job_update(std::string problem = {}, std::string remedy = {}) {
  return fail(Errc::invalid_input, std::move(problem), std::move(remedy));
}

// `Parse` gives an optional or a Result.
template <auto Member, auto Parse>
Result<> assign(JobChange& change, std::string_view text) {
  auto value = Parse(text);
  if constexpr (requires { value.error(); }) {
    TRY(value);
  }
  if (!value) return invalid_job_update();
  (change.*Member).emplace(*std::move(value));
  return {};
}

Result<std::vector<std::string>> as_partitions(std::string_view text) {
  if (text.empty()) return fail(Errc::unknown_partition, "no partition is named");
  return split_list(text);
}

Result<std::vector<std::string>> as_nodes(std::string_view text) {
  auto nodes = expand_hosts(text);
  if (!nodes && nodes.error().code != Errc::too_large) nodes.error().code = Errc::unknown_node;
  return nodes;
}

std::optional<bool> as_bit(std::string_view text) {
  if (text == "0" || text == "1") return text == "1";
  return std::nullopt;
}

std::optional<bool> as_switch(std::string_view text) {
  if (Keyword{"YES", 1}.matches(text)) return true;
  if (Keyword{"NO", 1}.matches(text)) return false;
  return as_bit(text);
}

std::optional<Sharing> as_sharing(std::string_view text) {
  const auto shares = as_switch(text);
  if (!shares) return std::nullopt;
  return *shares ? Sharing::shared : Sharing::exclusive;
}

Result<Instant> as_instant(std::string_view text) {
  return parse_instant(text, os::now(), Tense::future);
}

Result<std::string> as_directory(std::string_view text) {
  const auto here = os::current_directory();
  TRY(here);
  return os::absolute_path(text, *here);
}

Result<Seconds> as_min_time(std::string_view text) {
  const auto time = parse_duration(text);
  if (!time) return invalid_job_update("scontrol: error: Invalid TimeMin value");
  return std::chrono::ceil<std::chrono::minutes>(*time);
}

Result<std::int32_t> as_nice(std::string_view text) {
  const auto nice = parse_number<std::int64_t>(text.empty() ? "0" : text.substr(text.starts_with('+') ? 1 : 0));
  if (!nice) return invalid_job_update();
  if (*nice >= -kLargestNice && *nice <= kLargestNice) return *nice;
  return invalid_job_update(
      fmt::format("scontrol: error: Nice value out of range (+/- {}). Value ignored", kLargestNice));
}

template <MemoryScope Scope>
std::optional<MemoryRequest> as_memory(std::string_view text) {
  const auto amount = parse_size(text);
  if (!amount) return std::nullopt;
  return MemoryRequest{Scope, *amount};
}

template <GresScope Scope>
Result<std::vector<GresRequest>> as_gres(std::string_view text) {
  auto requests = parse_gres_requests(text);
  TRY(requests);
  if (requests->empty() && Scope != GresScope::node) return invalid_job_update();
  for (GresRequest& request : *requests) {
    request.scope = Scope;
  }
  return requests;
}

Result<std::vector<MailEvent>> as_mail_events(std::string_view text) {
  const auto mail = parse_mail_types(text);
  if (!mail) return invalid_job_update(fmt::format("Invalid MailType: {}", text));
  if (mail->each_task) return unsupported_parameter("MailType=ARRAY_TASKS", "it can only be given to sbatch");
  return mail->events;
}

Result<Uid> as_user(std::string_view text) {
  if (const auto uid = os::parse_user(std::string(text))) return *uid;
  return invalid_job_update(fmt::format("Invalid UserID: {}\nRequest aborted", text));
}

// A sign makes it a change to the present limit.
Result<> set_time_limit(JobChange& change, std::string_view text) {
  const bool relative = text.starts_with('+') || text.starts_with('-');
  const auto time = relative ? parse_duration(text.substr(1)) : parse_time_limit(text);
  if (!time || (relative && time == kUnlimited)) {
    return invalid_job_update("scontrol: error: Invalid TimeLimit value",
                              "write MINUTES, HH:MM:SS, DAYS-HH or UNLIMITED");
  }
  if (relative) {
    change.time_limit_change = std::chrono::ceil<std::chrono::minutes>(*time) * (text.front() == '-' ? -1 : 1);
  } else {
    change.time_limit = time;
  }
  return {};
}

Result<> set_node_count(JobChange& change, std::string_view text) {
  const auto count = parse_node_count(text);
  if (!count) return invalid_job_update();
  if (count->least == 0) return fail(Errc::invalid_node_count, "a job needs at least one node");
  change.min_nodes = count->least;
  change.max_nodes = count->most;
  return {};
}

struct JobKey {
  Keyword keyword;
  Result<> (*set)(JobChange& change, std::string_view value) = nullptr;
};

constexpr auto kJobKeys = std::to_array<JobKey>({
    {{"JobId", 3}, set_text<&JobChange::jobs>},
    {{"Account", 1}, set_text<&JobUpdate::account>},
    {{"AdminComment", 2}, set_text<&JobUpdate::admin_comment>},
    {{"ArrayTaskThrottle", 2}, assign<&JobUpdate::array_throttle, parse_count>},
    {{"Comment", 3}, set_text<&JobUpdate::comment>},
    {{"Contiguous", 3}, assign<&JobUpdate::contiguous, as_switch>},
    {{"CPUsPerTask", 9}, assign<&JobUpdate::cpus_per_task, parse_count>},
    {{"Dependency", 1}, assign<&JobUpdate::dependencies, parse_dependencies>},
    {{"Deadline", 3}, assign<&JobUpdate::deadline, as_instant>},
    {{"EligibleTime", 2}, assign<&JobUpdate::begin, as_instant>},
    {{"EndTime", 2}, assign<&JobUpdate::end_time, as_instant>},
    {{"ExcNodeList", 3}, assign<&JobUpdate::excluded_nodes, as_nodes>},
    {{"Features", 1}, set_text<&JobUpdate::constraint>},
    {{"Gres", 2}, assign<&JobUpdate::gres, as_gres<GresScope::node>>},
    {{"JobName", 4}, set_text<&JobUpdate::name>},
    {{"Licenses", 1}, set_text<&JobUpdate::licenses>},
    {{"MailType", 5}, assign<&JobUpdate::mail_events, as_mail_events>},
    {{"MailUser", 5}, set_text<&JobUpdate::mail_recipient>},
    {{"MinCPUsNode", 4}, assign<&JobUpdate::min_cpus_per_node, parse_count>},
    {{"MinMemoryCPU", 10}, assign<&JobUpdate::memory, as_memory<MemoryScope::cpu>>},
    {{"MinMemoryNode", 10}, assign<&JobUpdate::memory, as_memory<MemoryScope::node>>},
    {{"MinTmpDiskNode", 5}, assign<&JobUpdate::tmp_disk, parse_size>},
    {{"Name", 2}, set_text<&JobUpdate::name>},
    {{"Nice", 2}, assign<&JobUpdate::nice, as_nice>},
    {{"NodeList", 8}, assign<&JobUpdate::required_nodes, as_nodes>},
    {{"NumNodes", 8}, set_node_count},
    {{"NumTasks", 8}, assign<&JobUpdate::tasks, parse_count>},
    {{"OverSubscribe", 2}, assign<&JobUpdate::sharing, as_sharing>},
    {{"Partition", 2}, assign<&JobUpdate::partitions, as_partitions>},
    {{"Priority", 2}, assign<&JobUpdate::priority, parse_number<std::uint32_t>>},
    {{"QOS", 2}, set_text<&JobUpdate::qos>},
    {{"ReqNodeList", 8}, assign<&JobUpdate::required_nodes, as_nodes>},
    {{"ReqNodes", 8}, set_node_count},
    {{"ReqProcs", 8}, assign<&JobUpdate::tasks, parse_count>},
    {{"Requeue", 4}, assign<&JobUpdate::requeue, as_bit>},
    {{"ReservationName", 3}, set_text<&JobUpdate::reservation>},
    {{"Shared", 2}, assign<&JobUpdate::sharing, as_sharing>},
    {{"StartTime", 2}, assign<&JobUpdate::begin, as_instant>},
    {{"StdErr", 4}, set_text<&JobUpdate::error>},
    {{"StdIn", 4}, set_text<&JobUpdate::input>},
    {{"StdOut", 4}, set_text<&JobUpdate::output>},
    {{"TasksPerNode", 2}, assign<&JobUpdate::tasks_per_node, parse_count>},
    {{"TimeLimit", 5}, set_time_limit},
    {{"TimeMin", 5}, assign<&JobUpdate::min_time, as_min_time>},
    {{"TresPerNode", 8}, assign<&JobUpdate::gres, as_gres<GresScope::node>>},
    {{"TresPerJob", 8}, assign<&JobUpdate::gres, as_gres<GresScope::job>>},
    {{"TresPerSocket", 8}, assign<&JobUpdate::gres, as_gres<GresScope::socket>>},
    {{"TresPerTask", 8}, assign<&JobUpdate::gres, as_gres<GresScope::task>>},
    {{"UserId", 3}, assign<&JobChange::owner, as_user>},
    {{"WCKey", 1}, set_text<&JobUpdate::wckey>},
    {{"WorkDir", 2}, assign<&JobUpdate::directory, as_directory>},
});

Result<> apply_entry(JobChange& change, const KeyValue& entry) {
  const JobKey* const key = find_keyword(kJobKeys, entry.key);
  if (!key) return unsupported_parameter(fmt::format("{}={}", entry.key, entry.value));

  auto result = key->set(change, entry.value);
  if (result) return {};
  if (result.error().code != Errc::invalid_input) {
    change.fault = result.error();
    return {};
  }
  if (!result.error().problem.empty()) return result;
  return invalid_job_update(fmt::format("scontrol: error: Invalid {} value: {}", key->keyword.name, entry.value));
}

// Takes "Key=value" or "Key value" from the front. "TimeLimit+=5" becomes "TimeLimit=+5".
Result<KeyValue> take_entry(Arguments& words) {
  const Assignment given(words.front());
  words = words.subspan(1);
  KeyValue entry{std::string(given.key), std::string(given.value.value_or(""))};
  if (equals_ignoring_case(entry.key, "TimeLimit+") || equals_ignoring_case(entry.key, "TimeLimit-")) {
    entry.value.insert(0, 1, entry.key.back());
    entry.key.pop_back();
  }
  if (given.value) return entry;

  if (Keyword{"Nice", 2}.matches(entry.key)) {
    entry.value = kDefaultNice;
  } else if (!words.empty()) {
    entry.value = words.front();
    words = words.subspan(1);
  } else {
    return invalid_job_update(fmt::format("Invalid input: {}\nRequest aborted", entry.key), "write Key=value");
  }
  return entry;
}

}  // namespace

Result<JobChange> parse_job_update(Arguments words) {
  JobChange change;
  int entries = 0;
  for (; !words.empty(); ++entries) {
    const auto entry = take_entry(words);
    TRY(entry);
    TRY(apply_entry(change, *entry));
  }
  if (change.jobs && change.owner) return unsupported_parameter("UserId", "it only narrows a choice by JobName");
  if (entries <= (change.owner ? 2 : 1)) return invalid_job_update("No changes specified");
  return change;
}

}  // namespace slipway::cli::slurm::control
