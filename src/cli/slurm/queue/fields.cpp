#include "cli/slurm/queue/fields.hpp"

#include <array>

#include "base/host_list.hpp"
#include "cli/slurm/display/job_text.hpp"
#include "cli/slurm/listing/job_choice.hpp"
#include "cli/slurm/queue/values.hpp"

namespace slipway::cli::slurm::queue {
namespace {

template <auto Count>
Value at_least(const Row& row) {
  const std::uint32_t count = row.request().*Count;
  return {.text = count_or_any(count), .rank = count == 0 ? UINT32_MAX : count};
}

template <auto Count>
Value if_given(const Row& row) {
  const std::uint32_t count = row.request().*Count;
  return count == 0 ? as::text("N/A") : as::number(count);
}

template <GresScope Scope>
Value gres(const Row& row) {
  return as::optional(requested_gres_text(row.request(), Scope));
}

// The batch script has no requests of its own.
const ResourceRequest& step_request(const Row& row) {
  static const ResourceRequest none;
  return row.numbered_step ? row.numbered_step->spec.resources : none;
}

template <GresScope Scope>
Value step_gres(const Row& row) {
  return as::nullable(requested_gres_text(step_request(row), Scope));
}

// Those that several fields share.
constexpr auto kRawId = [](auto& r) { return as::number(r.job->id); };
constexpr auto kCluster = [](auto& r) { return as::text(r.listing->list.cluster); };
constexpr auto kCpus = [](auto& r) { return as::number(r.job->size.cpus); };
constexpr auto kCpusPerTask = [](auto& r) { return as::number(r.job->size.cpus_per_task); };
constexpr auto kTres = [](auto& r) { return as::text(tres_text(tres_of(*r.job))); };
constexpr auto kUserId = [](auto& r) { return as::number(r.spec().owner.uid); };
constexpr auto kUserName = [](auto& r) { return as::text(r.spec().owner.name); };
constexpr auto kNoTime = [](auto& /*row*/) { return as::duration(Seconds{0}); };
constexpr auto kNoFederation = [](auto& /*row*/) { return as::text("NA"); };

constexpr auto kJobFields = std::to_array<Field<Row>>({
    {'a', "Account", "ACCOUNT", [](auto& r) { return as::nullable(r.spec().account); }},
    {0, "AccrueTime", "ACCRUE_TIME", accrue_time},
    {0, "admin_comment", "ADMIN_COMMENT", [](auto& r) { return as::nullable(r.spec().admin_comment); }},
    {0, "AllocNodes", "ALLOC_NODES", [](auto& r) { return as::nullable(r.spec().origin.host); }},
    {0, "AllocSID", "ALLOC_SID", [](auto& r) { return as::number(r.spec().origin.session); }},
    {'F', "ArrayJobID", "ARRAY_JOB_ID", [](auto& r) { return as::number(r.job->family()); }},
    {'K', "ArrayTaskID", "ARRAY_TASK_ID", task_id},
    {0, "BatchFlag", "BATCH_FLAG", [](auto& r) { return as::number(r.spec().kind == JobKind::batch); }},
    {'B', "BatchHost", "EXEC_HOST", batch_host},
    {0, "Cluster", "CLUSTER", kCluster},
    {'o', "Command", "COMMAND", [](auto& r) { return as::nullable(command_text(r.spec())); }},
    {'k', "Comment", "COMMENT", [](auto& r) { return as::nullable(r.spec().comment); }},
    {'O', "Contiguous", "CONTIGUOUS", [](auto& r) { return as::number(r.request().contiguous); }},
    {'I', "Cores", "CORES_PER_SOCKET", at_least<&ResourceRequest::cores_per_socket>},
    {0, "cpus-per-task", "CPUS_PER_TASK", kCpusPerTask},
    {0, "CPUsPerTask", "CPUS_PER_TASK", kCpusPerTask},
    {0, "cpus-per-tres", "CPUS_PER_TRES", [](auto& r) { return as::optional(cpus_per_gres_text(r.request())); }},
    {0, "Deadline", "DEADLINE", [](auto& r) { return as::time(r.spec().deadline); }},
    {'E', "Dependency", "DEPENDENCY", [](auto& r) { return as::nullable(dependency_text(r.job->dependencies)); }},
    {0, "DerivedEC", "DERIVED_EC", [](auto& r) { return as::number(wait_status(r.job->worst_step_exit)); }},
    {0, "EligibleTime", "ELIGIBLE_TIME", [](auto& r) { return as::time(r.job->eligible); }},
    {'e', "EndTime", "END_TIME", end_time},
    {'x', "ExcNodes", "EXC_NODES", [](auto& r) { return as::text(fold_hosts(r.request().excluded_nodes)); }},
    {0, "exit_code", "EXIT_CODE", [](auto& r) { return as::number(wait_status(r.job->exit)); }},
    {'f', "Feature", "FEATURES", [](auto& r) { return as::nullable(r.request().constraint); }},
    {0, "Gres", "TRES_PER_NODE", gres<GresScope::node>},
    {'G', "GroupID", "GROUP", [](auto& r) { return as::number(r.spec().owner.gid); }},
    {'g', "GroupName", "GROUP", [](auto& r) { return as::text(r.spec().owner.group_name); }},
    {'i', "JobArrayID", "JOBID", job_id},
    {'A', "JobID", "JOBID", kRawId},
    {0, "LastSchedEval", "LAST_SCHED_EVAL",
     [](auto& r) { return as::time(r.job->started.value_or(r.job->submitted)); }},
    {'W', "Licenses", "LICENSES", [](auto& r) { return as::nullable(r.spec().licenses); }},
    {0, "MaxCPUs", "MAX_CPUS", kCpus},
    {0, "MaxNodes", "MAX_NODES", max_nodes},
    {0, "mem-per-tres", "MEM_PER_TRES", [](auto& r) { return as::optional(memory_per_gres_text(r.request())); }},
    {'c', "MinCPUs", "MIN_CPUS", [](auto& r) { return as::number(r.job->size.min_cpus_per_node); }},
    {'m', "MinMemory", "MIN_MEMORY", min_memory},
    {0, "MinTime", "TIME_MIN", [](auto& r) { return as::duration(r.spec().min_time.value_or(Seconds{0})); }},
    {'d', "MinTmpDisk", "MIN_TMP_DISK", min_tmp_disk},
    {'j', "Name", "NAME", [](auto& r) { return as::text(r.spec().name); }},
    {'y', "Nice", "NICE", [](auto& r) { return as::number(r.spec().nice); }},
    {'N', "NodeList", "NODELIST", nodes},
    {0, "NTPerCore", "NTASKS_PER_CORE", if_given<&ResourceRequest::tasks_per_core>},
    {0, "NTPerNode", "NTASKS_PER_NODE", [](auto& r) { return as::number(r.request().tasks_per_node); }},
    {0, "NTPerSocket", "NTASKS_PER_SOCKET", if_given<&ResourceRequest::tasks_per_socket>},
    {'C', "NumCPUs", "CPUS", kCpus},
    {'D', "NumNodes", "NODES", [](auto& r) { return as::number(node_count(*r.job)); }},
    {0, "NumTasks", "TASKS", [](auto& r) { return as::number(r.job->size.tasks); }},
    {'h', "OverSubscribe", "OVER_SUBSCRIBE", [](auto& r) { return as::text(sharing_text(r.request().sharing)); }},
    {'P', "Partition", "PARTITION", partition},
    {0, "PendingTime", "PENDING_TIME", pending_time},
    {0, "PreemptTime", "PREEMPT_TIME", [](auto& r) { return as::time(preempt_time(*r.job)); }},
    {'p', "Priority", "PRIORITY", priority_fraction},
    {'Q', "PriorityLong", "PRIORITY", priority},
    {'q', "QOS", "QOS", [](auto& r) { return as::nullable(r.spec().qos); }},
    {'r', "Reason", "REASON", [](auto& r) { return as::text(reason_text(*r.job)); }},
    {'R', "ReasonList", "NODELIST(REASON)", reason_or_nodes},
    {'n', "ReqNodes", "REQ_NODES", [](auto& r) { return as::text(fold_hosts(r.request().required_nodes)); }},
    {0, "Requeue", "REQUEUE", [](auto& r) { return as::number(r.spec().requeue.value_or(true)); }},
    {'v', "Reservation", "RESERVATION", [](auto& r) { return as::nullable(r.spec().reservation); }},
    {0, "RestartCnt", "RESTART_COUNT", [](auto& r) { return as::number(r.job->attempt); }},
    {'Y', "SchedNodes", "SCHEDNODES", [](auto& r) { return as::nullable(fold_hosts(r.job->expected_nodes)); }},
    {'z', "SCT", "S:C:T", sockets_cores_threads},
    {'H', "Sockets", "SOCKETS_PER_NODE", at_least<&ResourceRequest::sockets_per_node>},
    {'S', "StartTime", "START_TIME", start_time},
    {'T', "State", "STATE", [](auto& r) { return as::text(state_text(*r.job)); }},
    {'t', "StateCompact", "ST", [](auto& r) { return as::text(state_code(*r.job)); }},
    {0, "StdErr", "STDERR", error_path},
    {0, "StdIn", "STDIN", input_path},
    {0, "StdOut", "STDOUT", output_path},
    {'V', "SubmitTime", "SUBMIT_TIME", [](auto& r) { return as::time(r.job->submitted); }},
    {'J', "Threads", "THREADS_PER_CORE", at_least<&ResourceRequest::threads_per_core>},
    {'L', "TimeLeft", "TIME_LEFT", time_left},
    {'l', "TimeLimit", "TIME_LIMIT", [](auto& r) { return as::duration(r.job->time_limit); }},
    {'M', "TimeUsed", "TIME", [](auto& r) { return as::duration(r.job->elapsed(r.now())); }},
    {0, "tres", "TRES_ALLOC", kTres},
    {0, "tres-alloc", "TRES_ALLOC", kTres},
    {0, "tres-per-job", "TRES_PER_JOB", gres<GresScope::job>},
    {'b', "tres-per-node", "TRES_PER_NODE", gres<GresScope::node>},
    {0, "tres-per-socket", "TRES_PER_SOCKET", gres<GresScope::socket>},
    {0, "tres-per-task", "TRES_PER_TASK", gres<GresScope::task>},
    {'U', "UserID", "UID", kUserId},
    {'u', "UserName", "USER", kUserName},
    {'w', "WCKey", "WCKEY", [](auto& r) { return as::nullable(r.spec().wckey); }},
    {'Z', "WorkDir", "WORK_DIR", [](auto& r) { return as::text(r.spec().directory); }},

    // Of features that Slipway lacks. The misspelt header is Slurm's.
    {0, "AssocID", "ASSOC_ID", as::kZero},
    {0, "BoardsPerNode", "BOARDS_PER_NODE", as::kZero},
    {0, "BurstBuffer", "BURST_BUFFER", as::kNull},
    {0, "BurstBufferState", "BURST_BUFFER_STATE", as::kNull},
    {0, "ClusterFeature", "CLUSTER_FEATURES", as::kNull},
    {0, "Container", "CONTAINER", as::kNull},
    {'X', "CoreSpec", "CORE_SPEC", as::kNotApplicable},
    {0, "DelayBoot", "DELAY_BOOT", kNoTime},
    {0, "HetJobID", "HET_JOB_ID", as::kNotApplicable},
    {0, "HetJobIDSet", "HET_JOB_ID_SET", as::kNotApplicable},
    {0, "HetJobOffset", "HET_JOB_OFFSET", as::kNotApplicable},
    {0, "MCSLabel", "MCSLABEL", as::kNull},
    {0, "Network", "NETWORK", as::kNull},
    {0, "NTPerBoard", "NTASKS_PER_BOARD", as::kZero},
    {0, "Origin", "ORIGIN", kNoFederation},
    {0, "OriginRaw", "ORIGIN_RAW", kNoFederation},
    {0, "PackJobID", "HET_JOB_ID", as::kNotApplicable},
    {0, "PackJobIDSet", "HET_JOB_ID_SET", as::kNotApplicable},
    {0, "PackJobOffset", "HET_JOB_OFFSET", as::kNotApplicable},
    {0, "Prefer", "PREFER", as::kNull},
    {0, "Profile", "PROFILE", [](auto& /*row*/) { return as::text("NotSet"); }},
    {0, "Reboot", "REBOOT", as::kZero},
    {0, "ReqSwitch", "REQ_SWITCH", as::kZero},
    {0, "ResizeTime", "RESIZE_TIME", as::kNotApplicable},
    {'s', "SelectJobInfo", "", [](auto& /*row*/) { return as::text(""); }},
    {0, "SiblingsActive", "ACTIVE_SIBLINGS", kNoFederation},
    {0, "SiblingsActiveRaw", "ACTIVE_SIBLINGS_RAW", kNoFederation},
    {0, "SiblingsViable", "VIABLE_SIBLINGS", kNoFederation},
    {0, "SiblingsViableRaw", "VIALBLE_SIBLINGS_RAW", kNoFederation},
    {0, "SPerBoard", "SOCKETS_PER_BOARD", as::kZero},
    {0, "system_comment", "SYSTEM_COMMENT", as::kNull},
    {0, "tres-bind", "TRES_BIND", as::kNotApplicable},
    {0, "tres-freq", "TRES_FREQ", as::kNotApplicable},
    {0, "Wait4Switch", "WAIT4SWITCH", kNoTime},
});

constexpr auto kStepFields = std::to_array<Field<Row>>({
    {0, "ArrayJobID", "ARRAY_JOB_ID", [](auto& r) { return as::number(r.job->array ? r.job->array->id : JobId{}); }},
    {0, "ArrayTaskID", "ARRAY_TASK_ID", task_id},
    {0, "Cluster", "CLUSTER", kCluster},
    {0, "JobID", "JOB_ID", kRawId},
    {'N', "Nodes", "NODELIST", step_nodes},
    {0, "NumCPUs", "NUM_CPUS", [](auto& r) { return as::number(r.numbered_step ? r.step().tres().cpus : 0); }},
    {'A', "NumTasks", "TASKS", [](auto& r) { return as::number(r.step().tasks()); }},
    {'P', "Partition", "PARTITION", partition},
    {'S', "StartTime", "START_TIME", [](auto& r) { return as::time(r.step().started()); }},
    {'i', "StepID", "STEPID", step_id},
    {'j', "StepName", "NAME", [](auto& r) { return as::text(r.step().name()); }},
    {0, "StepState", "STATE", [](auto& /*row*/) { return as::text(state_name(JobState::running)); }},
    {'l', "TimeLimit", "TIME_LIMIT", [](auto& r) { return as::duration(r.step().time_limit()); }},
    {'M', "TimeUsed", "TIME", [](auto& r) { return as::duration(r.step().elapsed(r.now())); }},
    {'U', "UserID", "UID", kUserId},
    {'u', "UserName", "USER", kUserName},

    // The crossed headers are Slurm's.
    {0, "cpus-per-tres", "CPUS_PER_TRES", [](auto& r) { return as::nullable(cpus_per_gres_text(step_request(r))); }},
    {0, "Gres", "TRES_PER_JOB", step_gres<GresScope::node>},
    {0, "mem-per-tres", "MEM_PER_TRES", [](auto& r) { return as::nullable(memory_per_gres_text(step_request(r))); }},
    {0, "tres-per-job", "TRES_PER_STEP", step_gres<GresScope::job>},
    {'b', "tres-per-node", "TRES_PER_JOB", step_gres<GresScope::node>},
    {0, "tres-per-socket", "TRES_PER_SOCKET", step_gres<GresScope::socket>},
    {0, "tres-per-step", "TRES_PER_STEP", step_gres<GresScope::job>},
    {0, "tres-per-task", "TRES_PER_TASK", step_gres<GresScope::task>},

    // Of features that Slipway lacks, or keeps in another form.
    {0, "Container", "CONTAINER", as::kNull},
    {0, "CPUFreq", "CPU_FREQ", [](auto& r) { return as::text(r.numbered_step ? "Unknown-Unknown:Unknown" : "0-0:0"); }},
    {0, "Network", "NETWORK", as::kNull},
    {0, "tres-bind", "TRES_BIND", as::kNull},
    {0, "tres-freq", "TRES_FREQ", as::kNull},
});

}  // namespace

Fields<Row> job_fields() {
  return kJobFields;
}

Fields<Row> step_fields() {
  return kStepFields;
}

}  // namespace slipway::cli::slurm::queue
