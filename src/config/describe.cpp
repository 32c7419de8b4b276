#include <fmt/core.h>

#include <array>
#include <utility>

#include "base/text.hpp"
#include "config/config.hpp"
#include "config/containers.hpp"
#include "config/scheduling.hpp"
#include "config/statement.hpp"
#include "config/values.hpp"

namespace slipway::config {
namespace {

// What holds on every cluster, whatever its file says, in the words that tools look for.
constexpr auto kAlwaysInForce = std::to_array<std::pair<const char*, const char*>>({
    {"AccountingStorageType", "accounting_storage/slurmdbd"},  // Tools take this to mean that sacct works.
    {"AccountingStoreFlags", "job_comment"},
    {"EpilogSlurmctld", "(null)"},
    {"InactiveLimit", "0 sec"},
    {"MpiDefault", "none"},
    {"PrologFlags", "Alloc,Contain"},
    {"PrologSlurmctld", "(null)"},
    {"SuspendTime", "INFINITE"},
    {"TopologyPlugin", "topology/none"},
});

constexpr std::array kEnforcementWords{"NO", "ANY", "ALL"};
constexpr std::array kCheckedStateWords{"ANY", "IDLE", "ALLOC,MIXED"};
constexpr std::array kPreemptModeWords{"OFF", "CANCEL", "REQUEUE", "GANG,SUSPEND"};

std::string or_null(const std::string& text) {
  return text.empty() ? "(null)" : text;
}

std::string in_seconds(Seconds time) {
  return fmt::format("{} sec", time == kUnlimited ? 0 : time.count());
}

std::string in_minutes(Seconds time) {
  return time == kUnlimited ? "UNLIMITED" : fmt::format("{} min", time.count() / 60);
}

KeyValue memory_entry(std::string_view prefix, const MemoryRequest& memory) {
  return {fmt::format("{}MemPer{}", prefix, memory.scope == MemoryScope::cpu ? "CPU" : "Node"),
          memory.scope == MemoryScope::unset ? "UNLIMITED" : std::to_string(memory.amount.count)};
}

std::string gpu_defaults(const JobDefaults& defaults) {
  std::vector<std::string> parts;
  if (defaults.cpus_per_gpu > 0) parts.push_back(fmt::format("DefCpuPerGPU={}", defaults.cpus_per_gpu));
  if (defaults.memory_per_gpu.count > 0) parts.push_back(fmt::format("DefMemPerGPU={}", defaults.memory_per_gpu.count));
  return or_null(join(parts, ","));
}

std::string recorded_resources(const Settings& settings) {
  std::string list = "cpu,mem,node,billing";
  for (const std::string& name : settings.gres_types) {
    list += ",gres/" + name;
  }
  for (const License& license : settings.licenses) {
    list += ",license/" + license.name;
  }
  return list;
}

std::string selection(const Settings& settings) {
  return fmt::format("CR_{}{}{}", settings.whole_cores ? "CORE" : "CPU", settings.memory_is_consumable ? "_MEMORY" : "",
                     settings.least_loaded_first ? ",CR_LLN" : "");
}

std::vector<KeyValue> describe_policy(const RunPolicy& policy) {
  const std::string unpropagated = join(policy.unpropagated_limits, ",");
  return {
      {"Epilog", or_null(policy.epilog)},
      {"EpilogTimeout", in_seconds(policy.epilog_timeout)},
      {"KillWait", in_seconds(policy.kill_wait)},
      {"NotifyTime", in_seconds(policy.notify_time)},
      {"OverTimeLimit", in_minutes(policy.over_time_limit)},
      {"Prolog", or_null(policy.prolog)},
      {"PrologEpilogTimeout", std::to_string(std::max(policy.prolog_timeout, policy.epilog_timeout).count())},
      {"PrologTimeout", in_seconds(policy.prolog_timeout)},
      {"PropagateResourceLimits", unpropagated.empty() ? "ALL" : "(null)"},
      {"PropagateResourceLimitsExcept", or_null(unpropagated)},
      {"TaskEpilog", or_null(policy.task_epilog)},
      {"TaskProlog", or_null(policy.task_prolog)},
      {"TmpFS", policy.tmp_fs},
      {"UnkillableStepTimeout", in_seconds(policy.unkillable_timeout)},
  };
}

std::vector<KeyValue> describe_upkeep(const Settings& settings) {
  const Upkeep& upkeep = settings.upkeep;
  return {
      {"CertificateLifetime", format_duration(settings.certificate_lifetime)},
      {"HealthCheckInterval", in_seconds(upkeep.health_check_interval)},
      {"HealthCheckNodeState", kCheckedStateWords.at(std::to_underlying(upkeep.health_check_when))},
      {"HealthCheckProgram", or_null(upkeep.health_check_program)},
      {"MungeEnrolment", std::string(settings.munge_role ? host_role_name(*settings.munge_role) : "no")},
      {"RebootProgram", or_null(upkeep.reboot_program)},
      {"ResumeTimeout", in_seconds(settings.reboot_timeout)},
  };
}

// The names of those that hold, with commas between.
std::string flags(std::initializer_list<Word<bool>> all, const char* none) {
  Names names;
  for (const auto& [name, holds] : all) {
    if (holds) names.emplace_back(name);
  }
  return names.empty() ? none : join(names, ",");
}

template <const auto& Words>
std::string name_of(auto meaning) {
  return std::string(std::ranges::find(Words, meaning, &Word<decltype(meaning)>::meaning)->name);
}

std::string priority_flags(const PrioritySettings& priority) {
  const bool normalizes = priority.normalize_association || priority.normalize_partition || priority.normalize_qos ||
                          priority.normalize_tres;
  return flags({{"ACCRUE_ALWAYS", priority.accrue_always},
                {"SMALL_RELATIVE_TO_TIME", priority.size_relative_to_time},
                {"NO_FAIR_TREE", !priority.fair_tree},
                {"MAX_TRES", priority.bill_by_largest},
                {"NO_NORMAL_ALL", !normalizes},
                {"NO_NORMAL_ASSOC", normalizes && !priority.normalize_association},
                {"NO_NORMAL_PART", normalizes && !priority.normalize_partition},
                {"NO_NORMAL_QOS", normalizes && !priority.normalize_qos},
                {"NO_NORMAL_TRES", normalizes && !priority.normalize_tres}},
               "");
}

std::vector<KeyValue> describe_priority(const PrioritySettings& priority, std::span<const Statement> written) {
  const KeyValue type{"PriorityType", "priority/" + name_of<kPriorityPolicies>(priority.policy)};
  if (priority.policy == PriorityPolicy::basic) return {type};
  const PriorityWeights& weights = priority.weights;
  return {
      type,
      {"FairShareDampeningFactor", std::to_string(priority.dampening)},
      {"PriorityCalcPeriod", format_duration(priority.calculation_period)},
      {"PriorityDecayHalfLife", format_duration(priority.half_life)},
      {"PriorityFavorSmall", priority.favor_small ? "Yes" : "No"},
      {"PriorityFlags", priority_flags(priority)},
      {"PriorityMaxAge", format_duration(priority.max_age)},
      {"PriorityUsageResetPeriod", name_of<kUsageResets>(priority.usage_reset)},
      {"PriorityWeightAge", std::to_string(weights.age)},
      {"PriorityWeightAssoc", std::to_string(weights.association)},
      {"PriorityWeightFairShare", std::to_string(weights.fair_share)},
      {"PriorityWeightJobSize", std::to_string(weights.job_size)},
      {"PriorityWeightPartition", std::to_string(weights.partition)},
      {"PriorityWeightQOS", std::to_string(weights.qos)},
      {"PriorityWeightTRES", or_null(last_value(written, "PriorityWeightTRES").value_or(""))},
  };
}

// As written, but for those that are not in force.
std::string scheduler_parameters(std::span<const Statement> written) {
  Names words = *as_names(last_value(written, "SchedulerParameters").value_or(""));
  ClusterDraft scratch;
  std::erase_if(words, [&](auto& word) { return set_scheduler_parameter(scratch, word) == Support::unsupported; });
  return or_null(join(words, ","));
}

std::vector<KeyValue> describe_scheduling(const Settings& settings, std::span<const Statement> written) {
  const PreemptSettings& preemption = settings.preemption;
  return {
      {"Licenses", or_null(last_value(written, "Licenses").value_or(""))},
      {"PreemptExemptTime", format_duration(preemption.exempt_time)},
      {"PreemptMode", kPreemptModeWords.at(std::to_underlying(preemption.mode))},
      {"PreemptParameters",
       flags({{"send_user_signal", preemption.send_user_signal}, {"youngest_first", preemption.youngest_first}},
             "(null)")},
      {"PreemptType", "preempt/" + name_of<kPreemptors>(preemption.by)},
      {"ResvOverRun", in_minutes(settings.reservation_overrun)},
      {"SchedulerParameters", scheduler_parameters(written)},
      {"SchedulerType", settings.backfill.enabled ? "sched/backfill" : "sched/builtin"},
      {"SlurmctldParameters", preemption.send_user_signal ? "preempt_send_user_signal" : "(null)"},
  };
}

std::vector<KeyValue> describe_accounting(const Settings& settings, std::span<const Statement> written) {
  const Enforcement& enforce = settings.enforce;
  const Privacy& privacy = settings.privacy;
  return {
      {"AccountingStorageEnforce", flags({{"associations", enforce.associations},
                                          {"limits", enforce.limits},
                                          {"qos", enforce.qos},
                                          {"safe", enforce.safe}},
                                         "none")},
      {"AccountingStorageTRES", recorded_resources(settings)},
      {"PrivateData", flags({{"accounts", privacy.accounts},
                             {"jobs", privacy.jobs},
                             {"reservations", privacy.reservations},
                             {"usage", privacy.usage},
                             {"users", privacy.users}},
                            "none")},
      {"PurgeJobAfter", settings.purge_jobs_after ? last_value(written, "PurgeJobAfter").value_or("") : "NONE"},
  };
}

}  // namespace

std::vector<KeyValue> describe(const ConfigText& text, const Settings& settings) {
  Findings unused;
  const auto written = parse_statements(split_rows(text.main, "slurm.conf"), unused);
  std::vector<KeyValue> list{
      {"BookingCharge", format_points(settings.grid.booking_charge)},
      {"ClusterName", settings.cluster_name},
      memory_entry("Def", settings.defaults.default_memory),
      {"DependencyParameters", settings.kill_invalid_dependents ? "kill_invalid_depend" : "(null)"},
      {"DisableRootJobs", as_switch(last_value(written, "DisableRootJobs").value_or("NO")) == true ? "Yes" : "No"},
      {"EnforcePartLimits", kEnforcementWords.at(std::to_underlying(settings.enforce_partition_limits))},
      {"FirstJobId", std::to_string(settings.first_job_id)},
      {"GresTypes", or_null(join(settings.gres_types, ","))},
      {"JobDefaults", gpu_defaults(settings.defaults)},
      {"JobFileAppend", settings.append_to_files ? "1" : "0"},
      {"JobRequeue", settings.requeue ? "1" : "0"},
      {"JobSubmitPlugins", settings.job_submit_script.empty() ? "(null)" : "lua"},
      {"JobSubmitTimeout", fmt::format("{} sec", std::chrono::duration<double>(settings.job_submit_timeout).count())},
      {"KillOnBadExit", settings.kill_on_bad_exit ? "1" : "0"},
      {"MailDomain", or_null(settings.mail_domain)},
      {"MailProg", settings.mail_program.empty() ? "/bin/mail" : settings.mail_program},
      {"MaxArraySize", std::to_string(settings.max_array_size)},
      {"MaxJobCount", std::to_string(settings.max_job_count)},
      memory_entry("Max", settings.defaults.max_memory),
      {"MaxRequestRate", std::to_string(settings.max_request_rate)},
      {"MaxStepCount", std::to_string(settings.max_step_count)},
      {"MaxTasksPerNode", std::to_string(settings.max_tasks_per_node)},
      {"MinChargedTime", in_seconds(settings.grid.min_charged_time)},
      {"MinJobAge", in_seconds(settings.min_job_age)},
      {"RequeueDelay", in_seconds(settings.requeue_delay)},
      {"ReturnToService", last_value(written, "ReturnToService").value_or("1")},
      {"SelectType", settings.whole_nodes ? "select/linear" : "select/cons_tres"},
      {"SelectTypeParameters", selection(settings)},
      {"SlurmUser", settings.admin_user.empty() ? "root" : settings.admin_user},
      {"SlurmdTimeout", in_seconds(settings.node_timeout)},
  };
  for (const auto& part :
       {describe_policy(settings.run_policy), describe_upkeep(settings), describe_priority(settings.priority, written),
        describe_scheduling(settings, written), describe_accounting(settings, written),
        describe_containers(settings.run_policy.containers)}) {
    list.insert(list.end(), part.begin(), part.end());
  }
  for (const auto& [key, value] : kAlwaysInForce) {
    list.push_back({key, value});
  }
  std::ranges::sort(list, {}, [](const KeyValue& entry) { return to_lower(entry.key); });
  return list;
}

}  // namespace slipway::config
