#include "config/cluster.hpp"

#include <fmt/core.h>

#include <array>
#include <map>
#include <utility>

#include "base/index_set.hpp"
#include "config/containers.hpp"
#include "config/run_policy.hpp"
#include "config/scheduling.hpp"
#include "config/unread_keys.hpp"
#include "config/upkeep.hpp"

namespace slipway::config {
namespace {

Result<std::string> as_cluster_name(std::string_view text) {
  return to_lower(text);
}

Result<std::uint32_t> as_array_size(std::string_view text) {
  const auto size = as_count(text);
  TRY(size);
  return std::min(*size, IndexSet::kMaxIndex + 1);
}

Result<std::uint32_t> as_job_id(std::string_view text) {
  const auto id = parse_number<std::uint32_t>(text);
  if (!id) return bad_value("write a whole number");
  return std::max(*id, 1U);
}

Result<Duration> as_script_timeout(std::string_view text) {
  // A command gives up on a change after a minute.
  const auto seconds = parse_number<double>(text);
  if (!(seconds >= 0.001 && seconds <= 30)) return bad_value("write a number of seconds from 0.001 to 30");
  return std::chrono::round<Duration>(std::chrono::duration<double>(*seconds));
}

constexpr auto kReturnPolicies = std::to_array<Word<bool>>({{"0", false}, {"1", true}, {"2", true}});

Result<LimitEnforcement> as_enforcement(std::string_view text) {
  if (equals_ignoring_case(text, "ALL")) return LimitEnforcement::all_partitions;
  const auto enforced = equals_ignoring_case(text, "ANY") ? true : as_switch(text);
  if (!enforced) return bad_value("write ALL, ANY or NO");
  return *enforced ? LimitEnforcement::any_partition : LimitEnforcement::none;
}

constexpr auto kSelectors = std::to_array<Word<Support>>({
    {"cons_tres", Support::honoured},
    {"cons_res", Support::honoured},
    {"linear", Support::honoured},
    {"cray_aries", Support::unsupported},
    {"cray", Support::unsupported},
    {"serial", Support::unsupported},
    {"bluegene", Support::unsupported},
});

Result<Support> set_selector(ClusterDraft& draft, std::string_view text) {
  draft.whole_nodes = equals_ignoring_case(plugin_name(text), "linear");
  return as_plugin<kSelectors>(text);
}

struct Unit {
  bool cores = false;
  bool memory = false;
  bool exact = true;  // Otherwise cores are the nearest that there is.
};

constexpr auto kUnits = std::to_array<Word<Unit>>({
    {"CR_CPU", {}},
    {"CR_CPU_Memory", {.memory = true}},
    {"CR_Memory", {.memory = true}},
    {"CR_Core", {.cores = true}},
    {"CR_Core_Memory", {.cores = true, .memory = true}},
    {"CR_Socket", {.cores = true, .exact = false}},
    {"CR_Socket_Memory", {.cores = true, .memory = true, .exact = false}},
    {"CR_Board", {.cores = true, .exact = false}},
    {"CR_Board_Memory", {.cores = true, .memory = true, .exact = false}},
});

constexpr std::string_view kUnsupportedSelection =
    "CR_ALLOCATE_FULL_SOCKET CR_CORE_DEFAULT_DIST_BLOCK CR_NO_DIST_PACK_NODES CR_ONE_TASK_PER_CORE CR_PACK_NODES "
    "ENFORCE_BINDING_GRES LL_SHARED_GRES MULTIPLE_SHARING_GRES_PJ NHC_ABSOLUTELY_NO NHC_NO NHC_NO_STEPS "
    "ONE_TASK_PER_SHARING_GRES OTHER_CONS_RES OTHER_CONS_TRES";

Result<Support> set_selection(ClusterDraft& draft, std::string_view text) {
  bool exact = true;
  for (const std::string& word : split_list(to_upper(text))) {
    if (word == "CR_LLN") {
      draft.least_loaded_first = true;
    } else if (contains(split(kUnsupportedSelection, ' '), word)) {
      exact = false;
    } else {
      const auto unit = as_word<kUnits>(word);
      TRY(unit);
      draft.whole_cores = unit->cores;
      draft.memory_is_consumable = unit->memory;
      exact = exact && unit->exact;
    }
  }
  return honoured_if(exact);
}

Result<Support> set_submit_plugin(ClusterDraft& draft, std::string_view text) {
  if (is_off(text)) return Support::not_needed;
  if (!equals_ignoring_case(plugin_name(text), "lua")) return Support::unsupported;
  draft.uses_job_submit = true;
  return Support::honoured;
}

template <auto Member, auto Parse>
Result<Support> assign_policy(ClusterDraft& draft, std::string_view text) {
  return assign<Member, Parse>(draft.run_policy, text);
}

template <auto Sort>
Result<Support> sort_value(ClusterDraft& /*draft*/, std::string_view text) {
  return Sort(text);
}

// Slurm would run every file that a pattern matches. Looked for by that name, it would fail every job.
template <auto Member>
Result<Support> set_hook(ClusterDraft& draft, std::string_view text) {
  if (text.find_first_of("*?[") != std::string_view::npos) return Support::unsupported;
  return assign_policy<Member, as_program>(draft, text);
}

Result<Support> set_hook_timeouts(ClusterDraft& draft, std::string_view text) {
  TRY((assign_policy<&RunPolicy::prolog_timeout, as_timeout>(draft, text)));
  return assign_policy<&RunPolicy::epilog_timeout, as_timeout>(draft, text);
}

template <auto Member, auto Parse>
Result<Support> assign_grid(ClusterDraft& draft, std::string_view text) {
  return assign<Member, Parse>(draft.grid, text);
}

template <auto Member, auto Parse>
Result<Support> assign_upkeep(ClusterDraft& draft, std::string_view text) {
  return assign<Member, Parse>(draft.upkeep, text);
}

Result<Support> set_checked_states(ClusterDraft& draft, std::string_view text) {
  return read_checked_states(draft.upkeep, text);
}

constexpr auto kMungeRoles = std::to_array<Word<std::optional<HostRole>>>({
    {"no", std::nullopt},
    {"full", HostRole::full},
    {"compute", HostRole::compute},
    {"login", HostRole::login},
});

// Of its words, only the socket matters here. That may be given with no "socket=".
Result<Support> set_auth_info(ClusterDraft& draft, std::string_view text) {
  constexpr std::string_view kSocket = "socket=";
  for (const std::string& word : split_list(text)) {
    if (word.starts_with(kSocket)) draft.munge_socket = word.substr(kSocket.size());
    if (word.starts_with('/')) draft.munge_socket = word;
  }
  return draft.munge_socket.empty() ? Support::not_needed : Support::honoured;
}

constexpr auto kClusterRules = std::to_array<Rule<ClusterDraft>>({
    {"AuthInfo", set_auth_info},
    {"BookingCharge", assign_grid<&GridSettings::booking_charge, as_points>},
    {"CertificateLifetime", assign<&ClusterDraft::certificate_lifetime, as_certificate_lifetime>},
    {"ClusterName", assign<&ClusterDraft::cluster_name, as_cluster_name>},
    {"DefCpuPerGPU", assign_default<&JobDefaults::cpus_per_gpu, as_count>},
    {"DefMemPerCPU", assign_memory<&JobDefaults::default_memory, MemoryScope::cpu>},
    {"DefMemPerGPU", assign_default<&JobDefaults::memory_per_gpu, as_size>},
    {"DefMemPerNode", assign_memory<&JobDefaults::default_memory, MemoryScope::node>},
    {"DisableRootJobs", assign<&ClusterDraft::disable_root_jobs, as_switch>},
    {"EnforcePartLimits", assign<&ClusterDraft::enforce_partition_limits, as_enforcement>},
    {"Epilog", set_hook<&RunPolicy::epilog>},
    {"EpilogTimeout", assign<&ClusterDraft::epilog_timeout, as_timeout>},
    {"FirstJobId", assign<&ClusterDraft::first_job_id, as_job_id>},
    {"GresTypes", assign<&ClusterDraft::gres_types, as_names>},
    {"HealthCheckInterval", assign_upkeep<&Upkeep::health_check_interval, as_seconds>},
    {"HealthCheckNodeState", set_checked_states},
    {"HealthCheckProgram", assign_upkeep<&Upkeep::health_check_program, as_program>},
    {"JobFileAppend", assign<&ClusterDraft::append_to_files, as_switch>},
    {"JobRequeue", assign<&ClusterDraft::requeue, as_switch>},
    {"JobSubmitPlugins", set_submit_plugin, Reading::by_word},
    {"JobSubmitTimeout", assign<&ClusterDraft::job_submit_timeout, as_script_timeout>},
    {"KillOnBadExit", assign<&ClusterDraft::kill_on_bad_exit, as_switch>},
    {"KillWait", assign_policy<&RunPolicy::kill_wait, as_seconds>},
    {"MailDomain", assign<&ClusterDraft::mail_domain, as_text>},
    {"MailProg", assign<&ClusterDraft::mail_program, as_text>},
    {"MaxArraySize", assign<&ClusterDraft::max_array_size, as_array_size>},
    {"MaxJobCount", assign<&ClusterDraft::max_job_count, as_count>},
    {"MaxMemPerCPU", assign_memory<&JobDefaults::max_memory, MemoryScope::cpu>},
    {"MaxMemPerNode", assign_memory<&JobDefaults::max_memory, MemoryScope::node>},
    {"MaxRequestRate", assign<&ClusterDraft::max_request_rate, as_count>},
    {"MaxStepCount", assign<&ClusterDraft::max_step_count, as_positive_count>},
    {"MaxTasksPerNode", assign<&ClusterDraft::max_tasks_per_node, as_positive_count>},
    {"MinChargedTime", assign_grid<&GridSettings::min_charged_time, as_seconds>},
    {"MinJobAge", assign<&ClusterDraft::min_job_age, as_timeout>},
    {"MpiDefault", sort_value<sort_mpi_default>},
    {"MungeEnrolment", assign<&ClusterDraft::munge_role, as_word<kMungeRoles>>},
    {"NotifyTime", assign_policy<&RunPolicy::notify_time, as_seconds>},
    {"OverTimeLimit", assign_policy<&RunPolicy::over_time_limit, as_duration>},
    {"Prolog", set_hook<&RunPolicy::prolog>},
    {"PrologEpilogTimeout", set_hook_timeouts},
    {"PrologFlags", sort_value<sort_prolog_flags>},
    {"PrologTimeout", assign<&ClusterDraft::prolog_timeout, as_timeout>},
    {"PropagateResourceLimits", assign_policy<&RunPolicy::unpropagated_limits, as_other_resource_limits>},
    {"PropagateResourceLimitsExcept", assign_policy<&RunPolicy::unpropagated_limits, as_resource_limits>},
    {"RebootProgram", assign_upkeep<&Upkeep::reboot_program, as_command>},
    {"RequeueDelay", assign<&ClusterDraft::requeue_delay, as_seconds>},
    {"ResumeTimeout", assign<&ClusterDraft::reboot_timeout, as_timeout>},
    {"ReturnToService", assign<&ClusterDraft::return_to_service, as_word<kReturnPolicies>>},
    {"SelectType", set_selector},
    {"SelectTypeParameters", set_selection},
    {"SlurmdTimeout", assign<&ClusterDraft::node_timeout, as_seconds>},
    {"SlurmUser", assign<&ClusterDraft::admin_user, as_text>},
    {"TaskEpilog", set_hook<&RunPolicy::task_epilog>},
    {"TaskProlog", set_hook<&RunPolicy::task_prolog>},
    {"TmpFS", assign_policy<&RunPolicy::tmp_fs, as_text>},
    {"UnkillableStepTimeout", assign_policy<&RunPolicy::unkillable_timeout, as_seconds>},
});

Vocabulary<ClusterDraft> cluster_keys() {
  static const auto kAllRules = [] {
    std::vector rules(kClusterRules.begin(), kClusterRules.end());
    std::ranges::copy(scheduling_rules(), std::back_inserter(rules));
    std::ranges::copy(container_rules(), std::back_inserter(rules));
    return rules;
  }();
  return {kAllRules, kUnreadClusterKeys};
}

// Lines with keys of their own. Those that are honoured have their readers elsewhere.
constexpr auto kLineKinds = std::to_array<Word<Support>>({
    {"NodeName", Support::honoured},
    {"NodeSet", Support::honoured},
    {"DownNodes", Support::honoured},
    {"PartitionName", Support::honoured},
    {"FrontendName", Support::unsupported},
    {"ParallelEnvironment", Support::honoured},
    {"ResourceType", Support::honoured},
    {"Complex", Support::honoured},
    {"PriorityClass", Support::honoured},
});

// Sorts the line by its first key if that begins a kind of line, or looks as if it was meant to.
bool sort_line(const Statement& statement, Findings& findings) {
  const Entry& head = statement.head();
  std::vector<std::string_view> kinds;
  for (const auto& [kind, support] : kLineKinds) {
    kinds.push_back(kind);
    if (!statement.is(kind)) continue;
    findings.sort_key(head.place, kind, support);
    return true;
  }
  if (cluster_keys().find(head.key) != nullptr) return false;
  const auto meant = closest_word(head.key, kinds);
  if (!meant) return false;
  if (ClusterDraft scratch; cluster_keys().apply(head, scratch)) return false;
  findings.error(head.place, fmt::format("unknown key '{}'", head.key), fmt::format("did you mean {}?", *meant));
  return true;
}

// The last of each key that is read, and all of the others. A key with no value keeps its default.
std::vector<Entry> effective_entries(std::span<const Statement> statements, Findings& findings) {
  std::vector<Entry> entries;
  std::map<std::string, std::size_t> positions;
  for (const Statement& statement : statements) {
    if (sort_line(statement, findings)) continue;
    for (const Entry& entry : statement.entries) {
      const bool is_read = cluster_keys().find(entry.key) != nullptr;
      if (is_read && entry.value.empty()) continue;
      const auto [position, first] = positions.try_emplace(to_lower(entry.key), entries.size());
      if (first || !is_read) {
        entries.push_back(entry);
        continue;
      }
      const Entry earlier = std::exchange(entries[position->second], entry);
      if (earlier.value == entry.value) continue;
      findings.warn(entry.place, fmt::format("{} replaces the value at {}", entry.key, to_string(earlier.place)),
                    "remove one of them");
    }
  }
  return entries;
}

void check_preemption(const ClusterDraft& draft, std::span<const Entry> entries, Findings& findings) {
  if (draft.preemption.by != PreemptBy::none || draft.preemption.mode == PreemptMode::off) return;
  const auto mode =
      std::ranges::find_if(entries, [](const Entry& entry) { return equals_ignoring_case(entry.key, "PreemptMode"); });
  findings.warn(mode->place, "PreemptMode has no effect without PreemptType",
                "add PreemptType=preempt/partition_prio or preempt/qos");
}

}  // namespace

ClusterDraft read_cluster(std::span<const Statement> statements, Findings& findings) {
  ClusterDraft draft;
  const std::vector<Entry> entries = effective_entries(statements, findings);
  cluster_keys().apply(entries, draft, findings);
  check_preemption(draft, entries, findings);
  RunPolicy& policy = draft.run_policy;
  policy.prolog_timeout = draft.prolog_timeout.value_or(policy.prolog_timeout);
  policy.epilog_timeout = draft.epilog_timeout.value_or(policy.epilog_timeout);
  return draft;
}

}  // namespace slipway::config
