// All that the core knows. The other files of this folder are the rules that change it.
#pragma once

#include <absl/container/btree_set.h>

#include <deque>
#include <map>
#include <set>
#include <unordered_map>

#include "core/accounting/points_book.hpp"
#include "core/answers/outlook.hpp"
#include "core/changes.hpp"
#include "core/job_table.hpp"
#include "core/namesakes.hpp"
#include "sched/pass.hpp"

namespace slipway::core {

// Of an array with unfinished tasks.
struct ArrayProgress {
  std::uint32_t unfinished_records = 0;
  std::uint32_t running = 0;
  std::set<JobId> throttled;
};

struct Timer {
  Instant at;
  JobId job{};
  std::optional<MailEvent> mail;  // Without one, the job is reviewed.

  auto operator<=>(const Timer&) const = default;
};

// A pass that starts jobs, while it is under way.
struct Round {
  sched::Pass pass;
  std::map<JobId, sched::Verdict> waiting;
  std::uint64_t depth = 0;
  bool has_started_any = false;
};

// An outlook, while it is being worked out.
struct Forecast {
  sched::Pass pass;
  std::unordered_map<const sched::Line*, std::uint32_t> limits;  // Positions among those of the outlook.
  JobId next_job{};
  Outlook outlook;
};

struct State {
  Instant now;
  std::shared_ptr<const Settings> settings;
  JobTable jobs{JobId{1}};
  std::map<RunId, Step> steps;  // Those that wait or run.
  sched::Inventory nodes;
  std::map<std::string, NodeStatus> departed;  // Removed, and without jobs.
  std::shared_ptr<const Accounts> accounts;
  std::map<std::string, Reservation> reservations;
  std::uint32_t last_reservation = 0;
  std::unique_ptr<sched::Ledger> ledger;
  PointsBook points;
  sched::Experience experience;
  QueueCounts counts;
  Changes changes;

  // The rest follows from the above, and is rebuilt at start-up.
  sched::Queue queue;
  std::optional<sched::Ranker> ranker;
  sched::Calendar calendar;
  std::optional<Instant> reservations_due;
  Instant usage_reset_due;
  std::set<JobId> suspended_by_preemption;
  std::uint64_t unfinished_records = 0;
  std::unordered_map<JobId, ArrayProgress> arrays;
  Namesakes namesakes;
  std::unordered_map<JobId, std::set<JobId>> dependents;
  std::map<RunId, ClientProcess> clients;
  absl::btree_set<Timer> timers;
  std::map<std::string, Instant> silent_since;
  std::set<std::string> leaving;
  std::set<std::string> rebooting;
  bool inventory_is_stale = false;

  // A queue of work rather than calls, so that a long chain of dependencies cannot overflow the stack.
  std::deque<JobId> to_review;
  std::vector<JobId> to_forget;  // Once those that wait for them have been reviewed.
  bool pass_needed = false;
  std::optional<Instant> pass_due;  // When time alone may let a job start.
  std::vector<JobId> explained;     // Those that the last pass gave a reason other than priority.
  std::set<sched::NodeIndex> changed_nodes;

  // Work that may pause. No pass begins until every job has been reviewed.
  std::optional<JobId> reviewed_up_to;
  std::optional<Round> round;
  std::optional<Forecast> forecast;

  void wake(JobId id) { to_review.push_back(id); }
  void wake_at(Instant at, JobId id) { timers.insert({at, id}); }
  void pass_at(Instant at) { pass_due = std::min(at, pass_due.value_or(at)); }
};

}  // namespace slipway::core
