#include "core/policy.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/host_list.hpp"
#include "base/text.hpp"
#include "core/accounting/points.hpp"
#include "core/asks.hpp"
#include "core/reserving/reservations.hpp"
#include "model/fit.hpp"
#include "sched/limits.hpp"
#include "sched/placement.hpp"

namespace slipway::core {
namespace {

bool permits(const std::vector<std::string>& allowed, const std::vector<std::string>& denied, const std::string& name) {
  return allowed.empty() ? !contains(denied, name) : contains(allowed, name);
}

Result<> check_access(const Caller& caller, const JobSpec& spec, const Partition& partition) {
  const auto refuse = [&](Errc code, std::string_view what) {
    return fail(code, fmt::format("partition '{}' {}", partition.name, what),
                fmt::format("'scontrol show partition {}' shows its rules", partition.name));
  };
  if (partition.state == PartitionState::drain || partition.state == PartitionState::inactive) {
    return refuse(Errc::partition_unavailable, "takes no new jobs");
  }
  if (partition.root_only && !caller.admin) return refuse(Errc::permission_denied, "is only for admins");
  if (partition.disable_root_jobs && spec.owner.uid == Uid::root)
    return refuse(Errc::admin_only, "runs no jobs of root's");
  if (!caller.admin && !partition.admits_groups(caller.group_names)) {
    return refuse(Errc::partition_forbids_group, "is not open to any of your groups");
  }
  if (!permits(partition.allowed_submit_hosts, {}, caller.host)) {
    return refuse(Errc::permission_denied, "takes no jobs from this host");
  }
  if (!permits(partition.allowed_accounts, partition.denied_accounts, spec.account)) {
    return refuse(Errc::invalid_account, fmt::format("is not open to the account '{}'", spec.account));
  }
  if (!permits(partition.allowed_qos, partition.denied_qos, spec.qos)) {
    return refuse(Errc::invalid_qos, fmt::format("is not open to the QOS '{}'", spec.qos));
  }
  return {};
}

Result<> check_partition_limits(const JobSpec& spec, const sched::Ask& ask) {
  const Partition& partition = *ask.partition;
  const bool is_too_long = spec.time_limit && spec.min_time.value_or(*spec.time_limit) > partition.max_time;
  if (is_too_long && !ask.payer->flags().lifts_partition_time) {
    return fail(Errc::invalid_time_limit,
                fmt::format("jobs in '{}' may run for {}", partition.name, format_duration(partition.max_time)),
                "ask for less time, or choose another partition");
  }
  const Reason obstacle = ask.shape->obstacle;
  if (obstacle == Reason::partition_node_limit || (obstacle == Reason::partition_config && !partition.nodes.empty())) {
    return fail(Errc::invalid_node_count, fmt::format("the job's size is outside the limits of '{}'", partition.name),
                fmt::format("'scontrol show partition {}' shows them", partition.name));
  }
  return {};
}

Result<> check_accounting_limits(const sched::Ask& ask, std::uint64_t new_tasks) {
  const auto denies = [](const Qos* qos) { return qos->flags.deny_on_limit; };
  auto limit = new_tasks == 0 ? std::nullopt : sched::limit_passed_by_submitting(*ask.payer, new_tasks);
  if (!limit && std::ranges::any_of(ask.payer->all_qos, denies)) {
    limit = sched::limit_passed_alone(*ask.payer, {ask.tres, ask.time_limit});
  }
  if (limit) return fail(Errc::accounting_policy, limit_name(*limit), describe_limit(*limit));
  return {};
}

Result<> check_reserved_nodes(const State& state, const sched::Ask& ask) {
  const sched::Calendar::Entry* const own = state.calendar.find(ask.extras.reservation);
  if (own == nullptr) {
    if (!ask.partition->requires_reservation && !ask.payer->flags().requires_reservation) return {};
    return fail(Errc::permission_denied, "this partition or QOS is only for jobs in a reservation");
  }
  const auto is_reserved = [&](sched::NodeIndex node) { return !sched::Calendar::confines(own, node); };
  if (sched::place(ask.demand(), {ask.shape->candidates(), is_reserved}, state.nodes, sched::Load::none)) return {};
  return fail(Errc::nodes_unsatisfiable, fmt::format("the nodes of '{}' that are reserved by '{}' cannot hold this job",
                                                     ask.partition->name, ask.extras.reservation));
}

Result<> check_request(State& state, const JobSpec& spec, const Partition& partition, std::uint64_t new_tasks) {
  const auto line = line_for(state, spec, partition, spec.reservation);
  TRY(line);
  const sched::Ask& ask = (*line)->ask;
  if (spec.seeks_partition || state.settings->enforce_partition_limits != LimitEnforcement::none) {
    TRY(check_partition_limits(spec, ask));
  }
  TRY(check_reserved_nodes(state, ask));
  TRY(check_can_pay(state, spec, ask, new_tasks != 0));
  return check_accounting_limits(ask, new_tasks);
}

Result<> check_licenses(const JobSpec& spec, const Settings& settings) {
  const auto licenses = parse_licenses(spec.licenses);
  TRY(licenses);
  for (const License& wanted : *licenses) {
    const std::uint64_t total = count_licenses(settings.licenses, wanted.name);
    if (total != 0 && wanted.count <= total) continue;
    return fail(Errc::invalid_license, fmt::format("this cluster has {} licences called '{}'", total, wanted.name),
                "'scontrol show licenses' lists them");
  }
  return {};
}

// Names of accounts and QOS are kept in lower case, and may be typed in any.
void fill_in_payer(State& state, JobSpec& spec) {
  const Accounts& accounts = *state.accounts;
  const User* const user = accounts.find_user(spec.owner.name);
  if (spec.account.empty() && user) spec.account = user->default_account;
  if (accounts.find_account(to_lower(spec.account)) != nullptr) spec.account = to_lower(spec.account);
  if (accounts.find_qos(to_lower(spec.qos)) != nullptr) spec.qos = to_lower(spec.qos);
  if (!spec.qos.empty()) return;

  const std::string& partition = partitions_of(spec, *state.settings).front()->name;
  const Association& association = state.ledger->payer_for(spec, partition).member->association;
  const bool has_only_one = association.qos && association.qos->size() == 1;
  spec.qos = has_only_one ? association.qos->front() : std::string(kNormalQos);
  if (!association.default_qos.empty()) spec.qos = association.default_qos;
}

Result<> check_partition_names(const JobSpec& spec, const Settings& settings) {
  for (const std::string& name : spec.partitions) {
    if (settings.find_partition(name)) continue;
    return fail(Errc::unknown_partition, fmt::format("invalid partition specified: {}", name),
                "'sinfo -s' lists the partitions");
  }
  if (spec.partitions.empty() && !settings.default_partition()) {
    return fail(Errc::no_default_partition, "this cluster has no default partition", "name one with --partition");
  }
  return {};
}

void sort_without_repeats(std::vector<std::string>& hosts) {
  std::ranges::sort(hosts, host_less);
  hosts.erase(std::ranges::unique(hosts).begin(), hosts.end());
}

// Which of some partitions are open to a job, and which of those would take it as it is.
struct Reception {
  std::vector<std::string> open;
  std::vector<std::string> fitting;
  std::optional<Error> first_refusal;
};

Reception ask_partitions(State& state, const Caller& caller, const JobSpec& spec, std::uint64_t new_tasks,
                         const std::vector<const Partition*>& partitions) {
  Reception reception;
  for (const Partition* partition : partitions) {
    if (contains(reception.open, partition->name)) continue;
    Result<> checked = check_payer(*state.settings, spec, state.ledger->payer_for(spec, partition->name));
    if (checked) checked = check_access(caller, spec, *partition);
    if (checked) {
      reception.open.push_back(partition->name);
      checked = check_request(state, spec, *partition, new_tasks);
    }
    if (checked) reception.fitting.push_back(partition->name);
    if (!checked && !reception.first_refusal) reception.first_refusal = checked.error();
  }
  return reception;
}

std::vector<std::string> visible_partitions(const Settings& settings) {
  std::vector<std::string> names;
  for (const Partition& partition : settings.partitions) {
    if (!partition.hidden) names.push_back(partition.name);
  }
  return names;
}

}  // namespace

Result<std::optional<Error>> admit(State& state, const Caller& caller, JobSpec& spec, std::uint64_t new_tasks) {
  const Settings& settings = *state.settings;
  const bool may_choose = spec.seeks_partition && spec.partitions.empty();
  if (may_choose && settings.default_partition() == nullptr) spec.partitions = visible_partitions(settings);
  TRY(check_partition_names(spec, settings));
  fill_in_payer(state, spec);
  TRY(check_reservation(state, caller, spec));
  TRY(check_licenses(spec, settings));
  // A minimum of zero is read as any time limit of zero is, and means that there is none.
  if (spec.min_time == kUnlimited) spec.min_time.reset();
  if (spec.time_limit && spec.min_time > spec.time_limit) {
    return fail(Errc::invalid_time_limit, "the minimum time is longer than the time limit");
  }
  sort_without_repeats(spec.resources.required_nodes);
  sort_without_repeats(spec.resources.excluded_nodes);

  Reception reception = ask_partitions(state, caller, spec, new_tasks, partitions_of(spec, settings));
  if (may_choose && reception.fitting.empty()) {
    const auto all = partitions_of({.partitions = visible_partitions(settings)}, settings);
    spec.partitions = ask_partitions(state, caller, spec, new_tasks, all).fitting;
    if (!spec.partitions.empty()) return std::nullopt;
  }

  const bool all_must_do = settings.enforce_partition_limits == LimitEnforcement::all_partitions && !may_choose;
  const bool is_refused = reception.first_refusal && (all_must_do || reception.fitting.empty());
  if (is_refused && !(spec.waits_if_unfit && is_about_fit(*reception.first_refusal))) {
    return fail(*reception.first_refusal);
  }
  spec.partitions = std::move(reception.open);
  return reception.fitting.empty() ? reception.first_refusal : std::nullopt;
}

bool is_on_offer(const Settings& settings, std::int32_t nice) {
  const std::vector<PriorityClass>& classes = settings.grid.priority_classes;
  return std::ranges::find(classes, nice, &PriorityClass::nice) != classes.end();
}

}  // namespace slipway::core
