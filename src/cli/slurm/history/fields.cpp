#include "cli/slurm/history/fields.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/host_list.hpp"
#include "base/text.hpp"
#include "cli/slurm/display/job_text.hpp"
#include "cli/slurm/display/times.hpp"

namespace slipway::cli::slurm::history {
namespace {

using TextOf = std::string (*)(const Row& row);

struct Field {
  std::string_view name;
  int width = 0;
  Overflow overflow = Overflow::mark;
  TextOf for_job = nullptr;  // Null for a blank, as is the next.
  TextOf for_step = nullptr;
  Needs needs;
};

std::string number(auto value) {
  return fmt::format("{}", value);
}

std::string zero(const Row& /*row*/) {
  return "0";
}

std::string unknown(const Row& /*row*/) {
  return "Unknown";
}

std::string step_frequency(const Row& row) {
  return row.numbered_step() ? "Unknown" : "0";
}

std::string with_step(const std::string& job_id, const Row& row) {
  return row.step ? fmt::format("{}.{}", job_id, row.step->label()) : job_id;
}

std::string job_name(const Row& row) {
  return row.step ? row.step->name() : row.spec().name;
}

std::string state(const Row& row) {
  std::string name(state_name(row.state()));
  const Step* const step = row.numbered_step();
  if (row.state() != JobState::cancelled || (row.step && !step)) return name;
  const std::optional<Uid>& canceller = step ? step->cancelled_by : row.job.cancelled_by;
  return canceller ? fmt::format("{} by {}", name, *canceller) : name;
}

std::string step_command(const Row& row) {
  return row.numbered_step() ? row.numbered_step()->spec.command_line : "";
}

std::string exit_code(const Row& row) {
  return row.exit() ? exit_text(*row.exit()) : "";
}

std::string start(const Row& row) {
  return time_text(row.start(), row.job.ended ? "None" : "Unknown");
}

// The partition's limit becomes the job's when it starts.
std::string time_limit(const Row& row) {
  const bool settled = row.spec().time_limit || row.job.started || (row.job.array && row.job.array->any_started);
  return settled ? format_duration(row.job.time_limit) : "Partition_Limit";
}

std::string time_limit_minutes(const Row& row) {
  const std::string text = time_limit(row);
  return text.contains(':') ? number(row.job.time_limit / std::chrono::minutes{1}) : text;
}

std::string cpus(const Row& row) {
  return number(row.allocated().cpus);
}

std::string nodes(const Row& row) {
  return number(row.allocated().nodes);
}

std::string node_list(const Row& row) {
  if (row.job.allocation.empty()) return "None assigned";
  return fold_hosts(row.nodes());
}

std::string allocated_tres(const Row& row) {
  return row.job.started ? sorted_tres_text(row.allocated(), row.report.unit) : "";
}

std::string requested_memory(const Row& row) {
  return memory_text(row.requested().memory, row.report.unit);
}

std::string association(const Row& row) {
  return number(association_id(row.job, row.report.directory->accounts).value_or(0));
}

std::string qos_id(const Row& row) {
  const Qos* const qos = row.report.directory->accounts.find_qos(row.spec().qos);
  return number(qos ? qos->id : 0);
}

std::string reservation_id(const Row& row) {
  const std::vector<Reservation>& known = row.report.directory->cluster.reservations;
  const auto found = std::ranges::find(known, row.spec().reservation, &Reservation::name);
  return found == known.end() ? "" : number(found->id);
}

// Like Slurm's, it is different for each attempt of each job.
std::string record_index(const Row& row) {
  return number(format_as(row.job.id) + std::uint64_t{format_as(row.job.attempt)} * 1'000'000'000'000);
}

// The spelling is Slurm's.
std::string flags(const Row& row) {
  return fmt::format("{}{}StartRecieved", scheduler_flag(row.job), row.job.started ? "," : "");
}

std::string requested_tres(const Row& row) {
  return sorted_tres_text(row.requested(), row.report.unit);
}

// Nothing measures it, which Slurm shows as a blank only for a job that has started.
std::string energy(const Row& row) {
  return !row.step && row.job.started ? "" : "0";
}

// With milliseconds while it is under an hour.
std::string cpu_text(Duration time) {
  if (time == whole_seconds(time) || time >= std::chrono::hours{1}) return format_duration(whole_seconds(time));
  const std::chrono::hh_mm_ss parts{std::chrono::floor<std::chrono::milliseconds>(time)};
  return fmt::format("{:02}:{:02}.{:03}", parts.minutes().count(), parts.seconds().count(), parts.subseconds().count());
}

std::string total_cpu(const Row& row) {
  return format_duration(whole_seconds(row.cpu_time()));
}

std::string mean_cpu(const Row& row) {
  return format_duration(whole_seconds(row.cpu_time() / std::max(row.step->tasks(), 1U)));
}

std::string peak_memory(const Row& row) {
  return size_text(row.usage().peak_memory_kib, SizeUnit::kibi, row.report.used_unit);
}

std::string gpu_usage(const Row& row) {
  return gpu_usage_text(row.usage(), row.report.used_unit);
}

// Nodes report what a step used when it ends.
template <TextOf Text>
std::string if_measured(const Row& row) {
  return row.usage().peak_memory_kib == 0 ? "" : Text(row);
}

// They report the CPU time of all tasks and the memory of the largest, from which the rest follows only for one task.
template <TextOf Text>
std::string if_one_task(const Row& row) {
  return row.step->tasks() == 1 ? if_measured<Text>(row) : "";
}

template <TextOf Text>
std::string if_one_node(const Row& row) {
  return row.nodes().size() == 1 ? if_measured<Text>(row) : "";
}

template <TextOf Cpu, TextOf Memory>
std::string usage_tres(const Row& row) {
  std::vector<std::string> entries{"cpu=" + Cpu(row), gpu_usage(row), "mem=" + Memory(row)};
  std::erase_if(entries, [](const std::string& entry) { return entry.empty() || entry.ends_with('='); });
  return join(entries, ",");
}

constexpr Field both(std::string_view name, int width, Overflow overflow, TextOf text) {
  return {name, width, overflow, text, text};
}

using enum Overflow;

// A field with only a name and a width is blank: it belongs to a feature that Slipway lacks, or is not measured.
constexpr auto kFields = std::to_array<Field>({
    both("Account", 10, mark, [](auto& r) { return r.spec().account; }),
    {"AdminComment", 15, mark, [](auto& r) { return r.spec().admin_comment; }},
    both("AllocCPUS", 10, spill, cpus),
    both("AllocNodes", 10, mark, [](auto& r) { return number(r.job.started ? r.allocated().nodes : 0); }),
    both("AllocTRES", 10, mark, allocated_tres),
    {"AssocID", 7, spill, association, association, {.accounts = true}},
    {"AveCPU", 10, mark, nullptr, if_measured<mean_cpu>},
    {"AveCPUFreq", 10, mark, nullptr, zero},
    {"AveDiskRead", 14},
    {"AveDiskWrite", 14},
    {"AvePages", 10},
    {"AveRSS", 10, mark, nullptr, if_one_task<peak_memory>},
    {"AveVMSize", 10},
    {"BlockID", 16},
    both("Cluster", 10, mark, [](auto& r) { return r.report.list.cluster; }),
    {"Comment", 14, mark, [](auto& r) { return r.spec().comment; }},
    {"Constraints", 19, mark, [](auto& r) { return r.spec().resources.constraint; }},
    both("ConsumedEnergy", 14, mark, energy),
    both("ConsumedEnergyRaw", 17, mark, energy),
    {"Container", 19},
    both("CPUTime", 10, spill, [](auto& r) { return format_duration(r.elapsed() * r.allocated().cpus); }),
    both("CPUTimeRAW", 10, spill, [](auto& r) { return number(r.elapsed().count() * r.allocated().cpus); }),
    both("DBIndex", -10, spill, record_index),
    {"DerivedExitCode", 15, mark, [](auto& r) { return exit_text(r.job.worst_step_exit); }},
    both("Elapsed", 10, spill, [](auto& r) { return format_duration(r.elapsed()); }),
    both("ElapsedRaw", 10, spill, [](auto& r) { return number(r.elapsed().count()); }),
    both("Eligible", 19, cut, [](auto& r) { return time_text(r.step ? r.start() : r.job.eligible); }),
    both("End", 19, cut, [](auto& r) { return time_text(r.end()); }),
    both("ExitCode", 8, mark, exit_code),
    {"Flags", 19, mark, flags},
    {"GID", 6, spill, [](auto& r) { return number(r.spec().owner.gid); }},
    {"Group", 9, mark, [](auto& r) { return r.spec().owner.group_name; }},
    both("JobID", -12, mark, [](auto& r) { return with_step(id_text(r.job), r); }),
    both("JobIDRaw", -12, mark, [](auto& r) { return with_step(number(r.job.id), r); }),
    both("JobName", 10, mark, job_name),
    {"Layout", 9, mark, nullptr, [](auto& r) { return std::string(r.step->layout()); }},
    {"MaxDiskRead", 12},
    {"MaxDiskReadNode", 15},
    {"MaxDiskReadTask", 15},
    {"MaxDiskWrite", 12},
    {"MaxDiskWriteNode", 16},
    {"MaxDiskWriteTask", 16},
    {"MaxPages", 8},
    {"MaxPagesNode", 12},
    {"MaxPagesTask", 14},
    {"MaxRSS", 10, mark, nullptr, if_measured<peak_memory>},
    {"MaxRSSNode", 10, mark, nullptr, if_one_node<node_list>},
    {"MaxRSSTask", 10, mark, nullptr, if_one_task<zero>},
    {"MaxVMSize", 10},
    {"MaxVMSizeNode", 14},
    {"MaxVMSizeTask", 14},
    {"McsLabel", 12},
    {"MinCPU", 10, mark, nullptr, if_one_task<total_cpu>},
    {"MinCPUNode", 10, mark, nullptr, if_one_node<node_list>},
    {"MinCPUTask", 10, mark, nullptr, if_one_task<zero>},
    both("NCPUS", 10, spill, cpus),
    both("NNodes", 8, mark, nodes),
    both("NodeList", 15, mark, node_list),
    {"NTasks", 8, mark, nullptr, [](auto& r) { return number(r.step->tasks()); }},
    {"Partition", 10, mark, [](auto& r) { return partition_text(r.job); }},
    {"Priority", 10, spill, [](auto& r) { return number(r.job.priority); }},
    {"QOS", 10, mark, [](auto& r) { return r.spec().qos; }},
    {"QOSRAW", 6, spill, qos_id, nullptr, {.accounts = true}},
    {"Reason", 22, mark, [](auto& r) { return std::string(waiting_reason(r.job)); }},
    {"ReqCPUFreq", 10, mark, unknown, step_frequency},
    {"ReqCPUFreqGov", 13, mark, unknown, step_frequency},
    {"ReqCPUFreqMax", 13, mark, unknown, step_frequency},
    {"ReqCPUFreqMin", 13, mark, unknown, step_frequency},
    both("ReqCPUS", 8, spill, [](auto& r) { return number(r.requested().cpus); }),
    {"ReqMem", 10, mark, requested_memory},
    both("ReqNodes", 8, mark, nodes),
    {"ReqTRES", 10, mark, requested_tres, nullptr, {.cluster = true}},
    {"Reservation", 20, mark, [](auto& r) { return r.spec().reservation; }},
    {"ReservationId", 8, spill, reservation_id, nullptr, {.cluster = true}},
    {"Reserved", 10, spill, [](auto& r) { return format_duration(r.waited()); }},
    {"ResvCPU", 10, spill, [](auto& r) { return format_duration(r.waited() * r.requested().cpus); }},
    {"ResvCPURAW", 10, spill, [](auto& r) { return number(r.waited().count() * r.requested().cpus); }},
    both("Start", 19, cut, start),
    both("State", 10, mark, state),
    both("Submit", 19, cut, [](auto& r) { return time_text(r.step ? r.start() : r.job.submitted); }),
    {"SubmitLine", 20, mark, [](auto& r) { return r.spec().origin.command_line; }, step_command},
    both("Suspended", 10, spill, [](auto& r) { return format_duration(r.suspended()); }),
    {"SystemComment", 15},
    both("SystemCPU", 10, mark, [](auto& r) { return cpu_text(r.usage().system_cpu); }),
    {"Timelimit", 10, mark, time_limit},
    {"TimelimitRaw", 10, mark, time_limit_minutes},
    both("TotalCPU", 10, mark, [](auto& r) { return cpu_text(r.cpu_time()); }),
    {"TRESUsageInAve", 14, mark, gpu_usage, usage_tres<if_measured<mean_cpu>, if_one_task<peak_memory>>},
    {"TRESUsageInMax", 14, mark, gpu_usage, usage_tres<if_one_task<total_cpu>, if_measured<peak_memory>>},
    {"TRESUsageInMaxNode", 18},
    {"TRESUsageInMaxTask", 18},
    {"TRESUsageInMin", 14, mark, nullptr, if_one_task<usage_tres<total_cpu, peak_memory>>},
    {"TRESUsageInMinNode", 18},
    {"TRESUsageInMinTask", 18},
    {"TRESUsageInTot", 14, mark, gpu_usage, usage_tres<if_measured<total_cpu>, if_one_task<peak_memory>>},
    {"TRESUsageOutAve", 15},
    {"TRESUsageOutMax", 15},
    {"TRESUsageOutMaxNode", 19},
    {"TRESUsageOutMaxTask", 19},
    {"TRESUsageOutMin", 15},
    {"TRESUsageOutMinNode", 19},
    {"TRESUsageOutMinTask", 19},
    {"TRESUsageOutTot", 15},
    {"UID", 6, spill, [](auto& r) { return number(r.spec().owner.uid); }},
    {"User", 9, mark, [](auto& r) { return r.spec().owner.name; }},
    both("UserCPU", 10, mark, [](auto& r) { return cpu_text(r.usage().user_cpu); }),
    {"WCKey", 10, mark, [](auto& r) { return r.spec().wckey; }},
    {"WCKeyID", 10, mark, zero},
    {"WorkDir", 20, mark, [](auto& r) { return r.spec().directory; }},
});

}  // namespace

std::vector<Heading> headings() {
  std::vector<Heading> all(kFields.size());
  std::ranges::transform(kFields, all.begin(),
                         [](const Field& field) { return Heading{field.name, field.width, field.overflow}; });
  return all;
}

Needs needs_of(const Columns& columns) {
  Needs needs;
  columns.line([&](std::size_t field) {
    needs.accounts = needs.accounts || kFields[field].needs.accounts;
    needs.cluster = needs.cluster || kFields[field].needs.cluster;
    return std::string();
  });
  return needs;
}

std::string line_of(const Columns& columns, const Row& row) {
  return columns.line([&](std::size_t field) {
    const TextOf text = row.step ? kFields[field].for_step : kFields[field].for_job;
    return text ? text(row) : "";
  });
}

}  // namespace slipway::cli::slurm::history
