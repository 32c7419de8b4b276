// What clients ask of the controller. Each request names the type of its reply.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "base/error.hpp"
#include "model/access_tokens.hpp"
#include "model/host_role.hpp"
#include "model/job_filter.hpp"
#include "model/node.hpp"
#include "model/requests/account.hpp"
#include "model/requests/admin.hpp"
#include "model/requests/booking.hpp"
#include "model/requests/config.hpp"
#include "model/requests/history.hpp"
#include "model/requests/queue.hpp"
#include "model/requests/reservation.hpp"
#include "model/requests/step.hpp"

namespace slipway {

constexpr std::size_t kMaxScriptBytes = 4 << 20;
constexpr std::size_t kMaxEnvironmentBytes = 4 << 20;

// No command retries a change for longer, so the controller need not remember its answer for much longer.
constexpr Seconds kLongestRetry{300};

struct Submitted {
  JobId id{};
  std::string cluster;
  // For a test only: when and where the job would start, if every job ahead of it used its whole time limit.
  Instant start;
  std::string partition;
  Allocation allocation;
  std::vector<std::string> messages;  // From the site's job_submit.lua.
  std::optional<Error> unfit;         // Why no nodes could hold it, if it was accepted all the same.
};

// What job_submit.lua has set, which needs no admin. It is never on the wire.
struct SiteWord {
  bool nice = false;
  bool priority = false;
  bool admin_comment = false;
  bool time_limit = false;
};

struct SubmitJob {
  using Reply = Submitted;

  JobSpec spec;
  std::string script;
  std::vector<std::string> environment;  // NAME=value.
  std::optional<IndexSet> array;
  std::uint32_t array_throttle = 0;
  Dependencies dependencies;
  std::optional<Instant> begin;
  bool hold = false;
  bool test_only = false;
  std::vector<std::string> clusters;  // If not empty, it must hold this cluster's name or "all".
  std::vector<Predecessor> predecessors;
  SiteWord by_site;
};

struct JobProblem {
  JobRef job;
  Error error;
};

// A request on several jobs does what it can, and lists the rest.
struct JobsChanged {
  std::uint64_t count = 0;
  std::vector<JobProblem> problems;
  std::vector<std::string> messages;  // From the site's job_submit.lua.
};

// Jobs that the filter does not name by id are passed over if they have finished or are not the caller's to end.
struct CancelJobs {
  using Reply = JobsChanged;

  JobFilter filter;
};

struct SignalJobs {
  using Reply = JobsChanged;

  JobFilter filter;
  int signal = 0;
  SignalScope scope = SignalScope::steps;
};

enum class HoldAction : std::uint8_t {
  hold,       // An admin's hold if the caller is one, otherwise a user's.
  user_hold,  // One that the owner may release.
  release,    // Of any hold, and of the error state.
  release_user_hold,
  clear_error,
  admin_hold,  // Only for operators.
};

struct HoldJobs {
  using Reply = JobsChanged;

  std::vector<JobRef> jobs;
  HoldAction action = HoldAction::hold;
};

struct RequeueJobs {
  using Reply = JobsChanged;

  std::vector<JobRef> jobs;
  bool hold = false;
  bool force = false;  // Also a job that did not ask to be run again.
};

// For admins. A suspended job gives up its CPUs, and keeps its memory and GPUs.
struct SuspendJobs {
  using Reply = JobsChanged;

  std::vector<JobRef> jobs;
  bool resume = false;
};

// Only what is set changes.
struct JobUpdate {
  std::optional<std::string> name;
  std::optional<std::string> comment;
  std::optional<std::string> admin_comment;
  std::optional<std::string> wckey;
  std::optional<std::vector<MailEvent>> mail_events;
  std::optional<std::string> mail_recipient;
  std::optional<bool> requeue;
  std::optional<std::uint32_t> array_throttle;
  std::optional<Seconds> time_limit;  // Only an admin may raise it.
  std::optional<Seconds> time_limit_change;
  std::optional<Instant> end_time;        // Of a running job.
  std::optional<std::int32_t> nice;       // Only an admin may lower it.
  std::optional<std::uint32_t> priority;  // Zero holds the job.

  // These need a pending job.
  std::optional<std::string> account;
  std::optional<std::string> qos;
  std::optional<std::vector<std::string>> partitions;
  std::optional<Seconds> min_time;
  std::optional<Instant> begin;
  std::optional<Instant> deadline;
  std::optional<Dependencies> dependencies;
  std::optional<std::string> directory;
  std::optional<std::string> input;
  std::optional<std::string> output;
  std::optional<std::string> error;
  std::optional<std::uint32_t> min_nodes;
  std::optional<std::uint32_t> max_nodes;
  std::optional<std::uint32_t> tasks;
  std::optional<std::uint32_t> tasks_per_node;
  std::optional<std::uint32_t> cpus_per_task;
  std::optional<std::uint32_t> min_cpus_per_node;
  std::optional<MemoryRequest> memory;
  std::optional<Mebibytes> tmp_disk;
  std::optional<std::vector<GresRequest>> gres;  // In place of those of the same scopes.
  std::optional<std::string> constraint;
  std::optional<std::vector<std::string>> required_nodes;
  std::optional<std::vector<std::string>> excluded_nodes;
  std::optional<Sharing> sharing;
  std::optional<bool> contiguous;
  std::optional<std::string> reservation;
  std::optional<std::string> licenses;
  std::optional<std::vector<Predecessor>> predecessors;  // In place of its dependencies.
  std::optional<std::vector<std::string>> arguments;
  std::optional<std::vector<std::string>> environment;

  // From qalter. The controller works out the rest of the update from these, as it does for a submission.
  std::optional<GridRequest> grid;
  bool has_new_wants = false;  // Without it, `grid` changes only what is shown and how the job is started.
  std::optional<std::int32_t> grid_priority;
  std::optional<ResourceRequest> resources;
  std::optional<RunTerms> terms;
  std::optional<Key> environment_key;  // Never on the wire.
};

struct UpdateJobs {
  using Reply = JobsChanged;

  std::vector<JobRef> jobs;
  JobUpdate update;
  SiteWord by_site;
};

enum class NodeAction : std::uint8_t {
  none,
  drain,
  down,  // Its jobs are requeued, or end as NODE_FAIL.
  resume,
  undrain,
  idle,    // As resume, and no error where the node is already in service.
  reboot,  // Once it is idle.
  cancel_reboot,
};

struct UpdateNodes {
  using Reply = Done;

  std::vector<std::string> nodes;
  NodeAction action = NodeAction::none;
  std::optional<std::string> reason;
  std::optional<std::string> comment;
  std::vector<KeyValue> settings;  // Keys of a NodeName line, such as Features or Weight.
  bool hold_jobs = false;          // With a drain: the jobs that cannot start without these nodes, until they resume.
  bool asap = false;               // With a reboot: the nodes take no more jobs before it.
  AfterReboot after_reboot = AfterReboot::as_before;
};

struct UpdatePartition {
  using Reply = Done;

  std::string name;
  std::vector<KeyValue> settings;  // Keys of a PartitionName line.
};

struct Token {
  std::string text;
  std::string address;  // Where the controller listens.
  Instant expires;
};

struct IssueToken {
  using Reply = Token;

  HostRole role = HostRole::full;
  Seconds lifetime{0};
};

// Jobs in the form of wire/packed_job.hpp.
struct PackedJobs {
  std::vector<std::string> patterns;
  std::string entries;
};

// Ascending by id. A folded record is listed whole if any of its tasks is asked for.
struct JobList {
  std::vector<Job> jobs;
  std::vector<Step> steps;  // Of those jobs, if asked for. Ascending by run.
  Instant now;
  std::string cluster;
  std::vector<std::string> hidden_partitions;  // From this caller.
  std::optional<JobId> more_after;             // Of a page that is not the last: where the next begins.
  std::vector<PackedJobs> packed;              // How the queue travels. Client unpacks it into `jobs`.
};

// Unfinished jobs, and those that finished within MinJobAge. They come a page at a time, so that a long list holds up
// nobody else.
struct ListJobs {
  using Reply = JobList;

  JobFilter filter;
  bool with_steps = false;  // Those that wait or run.
  JobId after{};
};

// Every job that existed at some moment from `since` to `until`.
struct ListHistory {
  using Reply = JobList;

  JobFilter filter;
  std::optional<Instant> since;
  std::optional<Instant> until;
  bool all_attempts = false;  // Earlier attempts come before the job itself.
  bool with_steps = false;    // Those that started.

  // A long history is read in pages: at most about `limit` jobs, of those with higher ids than `after`.
  JobId after{};
  std::optional<std::uint32_t> limit;
};

struct ClusterView {
  std::string name;
  std::string controller_host;
  std::string controller_address;
  std::string controller_version;
  Instant controller_started;
  Instant now;
  std::uint64_t config_version = 0;
  std::vector<KeyValue> config;  // As `scontrol show config` lists it.
  std::vector<Partition> partitions;
  std::vector<std::string> hidden_partitions;  // From this caller.
  std::vector<Node> nodes;
  std::uint64_t pending_jobs = 0;
  std::uint64_t running_jobs = 0;         // With those that are completing.
  std::vector<Reservation> reservations;  // Without who may use them.
  PreemptMode preempt_mode = PreemptMode::off;
  bool bill_by_largest = false;
  GridSettings grid;
  std::vector<License> licenses;
  std::string store;                  // A path, or a URL without its password.
  std::vector<std::string> standbys;  // The addresses of the controllers that wait for the lease.
  std::string web_address;            // The URL of the HTTP API and the dashboard.
};

struct DescribeCluster {
  using Reply = ClusterView;
};

struct Script {
  std::string text;
  std::vector<std::string> environment;  // As submitted. Only for the job's owner.
};

// For the job's owner and admins.
struct FetchScript {
  using Reply = Script;

  JobRef job;
  bool with_environment = false;  // A job with no script then has an empty one.
};

struct JobOutcome {
  bool finished = false;
  bool succeeded = false;
  ExitStatus exit;  // The highest among an array's tasks.
};

// Answered when the job or the whole array has finished, or with `finished` false after a few seconds.
struct AwaitJob {
  using Reply = JobOutcome;

  JobId job{};
};

// The position of an alternative is its number on the wire: only append.
using Change = std::variant<SubmitJob, CancelJobs, SignalJobs, HoldJobs, RequeueJobs, UpdateJobs, UpdateNodes,
                            UpdatePartition, IssueToken, SuspendJobs, CreateStep, SignalStep, ReleaseJob, OpenVisit,
                            EditAccounts, ChangeReservation, PurgeHistory, BookNodes, CancelBookings, ApplyConfig,
                            ReloadConfig, EditConfig, RevokeHost, RevokeToken, IssueAccessToken, RevokeAccessToken>;
// Answered from what has been committed.
using Query = std::variant<ListJobs, ListHistory, DescribeCluster, FetchScript, AwaitJob, AwaitRun, DescribeAccounts,
                           SummarizeUsage, FetchConfig, ListConfigs, ListEvents, ExamineStore>;
// Answered by the core, or by a node.
using Inquiry = std::variant<MeasureJob, DescribeShares, ListReserves, ListPriorities, ExplainJob, Diagnose,
                             DescribeHosts, ListTokens, ExamineHost, ListAccessTokens>;
using Request = std::variant<Change, Query, Inquiry>;
using Reply =
    std::variant<Error, Done, Submitted, JobsChanged, Token, JobList, ClusterView, Script, JobOutcome, StepCreated,
                 VisitOpened, RunProgress, Measurements, AccountsView, Shares, ReservationChanged, Reserves,
                 UsageSummary, Purged, Priorities, Explanation, Diagnostics, Booked, StoredConfig, ConfigHistory,
                 ConfigApplied, Hosts, Tokens, Examination, StoreReport, Events, AccessTokens, AccessTokenIssued>;

}  // namespace slipway
