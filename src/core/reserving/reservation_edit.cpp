#include "core/reserving/reservation_edit.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>

#include "base/host_list.hpp"
#include "base/text.hpp"
#include "core/reserving/reservation_access.hpp"
#include "core/reserving/reservation_room.hpp"
#include "model/constraint.hpp"

namespace slipway::core {
namespace {

using Names = std::vector<std::string>;

// "now" is read from the clock of the operator's host, and may have been typed a while ago.
constexpr std::chrono::minutes kLongestBackdating{10};

void set_flag(Reservation& reservation, ReservationFlag flag, bool wanted) {
  std::erase(reservation.flags, flag);
  if (wanted) reservation.flags.push_back(flag);
}

void apply_flags(Reservation& reservation, const ReservationUpdate& update) {
  for (const ReservationFlag flag : update.flags_cleared) {
    set_flag(reservation, flag, false);
  }
  for (const ReservationFlag flag : update.flags_set) {
    set_flag(reservation, flag, true);
  }
  if (update.recurrence_dropped == reservation.recurrence) reservation.recurrence = Recurrence::none;
  reservation.recurrence = update.recurrence.value_or(reservation.recurrence);
}

Result<> skip_occurrence(Reservation& reservation) {
  const auto next = reservation.occurrence_after(reservation.period);
  if (!next) return fail(Errc::reservation_not_recurring, "the reservation does not recur");
  reservation.period = *next;
  return {};
}

Result<> apply_times(Reservation& reservation, const ReservationUpdate& update, Instant now) {
  Period& period = reservation.period;
  if (update.start) {
    if (update.start < now - kLongestBackdating) return fail(Errc::invalid_time, "the start is in the past");
    if (!reservation.end_is_fixed) period.until += *update.start - period.from;
    period.from = *update.start;
    reservation.utc_offset = update.utc_offset;
  }
  if (update.end || update.duration) {
    period.until = update.duration ? period.from + *update.duration : *update.end;
    reservation.end_is_fixed = !update.duration;
  }
  period.until += update.duration_change.value_or(Seconds{0});
  if (period.until <= period.from) return fail(Errc::invalid_time, "it would not end after it begins");
  if (period.until <= now - kLongestBackdating) return fail(Errc::invalid_time, "the end is in the past");
  return update.skip ? skip_occurrence(reservation) : Result<>();
}

Result<> apply_licenses(Reservation& reservation, const std::string& text) {
  auto licenses = parse_licenses(text);
  TRY(licenses);
  reservation.licenses = *std::move(licenses);
  reservation.licenses_text = text;
  return {};
}

Result<> check_features(const Settings& settings, const std::string& text) {
  const auto constraint = Constraint::parse(text);
  TRY(constraint);
  for (const std::string& feature : constraint->features) {
    const auto has_it = [&](const NodeSettings& node) { return contains(node.features, feature); };
    if (std::ranges::any_of(settings.nodes, has_it)) continue;
    return fail(Errc::invalid_feature, fmt::format("no node has the feature '{}'", feature));
  }
  return {};
}

// All but its nodes.
Result<> apply_terms(const State& state, Reservation& reservation, const ReservationUpdate& update) {
  apply_flags(reservation, update);
  TRY(apply_times(reservation, update, state.now));
  if (update.partition && !update.partition->empty() && !state.settings->find_partition(*update.partition)) {
    return fail(Errc::unknown_partition, fmt::format("there is no partition '{}'", *update.partition));
  }
  reservation.partition = update.partition.value_or(reservation.partition);
  TRY(apply_access(state, reservation.access, update));
  if (update.licenses) TRY(apply_licenses(reservation, *update.licenses));
  if (update.features) TRY(check_features(*state.settings, *update.features));
  reservation.features = update.features.value_or(reservation.features);
  return {};
}

void mark_whole(Reservation& reservation, bool is_whole) {
  set_flag(reservation, ReservationFlag::all_nodes, is_whole && reservation.partition.empty());
  set_flag(reservation, ReservationFlag::partition_nodes, is_whole && !reservation.partition.empty());
}

Result<> check_known(const State& state, const Names& nodes) {
  for (const std::string& node : nodes) {
    if (!state.nodes.find(node)) return fail(Errc::unknown_node, fmt::format("there is no node '{}'", node));
  }
  return {};
}

// An empty list keeps the nodes, but no longer by name.
Result<> name_nodes(const State& state, Reservation& reservation, Names nodes) {
  const bool is_whole = nodes == Names{"ALL"};
  set_flag(reservation, ReservationFlag::named_nodes, !nodes.empty());
  mark_whole(reservation, is_whole);
  if (nodes.empty()) return {};
  if (is_whole) nodes = all_nodes_for(*state.settings, reservation);
  TRY(check_known(state, nodes));
  std::ranges::sort(nodes, host_less);
  nodes.erase(std::ranges::unique(nodes).begin(), nodes.end());
  reservation.nodes = std::move(nodes);
  return {};
}

Names without(const Names& nodes, Names unwanted) {
  std::ranges::sort(unwanted);
  Names rest;
  std::ranges::copy_if(nodes, std::back_inserter(rest),
                       [&](const std::string& node) { return !std::ranges::binary_search(unwanted, node); });
  return rest;
}

Result<> update_nodes(const State& state, Reservation& reservation, const ReservationUpdate& update) {
  if (contains(update.flags_set, ReservationFlag::partition_nodes)) {
    if (reservation.partition.empty()) return fail(Errc::unknown_partition, "PART_NODES needs a partition");
    TRY(name_nodes(state, reservation, {"ALL"}));
  }
  if (update.nodes) TRY(name_nodes(state, reservation, *update.nodes));
  if (!update.nodes_added.empty() || !update.nodes_removed.empty()) {
    TRY(check_known(state, update.nodes_removed));
    reservation.nodes = without(reservation.nodes, update.nodes_removed);
    Names nodes = reservation.nodes;
    nodes.insert(nodes.end(), update.nodes_added.begin(), update.nodes_added.end());
    TRY(name_nodes(state, reservation, std::move(nodes)));
  }
  if (!update.node_count || *update.node_count == reservation.nodes.size()) return {};
  mark_whole(reservation, false);
  return resize(state, reservation, *update.node_count);
}

Result<> take_first_nodes(const State& state, Reservation& reservation, const ReservationUpdate& update) {
  if (update.nodes && !update.nodes->empty()) return name_nodes(state, reservation, *update.nodes);
  if (update.node_count.value_or(0) == 0) {
    return reservation.partition.empty() ? Result<>() : name_nodes(state, reservation, {"ALL"});
  }
  if (reservation.partition.empty()) {
    const Partition* const partition = state.settings->default_partition();
    if (!partition) return fail(Errc::no_default_partition, "there is no default partition", "add PartitionName=");
    reservation.partition = partition->name;
  }
  return resize(state, reservation, *update.node_count);
}

// Running jobs matter only on the `fresh` nodes.
Result<> check_room(const State& state, const Reservation& reservation, const Names& fresh) {
  if (reservation.nodes.empty() && (reservation.licenses.empty() || !reservation.has(ReservationFlag::any_nodes))) {
    return fail(Errc::unknown_node, "it would have no nodes", "for licences alone, add Flags=LICENSE_ONLY");
  }
  TRY(check_licenses_left(state, reservation));
  TRY(check_overlap(state, reservation));
  return check_jobs_end_in_time(state, reservation, fresh);
}

}  // namespace

Result<Reservation> new_reservation(const State& state, std::string name, const ReservationUpdate& update) {
  if (!update.start) return fail(Errc::invalid_time, "a reservation needs a start");
  Reservation reservation{.name = std::move(name)};
  TRY(apply_terms(state, reservation, update));
  TRY(take_first_nodes(state, reservation, update));
  TRY(check_room(state, reservation, reservation.nodes));
  return reservation;
}

Result<Reservation> updated_reservation(const State& state, const Reservation& before,
                                        const ReservationUpdate& update) {
  if (update.start && update.start != before.period.from && before.period.from <= state.now) {
    return fail(Errc::reservation_started, "the reservation has begun", "only its end can be moved");
  }
  if (!update.features.value_or("").empty() && update.features != before.features) {
    return fail(Errc::unsupported, "a reservation's features cannot be changed", "delete it and make another");
  }
  Reservation reservation = before;
  TRY(apply_terms(state, reservation, update));
  if (reservation.partition != before.partition) mark_whole(reservation, false);
  TRY(update_nodes(state, reservation, update));
  const bool begins_sooner = reservation.period.from < before.period.from;
  TRY(check_room(state, reservation, begins_sooner ? reservation.nodes : without(reservation.nodes, before.nodes)));
  return reservation;
}

}  // namespace slipway::core
