#include "core/reserving/reservation_room.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "base/host_list.hpp"
#include "base/text.hpp"
#include "model/constraint.hpp"

namespace slipway::core {
namespace {

using Names = std::vector<std::string>;
using Hosts = std::vector<const sched::Host*>;

// Every recurrence repeats from week to week, once its first occurrence is past.
constexpr std::chrono::weeks kCycle{1};

std::optional<Period> first_ending_after(const Reservation& reservation, Instant instant) {
  if (reservation.period.until > instant) return reservation.period;
  auto period = reservation.occurrence_after(reservation.period);
  if (period && period->until < instant) {
    const auto skipped = kCycle * ((instant - period->until) / kCycle);
    period = Period{period->from + skipped, period->until + skipped};
  }
  while (period && period->until <= instant) {
    period = reservation.occurrence_after(*period);
  }
  return period;
}

std::vector<const Reservation*> rivals_of(const State& state, const Reservation& reservation) {
  std::vector<const Reservation*> rivals;
  for (const auto& [name, other] : state.reservations) {
    if (name != reservation.name && ever_meet(reservation, other)) rivals.push_back(&other);
  }
  return rivals;
}

bool may_overlap(const Reservation& reservation) {
  return reservation.has(ReservationFlag::overlap) || reservation.has(ReservationFlag::maintenance);
}

// A job from outside that may still be on the node when the reservation begins.
const Job* job_in_the_way(const State& state, const sched::Host& host, const Reservation& reservation) {
  for (const JobId id : host.jobs) {
    const Job& job = state.jobs.at(id);
    if (job.completing || job.spec->reservation == reservation.name) continue;
    if (sched::departure_of(job).first > reservation.period.from) return &job;
  }
  return nullptr;
}

Hosts hosts_named(const State& state, const Names& nodes) {
  Hosts hosts;
  for (const std::string& name : nodes) {
    if (const auto index = state.nodes.find(name)) hosts.push_back(&state.nodes[*index]);
  }
  return hosts;
}

// Those of `hosts` that the reservation may take, the best first.
Hosts available_among(const State& state, Hosts hosts, const Reservation& reservation) {
  std::set<std::string_view> reserved;
  for (const Reservation* rival : rivals_of(state, reservation)) {
    reserved.insert(rival->nodes.begin(), rival->nodes.end());
  }
  const auto is_unreserved = [&](const sched::Host* host) { return !reserved.contains(host->node.settings.name); };
  const auto is_clear = [&](const sched::Host* host) { return job_in_the_way(state, *host, reservation) == nullptr; };
  std::erase_if(hosts, [&](const sched::Host* host) {
    return !host->node.takes_jobs() || (!is_unreserved(host) && !may_overlap(reservation)) ||
           (!is_clear(host) && !reservation.has(ReservationFlag::ignore_jobs));
  });
  std::ranges::stable_partition(hosts, is_clear);
  std::ranges::stable_partition(hosts, is_unreserved);
  return hosts;
}

bool has_features(const sched::Host* host, const Constraint::Choice& choice) {
  return Constraint::satisfies(host->node.settings.features, choice);
}

// Moves offered hosts with the features into `chosen`, until `count` of those there have them.
bool fill(Hosts& chosen, Hosts& offered, const Constraint::Choice& choice, std::uint32_t count) {
  const auto suits = [&](const sched::Host* host) { return has_features(host, choice); };
  const auto unsuitable = std::ranges::stable_partition(offered, suits);
  const std::ptrdiff_t missing = std::max<std::ptrdiff_t>(count - std::ranges::count_if(chosen, suits), 0);
  if (unsuitable.begin() - offered.begin() < missing) return false;
  chosen.insert(chosen.end(), offered.begin(), offered.begin() + missing);
  offered.erase(offered.begin(), offered.begin() + missing);
  return true;
}

std::optional<Hosts> choose(const Hosts& kept, const Hosts& offered, const Constraint& constraint,
                            std::uint32_t count) {
  for (const Constraint::Choice& alternative : constraint.alternatives) {
    Hosts chosen = kept;
    Hosts left = offered;
    std::erase_if(left, [&](const sched::Host* host) { return !has_features(host, alternative); });
    const auto meet = [&](const Constraint::Quota& quota) { return fill(chosen, left, quota.choice, quota.nodes); };
    if (!std::ranges::all_of(constraint.quotas, meet) || chosen.size() > count) continue;
    if (chosen.size() + left.size() < count) continue;
    left.resize(count - chosen.size());
    chosen.insert(chosen.end(), left.begin(), left.end());
    return chosen;
  }
  return std::nullopt;
}

Result<Hosts> grow(const State& state, const Reservation& reservation, std::uint32_t count) {
  const auto constraint = Constraint::parse(reservation.features);
  TRY(constraint);
  const Hosts kept = hosts_named(state, reservation.nodes);
  const std::set<const sched::Host*> own(kept.begin(), kept.end());
  Hosts others = hosts_named(state, all_nodes_for(*state.settings, reservation));
  std::erase_if(others, [&](const sched::Host* host) { return own.contains(host); });

  if (auto chosen = choose(kept, available_among(state, others, reservation), *constraint, count)) return *chosen;
  if (choose(kept, others, *constraint, count)) {
    return fail(Errc::nodes_busy, "too many of the nodes are busy, reserved or out of service",
                "begin later, or add Flags=IGNORE_JOBS or Flags=OVERLAP");
  }
  return fail(Errc::nodes_unsatisfiable, fmt::format("there are not {} such nodes", count),
              "name another partition, or the nodes themselves");
}

Hosts shrink(const State& state, const Reservation& reservation, std::uint32_t count) {
  Hosts hosts = hosts_named(state, reservation.nodes);
  std::ranges::stable_sort(
      hosts, {}, [](const sched::Host* host) { return std::pair(!host->jobs.empty(), host->node.takes_jobs()); });
  hosts.erase(hosts.begin(), hosts.end() - std::min<std::ptrdiff_t>(count, std::ssize(hosts)));
  return hosts;
}

void replace_failed_nodes(const State& state, Reservation& reservation) {
  for (const std::string& name : Names(reservation.nodes)) {
    const auto index = state.nodes.find(name);
    if (index && !state.nodes[*index].node.status.drain && !state.nodes[*index].node.status.down) continue;
    Reservation mended = reservation;
    std::erase(mended.nodes, name);
    if (!resize(state, mended, reservation.nodes.size())) return;
    reservation = std::move(mended);
  }
}

}  // namespace

bool ever_meet(const Reservation& a, const Reservation& b) {
  const Instant horizon = std::max(a.period.from, b.period.from) + 2 * kCycle;
  for (auto own = first_ending_after(a, b.period.from); own && own->from < horizon; own = a.occurrence_after(*own)) {
    const auto other = first_ending_after(b, own->from);
    if (other && other->overlaps(*own)) return true;
  }
  return false;
}

Result<> check_overlap(const State& state, const Reservation& reservation) {
  if (may_overlap(reservation)) return {};
  const std::set<std::string_view> own(reservation.nodes.begin(), reservation.nodes.end());
  for (const Reservation* rival : rivals_of(state, reservation)) {
    const auto shared = std::ranges::find_if(rival->nodes, [&](const std::string& node) { return own.contains(node); });
    if (may_overlap(*rival) || shared == rival->nodes.end()) continue;
    return fail(Errc::reservation_overlap, fmt::format("the reservation '{}' has {} then", rival->name, *shared),
                "choose other nodes or times, or add Flags=OVERLAP");
  }
  return {};
}

Result<> check_licenses_left(const State& state, const Reservation& reservation) {
  const auto rivals = rivals_of(state, reservation);
  for (const License& wanted : reservation.licenses) {
    std::uint64_t left = count_licenses(state.settings->licenses, wanted.name);
    for (const Reservation* rival : rivals) {
      left -= std::min(left, count_licenses(rival->licenses, wanted.name));
    }
    if (wanted.count <= left) continue;
    return fail(Errc::invalid_license, fmt::format("{} of the licence '{}' are left to reserve", left, wanted.name),
                "scontrol show licenses lists them");
  }
  return {};
}

Result<> check_jobs_end_in_time(const State& state, const Reservation& reservation, const Names& nodes) {
  if (reservation.has(ReservationFlag::ignore_jobs)) return {};
  for (const sched::Host* host : hosts_named(state, nodes)) {
    if (const Job* const job = job_in_the_way(state, *host, reservation)) {
      return fail(Errc::nodes_busy,
                  fmt::format("job {} may still be running on {} then", display_id(*job), host->node.settings.name),
                  "begin later, or add Flags=IGNORE_JOBS");
    }
  }
  return {};
}

std::vector<sched::NodeIndex> free_to_reserve(const State& state, const Reservation& reservation,
                                              const std::vector<sched::NodeIndex>& nodes) {
  Hosts hosts;
  for (const sched::NodeIndex index : nodes) {
    hosts.push_back(&state.nodes[index]);
  }
  std::vector<sched::NodeIndex> free;
  for (const sched::Host* host : available_among(state, std::move(hosts), reservation)) {
    free.push_back(*state.nodes.find(host->node.settings.name));
  }
  return free;
}

Result<> resize(const State& state, Reservation& reservation, std::uint32_t count) {
  const auto hosts =
      count > reservation.nodes.size() ? grow(state, reservation, count) : shrink(state, reservation, count);
  TRY(hosts);
  reservation.nodes.clear();
  for (const sched::Host* host : *hosts) {
    reservation.nodes.push_back(host->node.settings.name);
  }
  std::ranges::sort(reservation.nodes, host_less);
  return {};
}

bool refit(const State& state, Reservation& reservation) {
  const Names before = reservation.nodes;
  if (reservation.has(ReservationFlag::all_nodes) || reservation.has(ReservationFlag::partition_nodes)) {
    reservation.nodes = all_nodes_for(*state.settings, reservation);
  } else if (!reservation.has(ReservationFlag::named_nodes) && !reservation.has(ReservationFlag::static_nodes) &&
             !reservation.has(ReservationFlag::maintenance)) {
    replace_failed_nodes(state, reservation);
  }
  return reservation.nodes != before;
}

Names all_nodes_for(const Settings& settings, const Reservation& reservation) {
  if (!reservation.partition.empty()) {
    const Partition* const partition = settings.find_partition(reservation.partition);
    return partition ? partition->nodes : Names();
  }
  Names nodes(settings.nodes.size());
  std::ranges::transform(settings.nodes, nodes.begin(), &NodeSettings::name);
  return nodes;
}

}  // namespace slipway::core
