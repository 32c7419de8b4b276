#include "cli/native/why/cause.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "cli/native/why/words.hpp"

namespace slipway::cli::native::explaining {
namespace {

Advice cancelling(const Job& job) {
  return {"Give it up", "scancel " + command_id(job)};
}

Cause held(const Job& job) {
  const std::string release = "scontrol release " + command_id(job);
  if (job.hold == Hold::admin) {
    return {"held", "is held by an admin", {}, {{"Ask an admin to release it", release}}};
  }
  if (job.reason == Reason::requeued_held) return {"held", "was requeued and held", {}, {{"Release it", release}}};
  return {"held", "is held by its owner", {}, {{"Release it", release}}};
}

Cause before_begin(const Job& job, Instant now) {
  return {"begin_time",
          "may not start before " + moment_text(job.begin.value_or(now), now),
          {},
          {{"Let it start as soon as it can", update_command(job, "StartTime=now")}}};
}

std::string_view event_text(DependencyKind kind) {
  switch (kind) {
    case DependencyKind::after_start:
      return "start";
    case DependencyKind::after_ok:
    case DependencyKind::after_corresponding:
      return "succeed";
    case DependencyKind::after_not_ok:
      return "fail";
    default:
      return "end";
  }
}

std::string condition_text(const Dependency& condition) {
  if (condition.kind == DependencyKind::singleton) {
    return "Earlier jobs of the same name and owner must end";
  }
  std::string subject = fmt::format("Job {}", condition.job);
  if (condition.task) subject += fmt::format("_{}", *condition.task);
  if (condition.on_whole_array) subject = fmt::format("Array {}", condition.job);
  if (condition.kind == DependencyKind::after_corresponding) {
    subject = fmt::format("The matching task of array {}", condition.job);
  }
  const std::string delay =
      condition.delay == Seconds{0} ? "" : fmt::format(", and {} must pass", span_text(condition.delay));
  return fmt::format("{} must {}{}", subject, event_text(condition.kind), delay);
}

bool is_subject_of(const Dependency& condition, const Job& other, const Job& job) {
  if (condition.kind == DependencyKind::singleton) return other.spec->name == job.spec->name;
  const auto task = condition.kind == DependencyKind::after_corresponding ? job.task() : condition.task;
  return refers_to({condition.job, task ? std::optional(IndexSet(*task)) : std::nullopt}, other);
}

// "Job 7 must succeed: it is running."
std::string dependency_text(const Dependency& condition, const Explanation& facts) {
  std::vector<std::string> states;
  for (const Job& other : facts.awaited) {
    if (!is_subject_of(condition, other, facts.job)) continue;
    const bool is_named = condition.kind != DependencyKind::singleton && (!other.array || condition.task);
    states.push_back(fmt::format("{} {}", is_named ? "it" : display_id(other), state_text(other)));
  }
  if (condition.due) states = {"that will be so at " + moment_text(*condition.due, facts.now)};
  if (condition.failed && states.empty()) states = {"it did not"};
  const std::string_view link = condition.failed ? ", but " : "; ";
  return fmt::format("{}{}{}.", condition_text(condition), states.empty() ? "" : link, listed(states));
}

Cause dependent(const Explanation& facts) {
  const Job& job = facts.job;
  const auto& conditions = job.dependencies.conditions;
  Cause cause{"dependency", conditions.size() == 1 ? "is waiting for another job" : "is waiting for other jobs"};
  if (job.dependencies.any && conditions.size() > 1) cause.summary = "is waiting for any one of these";
  for (const Dependency& condition : conditions) {
    cause.details.push_back(dependency_text(condition, facts));
  }
  if (job.reason == Reason::dependency_never_satisfied) {
    cause.code = "dependency_never_satisfied";
    cause.summary = "will never start, because its dependency can no longer be met";
    cause.advice = {{"Let it run all the same", update_command(job, "Dependency=")}, cancelling(job)};
    return cause;
  }
  const auto waiting = std::ranges::find(facts.awaited, JobState::pending, &Job::state);
  if (waiting != facts.awaited.end()) {
    cause.advice = {
        {fmt::format("See why {} waits", waiting->family()), fmt::format("slipway why {}", waiting->family())}};
  }
  return cause;
}

Cause throttled(const Job& job) {
  const std::uint32_t most = job.array ? job.array->throttle : 0;
  return {"array_task_limit",
          fmt::format("is waiting its turn: the array may run only {} at a time", counted(most, "task")),
          {},
          {{"Let more run at once",
            fmt::format("scontrol update JobId={} ArrayTaskThrottle={}", job.family(), std::uint64_t{most} * 2)}}};
}

Cause beyond_time(const Job& job, const Partition& partition) {
  return {
      "partition_time_limit",
      fmt::format("cannot start: partition {} allows jobs at most {}", partition.name, span_text(partition.max_time)),
      {},
      {{"Ask for no more than that", update_command(job, "TimeLimit=" + format_duration(partition.max_time))}}};
}

Cause beyond_nodes(const Job& job, const Partition& partition) {
  const bool too_few = job.size.nodes < partition.min_nodes;
  const std::uint32_t bound = too_few ? partition.min_nodes : partition.max_nodes.value_or(partition.nodes.size());
  return {"partition_node_limit", fmt::format("cannot start: jobs in partition {} must have at {} {}", partition.name,
                                              too_few ? "least" : "most", counted(bound, "node"))};
}

Cause closed(const Job& job) {
  const std::string_view state = job.reason == Reason::partition_down ? "down" : "inactive";
  return {"partition_closed",
          fmt::format("cannot start while partition {} is {}", job.partition, state),
          {"An admin has to bring the partition up again."}};
}

Cause limited(const Explanation& facts) {
  if (!facts.limit) return {"limit", fmt::format("is held back by a limit ({})", facts.job.detail)};
  const LimitHit& hit = *facts.limit;
  const bool alone = hit.kind == LimitKind::min_tres || hit.wanted > hit.limit;
  const bool by_past_use = hit.kind == LimitKind::wall || hit.kind == LimitKind::tres_minutes;
  std::string outlook = "It can start once other jobs under that limit have ended.";
  if (by_past_use) outlook = "It can start once past use has faded, or an admin has raised the limit.";
  if (alone) outlook = "Waiting will not help: change the request, or ask an admin about the limit.";
  std::string rule = describe_limit(hit) + '.';
  if (hit.user.empty()) rule.front() = 'T';
  return {"limit", fmt::format("is held back by a limit ({})", limit_name(hit)), {rule, outlook}};
}

Cause without_licenses(const Explanation& facts) {
  Cause cause{"licenses", "is waiting for licences"};
  const auto wanted = parse_licenses(facts.job.spec->licenses).value_or(std::vector<License>());
  for (const auto& [name, total, used, reserved] : facts.licenses) {
    const std::uint64_t asked = count_licenses(wanted, name);
    if (asked == 0) continue;
    cause.details.push_back(fmt::format("It needs {}. The cluster has {}, with {} in use{}.",
                                        counted(asked, name + " licence"), total, used,
                                        reserved == 0 ? "" : fmt::format(" and {} reserved", reserved)));
  }
  return cause;
}

Cause before_reservation(const Explanation& facts) {
  const std::string& name = facts.job.spec->reservation;
  if (!facts.reservation) return {"reservation", fmt::format("is waiting for reservation {}", name)};
  return {"reservation", fmt::format("is waiting for reservation {}, which begins at {}", name,
                                     moment_text(facts.reservation->period.from, facts.now))};
}

Cause without_reservation(const Job& job) {
  return {"reservation_deleted",
          fmt::format("is held, because its reservation {} no longer exists", job.detail),
          {},
          {{"Let it run outside the reservation", "scontrol release " + command_id(job)}, cancelling(job)}};
}

Cause not_allowed(const Job& job) {
  const bool by_account = job.reason == Reason::invalid_account;
  const std::string what = by_account ? "account " + job.spec->account : "QOS " + job.spec->qos;
  return {by_account ? "invalid_account" : "invalid_qos",
          fmt::format("cannot start: {} may not use {} here", job.spec->owner.name, what),
          {},
          {{"See which may be used",
            fmt::format("sacctmgr show associations user={} format=account,partition,qos", job.spec->owner.name)},
           {"Choose another", update_command(job, by_account ? "Account=NAME" : "QOS=NAME")}}};
}

Cause in_error(const Job& job) {
  return {"error_state",
          "is in the error state",
          {job.error->cause},
          {{"Mend that, and let it try again", fmt::format("qmod -cj {}", job.family())}, cancelling(job)}};
}

Cause kept_off(const Job& job) {
  const std::string_view purpose = job.reason == Reason::nodes_in_maintenance ? " for maintenance" : "";
  return {"nodes_reserved", fmt::format("is waiting for nodes that are reserved{}", purpose)};
}

}  // namespace

bool concerns_partition(const Job& job) {
  return job.reason == Reason::partition_time_limit || job.reason == Reason::partition_node_limit;
}

Cause cause_of(const Explanation& facts, const Partition& partition) {
  const Job& job = facts.job;
  if (job.shown_state() != JobState::pending) return outcome_of(job, facts.now);
  switch (job.reason) {
    case Reason::held_by_user:
    case Reason::held_by_admin:
    case Reason::requeued_held:
      return held(job);
    case Reason::error_state:
      return in_error(job);
    case Reason::begin_time:
      return before_begin(job, facts.now);
    case Reason::dependency:
    case Reason::dependency_never_satisfied:
      return dependent(facts);
    case Reason::array_task_limit:
      return throttled(job);
    case Reason::partition_down:
    case Reason::partition_inactive:
      return closed(job);
    case Reason::partition_time_limit:
      return beyond_time(job, partition);
    case Reason::partition_node_limit:
      return beyond_nodes(job, partition);
    case Reason::partition_config:
      return {"partition_too_small", fmt::format("cannot start: it is too large for partition {}", job.partition)};
    case Reason::bad_constraints:
      return {"no_suitable_nodes", "cannot start: no nodes suit its request", {}, {cancelling(job)}};
    case Reason::required_node_unavailable:
      return {"nodes_unavailable", fmt::format("is waiting for {} to return to service", job.detail)};
    case Reason::nodes_unavailable:
      return {"nodes_unavailable", "is waiting for nodes to return to service"};
    case Reason::accounting_limit:
      return limited(facts);
    case Reason::invalid_account:
    case Reason::invalid_qos:
      return not_allowed(job);
    case Reason::licenses:
      return without_licenses(facts);
    case Reason::reservation:
      return before_reservation(facts);
    case Reason::reservation_deleted:
      return without_reservation(job);
    case Reason::nodes_in_maintenance:
    case Reason::nodes_reserved:
      return kept_off(job);
    case Reason::priority:
      return {"priority", "is waiting behind other jobs"};
    default:
      return {"resources", "is waiting for resources to become free"};
  }
}

}  // namespace slipway::cli::native::explaining
