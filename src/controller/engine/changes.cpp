// The Engine's handling of each kind of change that a command can ask for.
#include "controller/engine/engine.hpp"
#include "grid/translate.hpp"
#include "os/host.hpp"

namespace slipway::controller {

Result<> Engine::translate(const Caller& caller, Key key, Change& change) const {
  if (has_answered(caller, key)) return {};
  const grid::Site site{configuration_.settings.get(), accounts_.get(), reservations_};
  if (auto* const job = std::get_if<SubmitJob>(&change)) return grid::translate(site, job->spec);
  if (auto* const jobs = std::get_if<UpdateJobs>(&change)) return grid::translate(site, jobs->update);
  return {};
}

Result<> Engine::recall(const Dependencies& dependencies, Instant now) {
  using Scope = Archive::Scope;
  std::vector<Job> recalled;
  std::set<JobId> whole_families;
  for (const Dependency& condition : dependencies.conditions) {
    const bool by_task = condition.kind == DependencyKind::after_corresponding ||
                         (condition.task && !cluster_.knows({condition.job, IndexSet(*condition.task)}));
    if (condition.kind == DependencyKind::singleton || (!by_task && cluster_.knows({condition.job}))) continue;
    if (by_task && !whole_families.insert(condition.job).second) continue;
    const auto jobs = history_->find_jobs(condition.job, by_task ? Scope::family : Scope::record);
    TRY(jobs);
    if (jobs->empty() && !cluster_.knows({condition.job})) break;  // The core will refuse it.
    recalled.insert(recalled.end(), jobs->begin(), jobs->end());
  }
  cluster_.recall(recalled, now);
  return {};
}

Result<Submitted> Engine::carry_out(const Caller& caller, SubmitJob& request) {
  std::string script = std::move(request.script);
  std::string environment = wire::encode(std::exchange(request.environment, {}));
  const Key script_key = request.spec.script = net::digest_of(script);
  const Key environment_key = request.spec.environment = net::digest_of(environment);
  const bool is_real = !request.test_only;

  const Instant now = os::now();
  TRY(recall(request.dependencies, now));
  auto submitted = cluster_.submit(caller, std::move(request), now);
  if (submitted && is_real) {
    keep_payload(script_key, std::move(script));
    keep_payload(environment_key, std::move(environment));
  }
  return submitted;
}

Result<JobsChanged> Engine::carry_out(const Caller& caller, const CancelJobs& request) {
  return cluster_.cancel(caller, request, os::now());
}

Result<JobsChanged> Engine::carry_out(const Caller& caller, const SignalJobs& request) {
  return cluster_.signal(caller, request, os::now());
}

Result<JobsChanged> Engine::carry_out(const Caller& caller, const HoldJobs& request) {
  return cluster_.hold(caller, request, os::now());
}

Result<JobsChanged> Engine::carry_out(const Caller& caller, const RequeueJobs& request) {
  return cluster_.requeue(caller, request, os::now());
}

Result<JobsChanged> Engine::carry_out(const Caller& caller, UpdateJobs request) {
  const Instant now = os::now();
  if (request.update.dependencies) TRY(recall(*request.update.dependencies, now));
  if (!request.update.environment) return cluster_.update(caller, request, now);

  std::string environment = wire::encode(*request.update.environment);
  request.update.environment_key = net::digest_of(environment);
  JobsChanged changed = cluster_.update(caller, request, now);
  if (changed.count != 0) keep_payload(*request.update.environment_key, std::move(environment));
  return changed;
}

Result<JobsChanged> Engine::carry_out(const Caller& caller, const SuspendJobs& request) {
  return cluster_.suspend(caller, request, os::now());
}

Result<Done> Engine::carry_out(const Caller& caller, const ReleaseJob& request) {
  return cluster_.release(caller, request, os::now());
}

Result<Done> Engine::carry_out(const Caller& caller, const SignalStep& request) {
  return cluster_.signal_step(caller, request, os::now());
}

Result<StepCreated> Engine::carry_out(const Caller& caller, const CreateStep& request) {
  auto created = cluster_.create_step(caller, request, os::now());
  if (created) created->pass = authority_->pass_for(created->step.run);
  return created;
}

Result<VisitOpened> Engine::carry_out(const Caller& caller, const OpenVisit& request) {
  const Instant now = os::now();
  if (!cluster_.knows({request.job})) {
    const auto past = history_->find_jobs(request.job, Archive::Scope::record);
    TRY(past);
    cluster_.recall(*past, now);
  }
  // Visits are not recorded, so nothing counts them.
  const StepId number{std::to_underlying(kFirstVisit) | static_cast<std::uint32_t>(os::random_key().low)};
  auto opened = cluster_.open_visit(caller, request, number, now);
  if (opened) opened->pass = authority_->pass_for(opened->run);
  return opened;
}

Result<Done> Engine::carry_out(const Caller& caller, const EditAccounts& request) {
  return cluster_.edit_accounts(caller, request, os::now());
}

Result<ReservationChanged> Engine::carry_out(const Caller& caller, const ChangeReservation& request) {
  return cluster_.change_reservation(caller, request, os::now());
}

}  // namespace slipway::controller
