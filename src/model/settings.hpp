// The cluster's configuration as plain values. src/config reads it from slurm.conf text.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/time.hpp"
#include "model/container.hpp"
#include "model/grid_settings.hpp"
#include "model/host_role.hpp"
#include "model/resources.hpp"
#include "model/scheduling.hpp"

namespace slipway {

struct Hardware {
  std::uint32_t cpus = 0;
  std::uint32_t boards = 1;
  std::uint32_t sockets = 1;  // On all boards together.
  std::uint32_t cores_per_socket = 1;
  std::uint32_t threads_per_core = 1;
  Mebibytes memory;
  Mebibytes tmp_disk;

  bool operator==(const Hardware&) const = default;
};

enum class GpuVendor : std::uint8_t { nvidia, amd };

// What is known of one GPU. Any of it may be missing.
struct GpuDevice {
  std::string type;
  std::string model;
  std::string uuid;
  Mebibytes memory;
  std::string file;
  GpuVendor vendor = GpuVendor::nvidia;
  std::optional<std::uint32_t> vendor_index;  // As the vendor's libraries count, when they can see every GPU.
  std::vector<std::uint32_t> near_cores;      // By hwloc's logical numbers, as Cores= in gres.conf.

  bool operator==(const GpuDevice&) const = default;
};

enum class InitialNodeState : std::uint8_t { up, drained, down, future };

struct NodeSettings {
  std::string name;
  std::string address;  // NodeAddr and NodeHostname are only shown: agents dial the controller.
  std::string host_name;
  Hardware hardware;          // Zero CPUs or memory stand for what the node's agent detects.
  Mebibytes reserved_memory;  // MemSpecLimit.
  std::vector<Gres> gres;
  std::vector<GpuDevice> gpus;  // In the order of their numbers. Empty if neither gres.conf nor the agent names them.
  std::vector<std::string> features;
  std::uint32_t weight = 1;  // Lighter nodes are used first.
  InitialNodeState initial_state = InitialNodeState::up;
  std::string reason;
};

// Set for the cluster or for a partition. A partition's own values win.
struct JobDefaults {
  MemoryRequest default_memory;  // Per CPU or per node.
  MemoryRequest max_memory;      // Per CPU or per node.
  Mebibytes memory_per_gpu;      // Zero for none, as is the next.
  std::uint32_t cpus_per_gpu = 0;
};

enum class PartitionState : std::uint8_t {
  up,
  down,      // Takes jobs and starts none.
  drain,     // Takes none and starts those that it has.
  inactive,  // Neither.
};

// An empty "allowed" list allows all.
struct Partition {
  std::string name;
  std::vector<std::string> nodes;  // With ALL and node sets expanded, in the order of Settings::nodes.
  bool is_default = false;
  bool hidden = false;
  PartitionState state = PartitionState::up;
  Seconds max_time = kUnlimited;
  std::optional<Seconds> default_time;
  std::uint32_t min_nodes = 0;
  std::optional<std::uint32_t> max_nodes;
  std::optional<std::uint32_t> max_cpus_per_node;  // For all of the partition's jobs on a node together.
  JobDefaults defaults;
  Sharing sharing = Sharing::shared;  // From OverSubscribe=EXCLUSIVE and ExclusiveUser.
  bool least_loaded_first = false;    // LLN.
  std::uint32_t priority_tier = 1;
  std::uint32_t priority_job_factor = 1;
  bool root_only = false;
  bool disable_root_jobs = false;
  std::vector<std::string> allowed_groups;
  std::vector<std::string> allowed_accounts;
  std::vector<std::string> denied_accounts;
  std::vector<std::string> allowed_qos;
  std::vector<std::string> denied_qos;
  std::vector<std::string> allowed_submit_hosts;  // AllocNodes.
  std::string qos;                                // Its limits hold for the partition's jobs, whatever their own QOS.
  TresAmounts billing_weights;
  std::string billing_weights_text;         // As written, which is how it is shown.
  std::optional<PreemptMode> preempt_mode;  // How its own jobs are preempted. Without it, the cluster's way.
  Seconds grace_time{0};
  bool requires_reservation = false;

  bool admits_groups(const std::vector<std::string>& groups) const;
};

// EnforcePartLimits: whether a job beyond a partition's size or time limits is refused, or left to wait.
enum class LimitEnforcement : std::uint8_t { none, any_partition, all_partitions };

// What the site has set for every run on a node.
struct RunPolicy {
  Seconds kill_wait{30};  // Between SIGTERM and SIGKILL.
  Seconds over_time_limit{0};
  Seconds unkillable_timeout{60};  // How long after SIGKILL a process is reported as stuck.
  std::string prolog;              // This and the next run as the agent's user, on each of a job's nodes.
  std::string epilog;
  std::string task_prolog;
  std::string task_epilog;
  Seconds prolog_timeout{300};  // Also for the task prolog, as the next is for the task epilog.
  Seconds epilog_timeout{300};
  std::vector<std::string> unpropagated_limits;  // By Slurm's names, such as MEMLOCK.
  std::string tmp_fs = "/tmp";
  Seconds notify_time{60};  // From the warning of a job that asked for one to SIGKILL or SIGSTOP.
  ContainerPolicy containers;
};

// HealthCheckNodeState.
enum class CheckedWhen : std::uint8_t { always, idle, busy };

// What each node's agent holds of the configuration. All else that it needs comes with each launch.
struct Upkeep {
  std::string health_check_program;
  Seconds health_check_interval{0};  // Zero for only when the agent starts, and when the program changes.
  CheckedWhen health_check_when = CheckedWhen::always;
  std::string reboot_program;

  bool operator==(const Upkeep&) const = default;
};

struct Settings {
  std::string cluster_name = "linux";
  std::vector<NodeSettings> nodes;  // In host_less() order.
  std::vector<Partition> partitions;
  std::vector<std::string> gres_types;
  JobDefaults defaults;

  bool whole_nodes = false;          // SelectType=select/linear.
  bool whole_cores = false;          // CR_Core.
  bool memory_is_consumable = true;  // Unless SelectTypeParameters names a CR_ unit without _Memory.
  bool least_loaded_first = false;   // CR_LLN.
  LimitEnforcement enforce_partition_limits = LimitEnforcement::none;

  std::uint64_t first_job_id = 1;
  std::uint32_t max_array_size = 1'000'001;  // One more than the largest task number.
  std::uint64_t max_job_count = 10'000'000;  // Unfinished records.
  Seconds min_job_age{300};                  // How long squeue and scontrol still know a finished job.
  Seconds requeue_delay{5};                  // RequeueDelay, an added key.
  Seconds node_timeout{0};        // SlurmdTimeout: a node that is silent this long is set down. Zero for never.
  bool return_to_service = true;  // ReturnToService: such a node takes work again when it comes back.
  bool requeue = true;            // JobRequeue.
  bool append_to_files = false;   // JobFileAppend.
  bool kill_invalid_dependents = false;
  std::string admin_user;    // SlurmUser.
  std::string mail_program;  // Empty for /bin/mail or /usr/bin/mail.
  std::string mail_domain;
  std::uint32_t max_request_rate = 20'000;  // MaxRequestRate, an added key: a second, for each user. Zero for any.

  RunPolicy run_policy;
  bool kill_on_bad_exit = false;
  std::uint32_t max_step_count = 1'000'000;
  std::uint32_t max_tasks_per_node = 512;

  PrioritySettings priority;
  BackfillSettings backfill;
  PreemptSettings preemption;
  Enforcement enforce;
  Privacy privacy;
  std::vector<License> licenses;
  Seconds reservation_overrun{0};
  std::optional<Seconds> purge_jobs_after;
  std::string job_submit_script;  // The text of job_submit.lua, if it is in use.
  Duration job_submit_timeout = Seconds{1};
  GridSettings grid;

  Upkeep upkeep;
  Seconds reboot_timeout{600};                            // ResumeTimeout.
  Seconds certificate_lifetime = std::chrono::days{365};  // An agent renews its own halfway through.
  std::optional<HostRole> munge_role;  // MungeEnrolment: what a host becomes that joins by MUNGE, if any may.
  std::string munge_socket;            // From AuthInfo. Empty for the usual one.

  const Partition* find_partition(std::string_view name) const;
  const Partition* default_partition() const;
};

// A configuration as it is stored and sent: slurm.conf with its includes in place, gres.conf and job_submit.lua.
struct ConfigText {
  std::string main;
  std::string gres;
  std::string job_submit;

  bool operator==(const ConfigText&) const = default;
};

struct KeyValue {
  std::string key;
  std::string value;
};

}  // namespace slipway
