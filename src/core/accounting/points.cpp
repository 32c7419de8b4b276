#include "core/accounting/points.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdint>

#include "core/asks.hpp"

namespace slipway::core {
namespace {

bool is_prepaid(const State& state, const std::string& reservation) {
  const auto found = state.reservations.find(reservation);
  return found != state.reservations.end() && found->second.booking && found->second.booking->price > Points{};
}

bool has_to_pay(const State& state, const JobSpec& spec, const sched::Ask& ask) {
  return budget_of(*state.accounts, spec.account) && !is_prepaid(state, ask.extras.reservation) &&
         std::ranges::count(state.settings->grid.resource_types, ask.partition->name, &ResourceType::partition) != 0;
}

bool covers(const ResourceType& type, const NodeShare& share) {
  const std::size_t gpus = share.gpus.size() + (share.sharded_gpu ? 1 : 0);
  const bool has_the_memory = type.memory == Mebibytes{} || share.memory <= type.memory;
  return type.exclusive || (share.cpus <= type.cpus && gpus <= type.gpus && has_the_memory);
}

// Jobs from sbatch name no type, and an operator may have made a job larger than its own.
Points charge_for(const GridSettings& settings, const JobSpec& spec, const Partition& partition,
                  const NodeShare& share) {
  std::optional<Points> cheapest;
  Points dearest;
  for (const ResourceType& type : settings.resource_types) {
    if (type.partition != partition.name) continue;
    dearest = std::max(dearest, type.charge);
    if (!covers(type, share)) continue;
    if (type.name == spec.terms.resource_type) return type.charge;
    cheapest = std::min(type.charge, cheapest.value_or(type.charge));
  }
  return cheapest.value_or(dearest);
}

// A job that is in no class pays as those of the default class do.
Points factor_for(const GridSettings& settings, const JobSpec& spec) {
  const std::vector<PriorityClass>& classes = settings.priority_classes;
  auto found = std::ranges::find(classes, spec.nice, &PriorityClass::nice);
  if (found == classes.end()) found = std::ranges::find_if(classes, &PriorityClass::is_default);
  return found == classes.end() ? Points{Points::kOne} : found->factor;
}

Points price_for(const Bill& bill, Seconds time) {
  return price_of(bill.hourly, bill.factor, std::max(time, bill.minimum));
}

// No more than was taken, although a job outlives its limit while it is being killed.
Points price_so_far(const State& state, const Job& job) {
  return std::min(price_for(*job.bill, job.elapsed(state.now)), job.bill->taken);
}

// A launch can be made to hang, on a pipe for instance, while the owner works on the nodes by other ways in.
bool failed_at_once(const State& state, const Job& job) {
  constexpr Seconds kTimeToLaunch{30};
  const RunPolicy& policy = state.settings->run_policy;
  const Seconds time_for_prolog = policy.prolog.empty() ? Seconds{0} : policy.prolog_timeout;
  return job.reason == Reason::launch_failed && job.elapsed(state.now) <= time_for_prolog + kTimeToLaunch;
}

Result<> require_time_limit(const JobSpec& spec, Seconds time_limit) {
  if (time_limit < kUnlimited) return {};
  return fail(Errc::short_of_points,
              fmt::format("a job of the group \"{}\" is paid in points, and so needs a time limit", spec.account),
              "give one with -l h_rt or --time");
}

void set_taken(State& state, Job& job, Points taken) {
  state.points.charge(job.spec->account, job.spec->owner.name, {taken.units - job.bill->taken.units});
  job.bill->taken = taken;
}

}  // namespace

Result<> check_can_pay(const State& state, const JobSpec& spec, const sched::Ask& ask, bool is_new) {
  if (!has_to_pay(state, spec, ask)) return {};
  const Points budget = *budget_of(*state.accounts, spec.account);
  if (is_new && state.points.used_by(spec.account) >= budget) {
    return fail(Errc::short_of_points,
                fmt::format("the group \"{}\" has used all of its {} points", spec.account, format_points(budget)),
                "an operator can add points; show_point lists them");
  }
  return require_time_limit(spec, ask.time_limit);
}

Result<std::optional<Bill>> draw_up_bill(const State& state, const JobSpec& spec, const sched::Ask& ask,
                                         const sched::Start& start) {
  if (!has_to_pay(state, spec, ask)) return std::nullopt;
  const Seconds time_limit = time_limit_at_start(spec, ask, start, state.now);
  TRY(require_time_limit(spec, time_limit));

  const GridSettings& settings = state.settings->grid;
  Bill bill{.factor = factor_for(settings, spec), .minimum = settings.min_charged_time};
  for (const NodeShare& share : start.allocation) {
    const Points charge = charge_for(settings, spec, *ask.partition, share);
    bill.hourly.units += std::min(charge.units, INT64_MAX - bill.hourly.units);
  }
  bill.taken = price_for(bill, time_limit);
  TRY(state.points.check_left(*state.accounts, spec.account, bill.taken));
  return bill;
}

void take_points(State& state, Job& job, const std::optional<Bill>& bill) {
  job.bill = bill;
  if (bill) state.points.charge(job.spec->account, job.spec->owner.name, bill->taken);
}

Result<> check_can_pay_for_limit(const State& state, const Job& job, Seconds time_limit) {
  if (!job.bill || job.state != JobState::running) return {};
  TRY(require_time_limit(*job.spec, time_limit));
  const Points more{price_for(*job.bill, time_limit).units - job.bill->taken.units};
  return state.points.check_left(*state.accounts, job.spec->account, more);
}

void follow_time_limit(State& state, Job& job) {
  if (!job.bill || job.state != JobState::running) return;
  set_taken(state, job, std::max(price_for(*job.bill, job.time_limit), price_so_far(state, job)));
}

void settle_points(State& state, Job& job) {
  if (job.bill) set_taken(state, job, failed_at_once(state, job) ? Points{} : price_so_far(state, job));
}

}  // namespace slipway::core
