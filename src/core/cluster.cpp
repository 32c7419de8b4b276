#include "core/cluster.hpp"

#include "base/text.hpp"
#include "core/accounting/accounts.hpp"
#include "core/accounting/usage.hpp"
#include "core/answers/explain.hpp"
#include "core/answers/rehearsal.hpp"
#include "core/asks.hpp"
#include "core/control.hpp"
#include "core/dependencies.hpp"
#include "core/dispatch.hpp"
#include "core/hosts/maintenance.hpp"
#include "core/hosts/node_holds.hpp"
#include "core/hosts/nodes.hpp"
#include "core/hosts/roster.hpp"
#include "core/interactive.hpp"
#include "core/lifecycle.hpp"
#include "core/mail.hpp"
#include "core/reserving/bookings.hpp"
#include "core/reserving/reservations.hpp"
#include "core/review.hpp"
#include "core/selection.hpp"
#include "core/steps.hpp"
#include "core/submit.hpp"
#include "core/update.hpp"

namespace slipway::core {
namespace {

void fire_timers(State& state) {
  // So that a flood of them holds up no command. The rest are due at once.
  constexpr std::size_t kMostAtOnce = 1000;
  for (std::size_t count = 0; count < kMostAtOnce && !state.timers.empty(); ++count) {
    const Timer timer = *state.timers.begin();
    if (timer.at > state.now) break;
    state.timers.erase(state.timers.begin());
    if (timer.mail) {
      on_mail_timer(state, timer);
    } else {
      state.wake(timer.job);
    }
  }
  time_out_silent_nodes(state);
  follow_reservations(state);
}

}  // namespace

Cluster::Cluster(std::shared_ptr<const Settings> settings, Saved saved, Instant now)
    : state_(std::make_unique<State>()) {
  State& state = *state_;
  state.now = now;
  state.jobs = JobTable(JobId{std::max(std::to_underlying(saved.last_id) + 1, settings->first_job_id)});
  state.settings = std::move(settings);
  state.accounts = std::make_shared<const Accounts>(std::move(saved.accounts));
  state.ledger = std::make_unique<sched::Ledger>(state.accounts, state.settings, saved.usage);
  state.points = PointsBook(saved.points);
  state.last_reservation = saved.last_reservation;
  for (const Reservation& reservation : saved.reservations) {
    state.last_reservation = std::max(state.last_reservation, reservation.id);  // An older store kept none.
    state.reservations.emplace(reservation.name, reservation);
    state.reservations_due = now;
  }
  rebuild_inventory(state, saved.nodes);
  for (const Job& job : saved.latest_finished) {
    state.experience.learn(job, *state.settings, state.nodes);
  }
  state.jobs.restore(std::move(saved.jobs));
  state.jobs.scan(any_job, [&](const Job& job) {
    if (job.finished()) {
      state.wake_at(*job.ended + state.settings->min_job_age, job.id);
    } else {
      track(state, job);
      await_predecessors(state, job);
    }
  });
  restart_queue(state);
  follow_usage_resets(state);
  state.ledger->sum_up(now);
  for (const Step& step : saved.steps) {
    state.clients.emplace(step.run, step.client);
    state.steps.emplace(step.run, step);
  }
}

Cluster::Cluster(Cluster&& other) noexcept = default;
Cluster& Cluster::operator=(Cluster&& other) noexcept = default;
Cluster::~Cluster() = default;

// Each command sees the consequences of the one before it. Only starting jobs waits for the end of the batch.
State& Cluster::at(Instant now) {
  refresh_inventory(for_node_report(now));
  review_woken_jobs(*state_);
  state_->jobs.put_away();
  return *state_;
}

// Many nodes may report a new size at once, and the inventory is rebuilt once for them all.
State& Cluster::for_node_report(Instant now) {
  state_->now = now;
  follow_usage_resets(*state_);
  return *state_;
}

State& Cluster::with_whole_queue(Instant now) {
  review_the_rest(at(now), sched::never);
  return *state_;
}

Result<Submitted> Cluster::submit(const Caller& caller, SubmitJob request, Instant now) {
  State& state = request.test_only ? with_whole_queue(now) : at(now);
  return core::submit(state, caller, std::move(request));
}

JobsChanged Cluster::cancel(const Caller& caller, const CancelJobs& request, Instant now) {
  return core::cancel(at(now), caller, request);
}

JobsChanged Cluster::signal(const Caller& caller, const SignalJobs& request, Instant now) {
  return core::signal(at(now), caller, request);
}

JobsChanged Cluster::hold(const Caller& caller, const HoldJobs& request, Instant now) {
  return core::hold(at(now), caller, request);
}

JobsChanged Cluster::requeue(const Caller& caller, const RequeueJobs& request, Instant now) {
  return core::requeue(at(now), caller, request);
}

JobsChanged Cluster::update(const Caller& caller, const UpdateJobs& request, Instant now) {
  return core::update(at(now), caller, request);
}

JobsChanged Cluster::suspend(const Caller& caller, const SuspendJobs& request, Instant now) {
  return core::suspend(at(now), caller, request);
}

Result<Done> Cluster::release(const Caller& caller, const ReleaseJob& request, Instant now) {
  return core::release(at(now), caller, request);
}

Result<StepCreated> Cluster::create_step(const Caller& caller, const CreateStep& request, Instant now) {
  return core::create_step(at(now), caller, request);
}

Result<Done> Cluster::signal_step(const Caller& caller, const SignalStep& request, Instant now) {
  return core::signal_step(at(now), caller, request);
}

Result<VisitOpened> Cluster::open_visit(const Caller& caller, const OpenVisit& request, StepId number, Instant now) {
  return core::open_visit(at(now), caller, request, number);
}

Result<Done> Cluster::update_nodes(const Caller& caller, const UpdateNodes& request, Instant now) {
  return core::update_nodes(at(now), caller, request);
}

Result<Done> Cluster::edit_accounts(const Caller& caller, const EditAccounts& request, Instant now) {
  return core::edit_accounts(at(now), caller, request);
}

Result<ReservationChanged> Cluster::change_reservation(const Caller& caller, const ChangeReservation& request,
                                                       Instant now) {
  return core::change_reservation(at(now), caller, request);
}

Result<Booked> Cluster::book_nodes(const Caller& caller, const BookNodes& request, const BookingCalendar& calendar,
                                   Instant now) {
  return core::book_nodes(at(now), caller, request, calendar);
}

Result<Done> Cluster::cancel_bookings(const Caller& caller, const CancelBookings& request,
                                      const BookingCalendar& calendar, Instant now) {
  return core::cancel_bookings(at(now), caller, request, calendar);
}

void Cluster::reconfigure(std::shared_ptr<const Settings> settings, Instant now) {
  State& state = at(now);
  state.settings = std::move(settings);
  state.jobs.skip_to(JobId{state.settings->first_job_id});
  reopen_ledger(state);
  rebuild_inventory(state);
  release_jobs_for_returned_nodes(state);
  if (!state.reservations.empty()) state.reservations_due = now;
}

void Cluster::node_connected(const std::string& node, const NodeFacts& facts, std::span<const RunId> runs,
                             Instant now) {
  core::node_connected(for_node_report(now), node, facts, runs);
}

void Cluster::node_disconnected(const std::string& node, Instant now) {
  core::node_disconnected(at(now), node);
}

void Cluster::node_holds(const std::string& node, std::uint64_t config_version, Instant now) {
  core::node_holds(for_node_report(now), node, config_version);
}

void Cluster::reboot_failed(const std::string& node, Instant issued, const std::string& why, Instant now) {
  core::reboot_failed(at(now), node, issued, why);
}

void Cluster::node_health(const std::string& node, const NodeHealth& health, Instant now) {
  core::node_health(for_node_report(now), node, health);
}

void Cluster::client_gone(const std::string& agent, RunId run, Instant now) {
  core::client_gone(at(now), agent, run);
}

void Cluster::script_ended(const std::string& node, const RunEnded& report, Instant now) {
  core::script_ended(at(now), node, report);
}

void Cluster::run_ended(const std::string& node, const RunEnded& report, Instant now) {
  core::run_ended(at(now), node, report);
}

void Cluster::recall(const std::vector<Job>& jobs, Instant now) {
  State& state = at(now);
  for (const Job& job : jobs) {
    if (!job.finished() || state.jobs.contains(job.id)) continue;
    state.jobs.restore(job);
    state.wake_at(now, job.id);
  }
}

Changes Cluster::settle(Instant now, const sched::IsTimeUp& is_time_up) {
  State& state = at(now);
  fire_timers(state);
  review_woken_jobs(state);
  follow_reboots(state);
  carry_on(now, is_time_up);

  hand_over_usage(state);
  Changes changes = std::exchange(state.changes, {});
  changes.jobs = state.jobs.take_changed();
  changes.points = state.points.take_changed();
  changes.nodes.reserve(changes.nodes.size() + state.changed_nodes.size());
  for (const sched::NodeIndex index : std::exchange(state.changed_nodes, {})) {
    changes.nodes.push_back(state.nodes[index].node);
  }
  return changes;
}

void Cluster::carry_on(Instant now, const sched::IsTimeUp& is_time_up) {
  State& state = at(now);
  review_the_rest(state, is_time_up);
  start_what_can_start(state, is_time_up);
}

bool Cluster::is_reviewing() const {
  return state_->reviewed_up_to.has_value();
}

bool Cluster::is_passing() const {
  return state_->round.has_value();
}

std::optional<Instant> Cluster::next_timer() const {
  const State& state = *state_;
  Instant next = state.timers.empty() ? sched::kNever : state.timers.begin()->at;
  for (const auto& due :
       {next_node_timeout(state), next_reboot_timeout(state), state.reservations_due, state.pass_due}) {
    next = std::min(next, due.value_or(sched::kNever));
  }
  return next == sched::kNever ? std::nullopt : std::optional(next);
}

void Cluster::rehearse(std::shared_ptr<const Settings> settings, ConfigApplied& report, Instant now) {
  State& live = at(now);
  Saved saved{.accounts = *live.accounts};
  for (const sched::Host& host : live.nodes.hosts()) {
    saved.nodes.push_back(host.node.status);
  }
  Cluster other(std::move(settings), std::move(saved), now);
  rehearse_settings(live, other.at(now), report);
}

std::optional<Outlook> Cluster::go_on_looking_ahead(Instant now, const sched::IsTimeUp& is_time_up) {
  return core::go_on_looking_ahead(at(now), is_time_up);
}

Result<Explanation> Cluster::explain(const Caller& caller, const ExplainJob& request, Instant now) {
  return core::explain(with_whole_queue(now), caller, request);
}

Priorities Cluster::list_priorities(const Caller& caller, const ListPriorities& request, Instant now) {
  return core::list_priorities(at(now), caller, request);
}

Shares Cluster::describe_shares(const Caller& caller, Instant now) {
  return core::describe_shares(at(now), caller);
}

Reserves Cluster::list_reserves(const Caller& caller, Instant now) {
  return core::list_reserves(at(now), caller);
}

Caller Cluster::with_rights(Caller caller) const {
  return rights_of(*state_->accounts, std::move(caller));
}

QueueCounts Cluster::counts() const {
  QueueCounts counts = state_->counts;
  counts.queue_length = state_->queue.size();
  return counts;
}

bool Cluster::knows(const JobRef& ref) const {
  return ref.tasks ? !state_->jobs.resolve(ref).empty() : state_->jobs.contains(ref.id);
}

const Node* Cluster::find_node(const std::string& node) const {
  const auto index = state_->nodes.find(node);
  return index ? &state_->nodes[*index].node : nullptr;
}

bool Cluster::has_removed(const std::string& node) const {
  return state_->departed.contains(node);
}

bool Cluster::has_jobs_in(const std::string& partition) const {
  const auto is_in_it = [&](const Job& job) {
    return job.partition == partition || (job.state == JobState::pending && contains(job.spec->partitions, partition));
  };
  return !state_->jobs.select(is_unfinished, is_in_it).empty();
}

std::vector<Client> Cluster::clients_on(const std::string& agent) const {
  std::vector<Client> clients;
  for (const auto& [run, process] : state_->clients) {
    if (process.agent == agent) clients.push_back({run, process});
  }
  return clients;
}

Result<RunId> Cluster::check_presence(const Caller& caller, JobId job, const std::string& node) const {
  return core::check_presence(*state_, caller, job, node);
}

std::optional<Identity> Cluster::user_on(const std::string& node, Uid user) const {
  const auto index = state_->nodes.find(node);
  if (!index) return std::nullopt;
  for (const JobId id : state_->nodes[*index].jobs) {
    if (const Identity& owner = state_->jobs.likeness_of(id)->spec->owner; owner.uid == user) return owner;
  }
  return std::nullopt;
}

std::vector<JobRef> Cluster::in_order_of_cancelling(const Caller& caller, const JobFilter& filter) const {
  std::vector<JobRef> refs = filter.jobs;
  for (const JobId id : refs.empty() ? jobs_matching(*state_, caller, filter) : std::vector<JobId>()) {
    refs.push_back({id});
  }
  const auto others = std::ranges::stable_partition(refs, [&](const JobRef& ref) {
    const Job* const likeness = state_->jobs.likeness_of(ref.id);
    return likeness != nullptr && is_pending(*likeness);
  });
  std::ranges::stable_sort(refs.begin(), others.begin(), std::greater(), &JobRef::id);
  return refs;
}

Cluster::Census Cluster::census() const {
  Census census;
  state_->jobs.scan(is_unfinished, [&](const Job& job) {
    if (job.shown_state() == JobState::pending) census.pending += job.array ? job.array->tasks.size() : 1;
    if (job.shown_state() == JobState::running) ++census.running;
  });
  return census;
}

std::set<Key> Cluster::payloads_in_use() const {
  std::set<Key> keys;
  state_->jobs.scan(any_job, [&](const Job& job) { keys.insert({job.spec->script, job.spec->environment}); });
  return keys;
}

}  // namespace slipway::core
