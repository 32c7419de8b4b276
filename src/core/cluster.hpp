// The cluster's state machine. It has no I/O, clock or threads: commands and the time go in, and Changes come out.
#pragma once

#include <memory>
#include <set>
#include <span>

#include "core/answers/outlook.hpp"
#include "core/changes.hpp"
#include "model/booking_days.hpp"
#include "model/caller.hpp"
#include "model/requests.hpp"

namespace slipway::core {

struct State;

class Cluster {
 public:
  // What the store kept: the live jobs, with the lead of each one's array.
  struct Saved {
    std::vector<wire::SharedPack> jobs;  // Ascending.
    std::vector<NodeStatus> nodes;
    JobId last_id{};
    std::vector<Step> steps;  // Those that wait or run.
    Accounts accounts = initial_accounts();
    std::vector<Reservation> reservations;
    std::vector<UsageRecord> usage;
    std::vector<Job> latest_finished;  // In the order of their ends, for the adaptive policy to learn from.
    std::uint32_t last_reservation = 0;
    std::vector<PointsUse> points;
  };

  Cluster(std::shared_ptr<const Settings> settings, Saved saved, Instant now);
  Cluster(Cluster&& other) noexcept;
  Cluster& operator=(Cluster&& other) noexcept;
  ~Cluster();

  // `request.spec` must already name the stored script and environment.
  Result<Submitted> submit(const Caller& caller, SubmitJob request, Instant now);
  JobsChanged cancel(const Caller& caller, const CancelJobs& request, Instant now);
  JobsChanged signal(const Caller& caller, const SignalJobs& request, Instant now);
  JobsChanged hold(const Caller& caller, const HoldJobs& request, Instant now);
  JobsChanged requeue(const Caller& caller, const RequeueJobs& request, Instant now);
  JobsChanged update(const Caller& caller, const UpdateJobs& request, Instant now);
  JobsChanged suspend(const Caller& caller, const SuspendJobs& request, Instant now);
  Result<Done> release(const Caller& caller, const ReleaseJob& request, Instant now);
  // Passes are left for the caller to fill in, in these replies and in each Launch.
  Result<StepCreated> create_step(const Caller& caller, const CreateStep& request, Instant now);
  Result<VisitOpened> open_visit(const Caller& caller, const OpenVisit& request, StepId number, Instant now);
  Result<Done> signal_step(const Caller& caller, const SignalStep& request, Instant now);
  Result<Done> update_nodes(const Caller& caller, const UpdateNodes& request, Instant now);
  Result<Done> edit_accounts(const Caller& caller, const EditAccounts& request, Instant now);
  Result<ReservationChanged> change_reservation(const Caller& caller, const ChangeReservation& request, Instant now);
  Result<Booked> book_nodes(const Caller& caller, const BookNodes& request, const BookingCalendar& calendar,
                            Instant now);
  Result<Done> cancel_bookings(const Caller& caller, const CancelBookings& request, const BookingCalendar& calendar,
                               Instant now);
  void reconfigure(std::shared_ptr<const Settings> settings, Instant now);

  void node_connected(const std::string& node, const NodeFacts& facts, std::span<const RunId> runs, Instant now);
  void node_disconnected(const std::string& node, Instant now);
  void node_holds(const std::string& node, std::uint64_t config_version, Instant now);
  void reboot_failed(const std::string& node, Instant issued, const std::string& why, Instant now);
  void node_health(const std::string& node, const NodeHealth& health, Instant now);
  void client_gone(const std::string& agent, RunId run, Instant now);
  void script_ended(const std::string& node, const RunEnded& report, Instant now);
  void run_ended(const std::string& node, const RunEnded& report, Instant now);

  // Lends the core finished jobs from the history for the next command, so that a dependency can name them.
  void recall(const std::vector<Job>& jobs, Instant now);

  // Fires the timers that are due, starts the jobs that can start, and hands over all that changed since the last call.
  Changes settle(Instant now, const sched::IsTimeUp& is_time_up = sched::never);

  // Goes on with what there was no time for. Any command may come in between.
  void carry_on(Instant now, const sched::IsTimeUp& is_time_up);
  bool is_reviewing() const;
  bool is_passing() const;
  std::optional<Instant> next_timer() const;

  // These change nothing.
  void rehearse(std::shared_ptr<const Settings> settings, ConfigApplied& report, Instant now);
  std::optional<Outlook> go_on_looking_ahead(Instant now, const sched::IsTimeUp& is_time_up);
  Result<Explanation> explain(const Caller& caller, const ExplainJob& request, Instant now);
  Priorities list_priorities(const Caller& caller, const ListPriorities& request, Instant now);
  Shares describe_shares(const Caller& caller, Instant now);
  Reserves list_reserves(const Caller& caller, Instant now);
  Caller with_rights(Caller caller) const;
  QueueCounts counts() const;

  // Whether the core has that job, or those tasks, in memory.
  bool knows(const JobRef& ref) const;
  const Node* find_node(const std::string& node) const;
  bool has_removed(const std::string& node) const;
  bool has_jobs_in(const std::string& partition) const;
  std::vector<Client> clients_on(const std::string& agent) const;
  // The job's run, if the caller may look into it on that node.
  Result<RunId> check_presence(const Caller& caller, JobId job, const std::string& node) const;

  // The user as their jobs know them, if they have one on the node.
  std::optional<Identity> user_on(const std::string& node, Uid user) const;

  // The jobs that the filter selects, for a change that takes a few at a time. Those that wait come first, and the
  // newest of them first, so that none can start for another's having gone.
  std::vector<JobRef> in_order_of_cancelling(const Caller& caller, const JobFilter& filter) const;

  // Of jobs and of tasks in arrays.
  struct Census {
    std::uint64_t pending = 0;
    std::uint64_t running = 0;
  };
  Census census() const;

  // The scripts and environments that the jobs in memory refer to.
  std::set<Key> payloads_in_use() const;

 private:
  State& at(Instant now);
  State& for_node_report(Instant now);
  State& with_whole_queue(Instant now);

  std::unique_ptr<State> state_;
};

}  // namespace slipway::core
