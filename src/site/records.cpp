#include "site/records.hpp"

#include <fmt/core.h>

#include <array>
#include <cstring>

#include "base/host_list.hpp"
#include "cli/slurm/display/tres.hpp"
#include "cli/slurm/wording.hpp"
#include "site/conventions.hpp"
#include "site/field.hpp"

namespace slipway::site {
namespace {

// Its words are those of a refusal of our own, where there is one.
struct Code {
  std::string_view name;
  int number = 0;
  std::variant<Errc, std::string_view> words;
};

constexpr auto kCodes = std::to_array<Code>({
    {"ERROR", -1, "Unspecified error"},
    {"FAILURE", -1, "Unspecified error"},
    {"ESLURM_INVALID_PARTITION_NAME", 2000, Errc::unknown_partition},
    {"ESLURM_DEFAULT_PARTITION_NOT_SET", 2001, Errc::no_default_partition},
    {"ESLURM_ACCESS_DENIED", 2002, Errc::permission_denied},
    {"ESLURM_JOB_MISSING_REQUIRED_PARTITION_GROUP", 2003, Errc::partition_forbids_group},
    {"ESLURM_TOO_MANY_REQUESTED_CPUS", 2005, Errc::step_too_large},
    {"ESLURM_INVALID_NODE_COUNT", 2006, Errc::invalid_node_count},
    {"ESLURM_JOB_MISSING_SIZE_SPECIFICATION", 2008, "Job size specification needs to be provided"},
    {"ESLURM_JOB_SCRIPT_MISSING", 2009, "Job script not specified"},
    {"ESLURM_USER_ID_MISSING", 2010, Errc::admin_only},
    {"ESLURM_PATHNAME_TOO_LONG", 2012, "Pathname of a file, directory or other parameter too long"},
    {"ESLURM_REQUESTED_NODE_CONFIG_UNAVAILABLE", 2014, Errc::nodes_unsatisfiable},
    {"ESLURM_REQUESTED_PART_CONFIG_UNAVAILABLE", 2015, "Requested partition configuration not available now"},
    {"ESLURM_INVALID_NODE_NAME", 2018, Errc::unknown_node},
    {"ESLURM_BAD_TASK_COUNT", 2025, "Task count specification invalid"},
    {"ESLURM_INVALID_FEATURE", 2029, Errc::invalid_feature},
    {"ESLURM_NOT_SUPPORTED", 2036, "Requested operation not supported on this system"},
    {"ESLURM_DISABLED", 2037, Errc::requeue_disabled},
    {"ESLURM_DEPENDENCY", 2038, Errc::invalid_dependency},
    {"ESLURM_BATCH_ONLY", 2039, Errc::batch_only},
    {"ESLURM_INVALID_TASK_MEMORY", 2044, Errc::memory_over_limit},
    {"ESLURM_INVALID_ACCOUNT", 2045, Errc::invalid_account},
    {"ESLURM_INVALID_LICENSES", 2048, Errc::invalid_license},
    {"ESLURM_ACCOUNTING_POLICY", 2050, Errc::accounting_policy},
    {"ESLURM_INVALID_TIME_LIMIT", 2051, Errc::invalid_time_limit},
    {"ESLURM_RESERVATION_ACCESS", 2052, "Access denied to requested reservation"},
    {"ESLURM_RESERVATION_INVALID", 2053, Errc::invalid_reservation},
    {"ESLURM_INVALID_WCKEY", 2057, "Invalid wckey specification"},
    {"ESLURM_INVALID_QOS", 2066, Errc::invalid_qos},
    {"ESLURM_INVALID_CPU_COUNT", 2069, "CPU count specification invalid"},
    {"ESLURM_PARTITION_NOT_AVAIL", 2070, Errc::partition_unavailable},
    {"ESLURM_INVALID_GRES", 2072, Errc::invalid_gres},
    {"ESLURM_INVALID_TRES", 2115, "Invalid Trackable RESource (TRES) specification"},
    {"ESLURM_MISSING_TIME_LIMIT", 8000, "Time limit specification required, but not provided"},
});

// In the order of PartitionState: a bit for taking jobs, and one for starting them.
constexpr std::array kPartitionStates{3, 1, 2, 0};

Value list(const std::vector<std::string>& names) {
  return text(join(names, ","));
}

Value limit(std::optional<std::uint32_t> count) {
  return count ? number(*count) : kInfinite;
}

Value for_each_cpu(const MemoryRequest& memory) {
  return MemoryPer<MemoryScope::cpu>::show(memory);
}

Value for_each_node(const MemoryRequest& memory) {
  return memory.scope == MemoryScope::cpu ? Value() : Size::show(memory.amount);
}

int state_number(const Job& job) {
  if (job.state == JobState::pending) return 0;
  if (job.state != JobState::running) return 3;
  return job.suspended_since ? 2 : 1;
}

}  // namespace

Record fixed_fields(const wire::SiteQuestion& question) {
  const Identity& user = question.user;
  return {
      {"alloc_node", text(question.host)},
      {"default_account", text(question.default_account)},
      {"default_qos", text(question.default_qos)},
      {"group_id", number(user.gid)},
      {"user_id", number(user.uid)},
      {"user_name", text(user.name)},

      {"bitflags", 0.0},
      {"boards_per_node", 0.0},
      {"cpu_freq_gov", kNoVal},
      {"cpu_freq_max", kNoVal},
      {"cpu_freq_min", kNoVal},
      {"delay_boot", kNoVal},
      {"end_time", 0.0},
      {"het_job_offset", kNoVal},
      {"immediate", 0.0},
      {"max_cpus", kNoVal},
      {"ntasks_per_board", 0.0},
      {"pack_job_offset", kNoVal},
      {"reboot", kNoVal16},
      {"req_switch", kNoVal},
      {"site_factor", kNoVal},
      {"spank_job_env_size", 0.0},
      {"wait4switch", kNoVal},
  };
}

Record job_record(const Job& job) {
  const JobSpec& spec = *job.spec;
  const bool runs = job.state == JobState::running;
  return {
      {"array_job_id", number(job.array ? job.array->id : JobId{})},
      {"array_task_cnt", job.array ? number(job.array->count) : Value()},
      {"array_task_id", shown<Count32>(job.task())},
      {"group_id", number(spec.owner.gid)},
      {"job_id", number(job.id)},
      {"job_state", number(state_number(job))},
      {"min_cpus", number(job.size.cpus)},
      {"min_mem_per_cpu", for_each_cpu(job.size.memory)},
      {"min_mem_per_node", for_each_node(job.size.memory)},
      {"min_nodes", number(job.size.nodes)},
      {"nice", Nice::show(spec.nice)},
      {"nodes", text(fold_hosts(node_names(job.allocation)))},
      {"partition", runs || spec.partitions.empty() ? job.partition : list(spec.partitions)},
      {"pn_min_cpus", number(job.size.min_cpus_per_node)},
      {"pn_min_memory", FlaggedMemory::show(job.size.memory)},
      {"priority", number(job.hold == Hold::none ? job.priority : 0)},
      {"restart_cnt", number(job.attempt)},
      {"resv_name", text(spec.reservation)},
      {"start_time", shown<UnixTime>(job.started)},
      {"submit_time", UnixTime::show(job.submitted)},
      {"time_limit", job.time_limit == kUnlimited && !spec.time_limit ? kNoVal : Minutes::show(job.time_limit)},
      {"total_cpus", number(runs ? job.size.cpus : 0)},
      {"total_nodes", number(runs ? job.size.nodes : 0)},
      {"tres_fmt_req_str", text(cli::slurm::tres_text(cli::slurm::requested_tres_of(job)))},
      {"user_id", number(spec.owner.uid)},
      {"user_name", text(spec.owner.name)},
  };
}

Record partition_record(const wire::SitePartition& partition) {
  const Partition& settings = partition.settings;
  return {
      {"allow_accounts", list(settings.allowed_accounts)},
      {"allow_alloc_nodes", text(fold_hosts(settings.allowed_submit_hosts))},
      {"allow_groups", list(settings.allowed_groups)},
      {"allow_qos", list(settings.allowed_qos)},
      {"billing_weights_str", text(settings.billing_weights_text)},
      {"def_mem_per_cpu", for_each_cpu(settings.defaults.default_memory)},
      {"def_mem_per_node", for_each_node(settings.defaults.default_memory)},
      {"default_time", shown<Minutes>(settings.default_time)},
      {"deny_accounts", list(settings.denied_accounts)},
      {"deny_qos", list(settings.denied_qos)},
      {"flag_default", number(settings.is_default)},
      {"max_cpus_per_node", limit(settings.max_cpus_per_node)},
      {"max_mem_per_cpu", for_each_cpu(settings.defaults.max_memory)},
      {"max_mem_per_node", for_each_node(settings.defaults.max_memory)},
      {"max_nodes", limit(settings.max_nodes)},
      {"max_share", number(settings.sharing != Sharing::exclusive)},
      {"max_time", Minutes::show(settings.max_time)},
      {"min_nodes", number(settings.min_nodes)},
      {"name", settings.name},
      {"nodes", text(fold_hosts(settings.nodes))},
      {"priority", number(settings.priority_tier)},
      {"priority_job_factor", number(settings.priority_job_factor)},
      {"priority_tier", number(settings.priority_tier)},
      {"qos", text(settings.qos)},
      {"state_up", number(kPartitionStates.at(std::to_underlying(settings.state)))},
      {"total_cpus", number(partition.cpus)},
      {"total_nodes", number(settings.nodes.size())},
  };
}

Record reservation_record(const Reservation& reservation) {
  return {
      {"accounts", list(reservation.access.accounts)},
      {"duration", Minutes::show(whole_seconds(reservation.period.until - reservation.period.from))},
      {"end_time", UnixTime::show(reservation.period.until)},
      {"features", text(reservation.features)},
      {"groups", list(reservation.access.groups)},
      {"licenses", text(format_licenses(reservation.licenses))},
      {"name", reservation.name},
      {"node_cnt", number(reservation.nodes.size())},
      {"node_list", text(fold_hosts(reservation.nodes))},
      {"partition", text(reservation.partition)},
      {"start_time", UnixTime::show(reservation.period.from)},
      {"users", list(reservation.access.users)},
  };
}

Record constants() {
  Record all{
      {"SUCCESS", 0.0},
      {"INFINITE", kInfinite},
      {"INFINITE64", kNoVal64},
      {"NO_VAL", kNoVal},
      {"NO_VAL8", 254.0},
      {"NO_VAL16", kNoVal16},
      {"NO_VAL64", kNoVal64},
      {"MEM_PER_CPU", kMemPerCpu},
      {"NICE_OFFSET", kNiceOffset},
      {"JOB_SHARED_NONE", Shared::show(Sharing::exclusive)},
      {"JOB_SHARED_OK", Shared::show(Sharing::shared)},
      {"JOB_SHARED_USER", Shared::show(Sharing::exclusive_user)},
      {"MAIL_JOB_BEGIN", MailBits::show({MailEvent::begin})},
      {"MAIL_JOB_END", MailBits::show({MailEvent::end})},
      {"MAIL_JOB_FAIL", MailBits::show({MailEvent::fail})},
      {"MAIL_JOB_REQUEUE", MailBits::show({MailEvent::requeue})},
      {"MAIL_JOB_TIME100", MailBits::show({MailEvent::time_limit})},
      {"MAIL_JOB_TIME90", MailBits::show({MailEvent::time_limit_90})},
      {"MAIL_JOB_TIME80", MailBits::show({MailEvent::time_limit_80})},
      {"MAIL_JOB_TIME50", MailBits::show({MailEvent::time_limit_50})},
      {"MAIL_INVALID_DEPEND", MailBits::show({MailEvent::invalid_dependency})},
  };
  for (const Code& code : kCodes) {
    all.emplace_back(code.name, number(code.number));
  }
  return all;
}

std::string code_text(int code) {
  const auto* const known = std::ranges::find(kCodes, code, &Code::number);
  if (known == kCodes.end()) return std::strerror(code);
  const Errc* const ours = std::get_if<Errc>(&known->words);
  return ours ? cli::slurm::error_text({*ours}) : std::string(std::get<std::string_view>(known->words));
}

}  // namespace slipway::site
