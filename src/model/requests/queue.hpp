// What clients ask about the order of the queue, and why a job waits.
#pragma once

#include "model/job_filter.hpp"
#include "model/limits.hpp"
#include "model/requests/reservation.hpp"
#include "model/scheduling.hpp"

namespace slipway {

// What a priority is made of, before the weights. Each is from 0 to 1 unless the settings leave it as it is.
struct PriorityFactors {
  double age = 0;
  double association = 0;
  double fair_share = 0;
  double job_size = 0;
  double partition = 0;
  double qos = 0;
  TresAmounts tres;
  std::optional<Seconds> predicted_run;  // This and the next two are the adaptive policy's.
  std::optional<Instant> ages_at;
  double adaptive_points = 0;
  double total = 0;  // The priority before it is cut to a whole number.
};

// A job in one of the partitions that it waits in.
struct JobPriority {
  Job job;  // With that partition, and its priority there.
  PriorityFactors factors;
};

struct Priorities {
  std::vector<JobPriority> jobs;  // Those that are eligible and not held, ascending by id.
  PrioritySettings settings;
  std::string cluster;
};

struct ListPriorities {
  using Reply = Priorities;

  JobFilter filter;
};

enum class NodeObstacle : std::uint8_t {
  none,            // It has room for a part of the job.
  out_of_service,  // `subject` is the reason, if one was given.
  excluded,        // By --exclude or --nodelist.
  unsuitable,      // It lacks the features or the layout.
  too_small,       // Even when idle. `subject` is the TRES that falls short, as it is for the next.
  busy,
  not_shared,           // The job or its neighbours want the node to themselves.
  reserved,             // `subject` is the reservation that the job would run into.
  outside_reservation,  // The job is confined to one.
  promised,             // It has room now, and the job would delay the one whose id is `subject`.
};

// Nodes of one partition that stand alike to a job.
struct NodeGroup {
  std::string partition;
  std::vector<std::string> nodes;
  NodeObstacle obstacle = NodeObstacle::none;
  std::string subject;
  std::uint64_t wanted = 0;     // The least of that TRES that the job needs on a node.
  std::uint64_t available = 0;  // The most that one of these nodes has, or has free.
  std::optional<Instant> from;  // When the reservation or the promised job begins.
};

enum class Knob : std::uint8_t { time_limit, nodes, tasks, cpus_per_task, memory, gpus, partition };

// One change with which the job would start now.
struct Alternative {
  Knob knob = Knob::time_limit;
  std::uint64_t value = 0;  // In seconds or MiB for a time or memory. Memory and GPUs keep the scope that they had.
  std::string partition;
};

struct Explanation {
  Job job;  // With its present reason, priority and expected start.
  Instant now;
  PriorityPolicy policy = PriorityPolicy::adaptive;
  PriorityFactors factors;
  std::optional<LimitHit> limit;
  std::vector<Job> awaited;  // Those that it depends on, as far as they are in memory and the caller may see them.
  std::vector<LicenseView> licenses;  // Those that it asks for.
  std::optional<Reservation> reservation;
  std::vector<NodeGroup> groups;
  std::uint64_t jobs_ahead = 0;  // That could use its nodes. An array counts once.
  std::vector<Job> ahead;        // The first few of them that the caller may see.
  std::vector<Alternative> alternatives;
};

struct ExplainJob {
  using Reply = Explanation;

  JobRef job;
};

struct Timing {
  std::uint64_t count = 0;
  Duration last{0};
  Duration longest{0};
  Duration total{0};
};

struct CallTiming {
  std::string name;  // Of the request, or of the user.
  std::uint32_t id = 0;
  Timing timing;
};

// What the core has done. An array's tasks count one by one.
struct QueueCounts {
  std::uint64_t submitted = 0;
  std::uint64_t started = 0;
  std::uint64_t completed = 0;
  std::uint64_t cancelled = 0;
  std::uint64_t failed = 0;
  std::uint64_t preempted = 0;
  std::uint64_t backfilled = 0;
  std::uint64_t passes = 0;
  std::uint64_t total_depth = 0;  // How many jobs the passes have looked at.
  std::uint64_t last_depth = 0;
  std::uint64_t total_planned = 0;
  std::uint64_t last_planned = 0;
  std::uint64_t queue_length = 0;  // The records that wait only for resources or limits.
};

struct Diagnostics {
  Instant now;
  Instant since;
  QueueCounts counts;
  std::uint64_t pending_jobs = 0;
  std::uint64_t running_jobs = 0;
  Timing passes;
  Timing forecasts;
  Timing commits;
  std::vector<CallTiming> by_request;
  std::vector<CallTiming> by_user;
  std::uint32_t threads = 0;
  std::uint64_t backfilled_ever = 0;  // Since the controller started, whatever has been reset.
  std::optional<Instant> last_pass;
};

struct Diagnose {
  using Reply = Diagnostics;

  bool reset = false;  // For admins.
};

}  // namespace slipway
