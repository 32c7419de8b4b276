// The Engine's handling of changes to more jobs than one stint has time for.
#include <algorithm>

#include "controller/engine/engine.hpp"
#include "controller/stint.hpp"
#include "os/host.hpp"

namespace slipway::controller {
namespace {

constexpr std::size_t kMostJobsAtOnce = 200;
constexpr std::size_t kJobsInAStep = 16;
constexpr std::size_t kJobsInATurn = 48;  // Others wait for the commit too, which takes longer than the change.

}  // namespace

bool Engine::take_on_in_bulk(Ticket ticket, const Caller& caller, Key key, Change& change) {
  const auto* const cancel = std::get_if<CancelJobs>(&change);
  const auto* const hold = std::get_if<HoldJobs>(&change);
  if ((!cancel && !hold) || has_answered(caller, key)) return false;
  const auto earlier = std::ranges::find_if(bulk_changes_, [&](const BulkChange& bulk) {
    return bulk.key == key && bulk.caller.identity.uid == caller.identity.uid;
  });
  if (earlier != bulk_changes_.end()) {
    earlier->tickets.push_back(ticket);
    return true;
  }

  const std::vector<JobRef>& named = cancel ? cancel->filter.jobs : hold->jobs;
  if (named.size() <= kMostJobsAtOnce && (hold || !named.empty())) return false;
  std::vector<JobRef> jobs = cancel ? cluster_.in_order_of_cancelling(caller, cancel->filter) : named;
  if (jobs.size() <= kMostJobsAtOnce) return false;
  bulk_changes_.push_back({{ticket}, caller, key, std::move(change), std::move(jobs)});
  return true;
}

void Engine::change_a_few(BulkChange& bulk) {
  const auto few = std::span(bulk.jobs).subspan(bulk.done, std::min(kJobsInAStep, bulk.jobs.size() - bulk.done));
  bulk.done += few.size();
  std::vector<JobRef> jobs(few.begin(), few.end());

  JobsChanged changed;
  if (auto* const cancel = std::get_if<CancelJobs>(&bulk.change)) {
    cancel->filter.jobs.swap(jobs);
    changed = cluster_.cancel(bulk.caller, *cancel, os::now());
    cancel->filter.jobs.swap(jobs);
    if (cancel->filter.jobs.empty()) changed.problems.clear();
  } else {
    changed = cluster_.hold(bulk.caller, {std::move(jobs), std::get<HoldJobs>(bulk.change).action}, os::now());
  }
  bulk.outcome.count += changed.count;
  std::ranges::move(changed.problems, std::back_inserter(bulk.outcome.problems));
}

// They take turns, so that a small one does not wait for a huge one.
void Engine::go_on_with_bulk_changes() {
  if (bulk_changes_.empty()) return;
  BulkChange bulk = std::move(bulk_changes_.front());
  bulk_changes_.pop_front();
  const std::size_t end = std::min(bulk.done + kJobsInATurn, bulk.jobs.size());
  for (const sched::IsTimeUp is_time_up = new_stint(); bulk.done < end && !is_time_up();) {
    change_a_few(bulk);
  }
  if (bulk.done < bulk.jobs.size()) {
    bulk_changes_.push_back(std::move(bulk));
    return;
  }
  for (const Ticket ticket : bulk.tickets) {
    answer_once(ticket, bulk.caller, bulk.key, bulk.change, [&] { return Reply(bulk.outcome); });
  }
}

}  // namespace slipway::controller
