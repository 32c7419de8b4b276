#include "model/job_variables.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/host_list.hpp"
#include "base/text.hpp"

namespace slipway {
namespace {

std::string per_node(const Allocation& allocation, auto count_on) {
  std::vector<std::uint32_t> counts(allocation.size());
  std::ranges::transform(allocation, counts.begin(), count_on);
  return fold_counts(counts);
}

void describe_job(Variables& variables, const Job& job) {
  const JobSpec& spec = *job.spec;
  variables.set("SLURM_JOB_ID", std::to_underlying(job.id));
  variables.set("SLURM_JOBID", std::to_underlying(job.id));
  variables.set("SLURM_JOB_NAME", spec.name);
  variables.set("SLURM_JOB_USER", spec.owner.name);
  variables.set("SLURM_JOB_UID", std::to_underlying(spec.owner.uid));
  variables.set("SLURM_JOB_GID", std::to_underlying(spec.owner.gid));
  variables.set("SLURM_JOB_PARTITION", job.partition);
  variables.set("SLURM_JOB_START_TIME", unix_seconds(*job.started));
  variables.set_if(job.time_limit != kUnlimited, "SLURM_JOB_END_TIME",
                   unix_seconds(*job.started + job.suspended_before + job.time_limit));
  variables.set_unless_empty("SLURM_JOB_ACCOUNT", spec.account);
  variables.set_unless_empty("SLURM_JOB_QOS", spec.qos);
  variables.set_unless_empty("SLURM_JOB_RESERVATION", spec.reservation);
  variables.set_unless_empty("SLURM_JOB_CONSTRAINTS", spec.resources.constraint);
  variables.set("SLURM_SUBMIT_DIR", spec.origin.directory);
  variables.set("SLURM_SUBMIT_HOST", spec.origin.host);
  variables.set_unless_zero("SLURM_RESTART_COUNT", std::to_underlying(job.attempt));

  const bool in_array = job.array.has_value();
  const ArrayPart array = job.array.value_or(ArrayPart{});
  variables.set_if(in_array, "SLURM_ARRAY_JOB_ID", std::to_underlying(array.id));
  variables.set_if(in_array, "SLURM_ARRAY_TASK_ID", job.task().value_or(0));
  variables.set_if(in_array, "SLURM_ARRAY_TASK_COUNT", array.count);
  variables.set_if(in_array, "SLURM_ARRAY_TASK_MIN", array.first);
  variables.set_if(in_array, "SLURM_ARRAY_TASK_MAX", array.last);
  variables.set_if(in_array, "SLURM_ARRAY_TASK_STEP", array.step);
}

void describe_nodes(Variables& variables, const Job& job) {
  const std::string nodes = fold_hosts(node_names(job.allocation));
  variables.set("SLURM_JOB_NODELIST", nodes);
  variables.set("SLURM_NODELIST", nodes);
  variables.set("SLURM_JOB_NUM_NODES", job.allocation.size());
  variables.set("SLURM_NNODES", job.allocation.size());
  variables.set("SLURM_NODE_ALIASES", "(null)");
  // Open MPI takes these to mean that a process manager is listening.
  variables.remove("SLURM_STEP_ID");
  variables.remove("SLURM_STEPID");
}

void describe_tasks(Variables& variables, const Job& job) {
  const ResourceRequest& asked = job.spec->resources;
  const bool tasks_given = asked.tasks != 0 || asked.tasks_per_node != 0 || asked.tasks_per_gpu != 0;
  // Without a number of tasks, there is room for as many as the CPUs allow.
  const auto tasks_on = [&](const NodeShare& share) {
    return tasks_given ? share.tasks : std::max(share.tasks, share.cpus / job.size.cpus_per_task);
  };
  variables.set("SLURM_TASKS_PER_NODE", per_node(job.allocation, tasks_on));
  variables.set("SLURM_JOB_CPUS_PER_NODE", per_node(job.allocation, [](const NodeShare& share) { return share.cpus; }));
  variables.set_if(tasks_given, "SLURM_NTASKS", job.size.tasks);
  variables.set_if(tasks_given, "SLURM_NPROCS", job.size.tasks);
  variables.set_if(asked.cpus_per_task != 0, "SLURM_CPUS_PER_TASK", job.size.cpus_per_task);
  variables.set_unless_zero("SLURM_NTASKS_PER_NODE", asked.tasks_per_node);
  variables.set_unless_zero("SLURM_NTASKS_PER_SOCKET", asked.tasks_per_socket);
  variables.set_unless_zero("SLURM_NTASKS_PER_CORE", asked.tasks_per_core);
  variables.set_unless_zero("SLURM_THREADS_PER_CORE", asked.threads_per_core);
  variables.set_if(asked.overcommit, "SLURM_OVERCOMMIT", 1);

  const MemoryRequest& memory = job.size.memory;
  const bool in_proportion = memory.scope == MemoryScope::unset;
  variables.set_if(memory.scope == MemoryScope::cpu, "SLURM_MEM_PER_CPU", memory.amount.count);
  variables.set_if(memory.scope == MemoryScope::gpu, "SLURM_MEM_PER_GPU", memory.amount.count);
  variables.set_if(in_proportion || (memory.scope == MemoryScope::node && memory.amount.count != 0),
                   "SLURM_MEM_PER_NODE", job.allocation.front().memory.count);
}

// "2" or "v100:2", as the option was written.
std::string gpus_asked(const ResourceRequest& asked, GresScope scope) {
  std::vector<std::string> entries;
  for (const GresRequest& wanted : asked.gres) {
    if (wanted.scope != scope || wanted.gres.name != kGpu) continue;
    entries.push_back(fmt::format("{}{}{}", wanted.gres.type, wanted.gres.type.empty() ? "" : ":", wanted.gres.count));
  }
  return join(entries, ",");
}

void describe_gpus(Variables& variables, const ResourceRequest& asked) {
  variables.set_unless_empty("SLURM_GPUS", gpus_asked(asked, GresScope::job));
  variables.set_unless_empty("SLURM_GPUS_PER_TASK", gpus_asked(asked, GresScope::task));
  variables.set_unless_empty("SLURM_GPUS_PER_SOCKET", gpus_asked(asked, GresScope::socket));
  variables.set_unless_zero("SLURM_CPUS_PER_GPU", asked.cpus_per_gpu);
  variables.set_unless_zero("SLURM_NTASKS_PER_GPU", asked.tasks_per_gpu);
}

}  // namespace

Variables job_variables(const Job& job, std::string_view cluster) {
  Variables variables;
  variables.set("SLURM_CLUSTER_NAME", cluster);
  describe_job(variables, job);
  describe_nodes(variables, job);
  describe_tasks(variables, job);
  describe_gpus(variables, job.spec->resources);
  return variables;
}

}  // namespace slipway
