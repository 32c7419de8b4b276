#include "core/reserving/bookings.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "base/host_list.hpp"
#include "base/text.hpp"
#include "core/asks.hpp"
#include "core/reserving/booking_rules.hpp"
#include "core/reserving/reservation_room.hpp"
#include "core/reserving/reservations.hpp"
#include "sched/placement.hpp"
#include "sched/shape.hpp"

namespace slipway::core {
namespace {

// Names of accounts are kept in lower case, and may be typed in any.
std::string account_to_pay(const State& state, const Caller& caller, const Booking& booking) {
  const User* const user = state.accounts->find_user(caller.identity.name);
  if (booking.account.empty() && booking.by_the_day && user != nullptr) return user->default_account;
  const std::string lowered = to_lower(booking.account);
  return state.accounts->find_account(lowered) != nullptr ? lowered : booking.account;
}

// With no users named it is for the account's members, or else for its owner. "*" is everybody, and "-NAME" is not.
ReservationAccess access_to(const Booking& booking, const std::vector<std::string>& users) {
  ReservationAccess access;
  if (!booking.account.empty()) access.accounts = {booking.account};
  if (booking.account.empty() && users.empty()) access.users = {booking.owner};

  const auto is_denial = [](const std::string& user) { return user.starts_with('-'); };
  const bool lists_denials = contains(users, "*") || std::ranges::all_of(users, is_denial);
  for (const std::string& user : users) {
    if (is_denial(user) == lists_denials) access.users.push_back(user);
  }
  return access;
}

// Empty if the partition has too few that suit and are free.
std::vector<std::string> pick_nodes(const State& state, const BookNodes& request, const Reservation& reservation,
                                    const Partition& partition) {
  const auto shape = sched::make_shape(request.resources, Uid::root, partition, *state.settings, state.nodes);
  if (!shape) return {};
  const std::vector<sched::NodeIndex> free = free_to_reserve(state, reservation, shape->candidates());
  if (request.nodes == 0) {
    return node_names(sched::place(shape->demand, free, state.nodes, sched::Load::none).value_or(Allocation{}));
  }
  if (free.size() < request.nodes) return {};
  std::vector<std::string> names;
  for (const sched::NodeIndex index : std::span(free).first(request.nodes)) {
    names.push_back(state.nodes[index].node.settings.name);
  }
  return names;
}

// With none named, the default comes first.
std::vector<const Partition*> partitions_to_try(const Settings& settings, const BookNodes& request) {
  std::vector<const Partition*> partitions = partitions_of({.partitions = request.partitions}, settings);
  for (const Partition& partition : settings.partitions) {
    if (request.partitions.empty() && !partition.is_default && !partition.hidden) partitions.push_back(&partition);
  }
  return partitions;
}

Result<> take_nodes(const State& state, const BookNodes& request, Reservation& reservation) {
  for (const Partition* partition : partitions_to_try(*state.settings, request)) {
    reservation.partition = partition->name;
    reservation.nodes = pick_nodes(state, request, reservation, *partition);
    std::ranges::sort(reservation.nodes, host_less);
    if (!reservation.nodes.empty()) return {};
  }
  return fail(Errc::grid_refusal,
              fmt::format("{}: no suitable queues", request.test_only ? "verification" : "advance_reservation"),
              "it takes whole nodes, which are in service and which no job or other reservation may hold then");
}

// By the day, the request's period has whole days of 24 hours.
Points price_of_booking(const State& state, const BookNodes& request, const Reservation& reservation) {
  if (!budget_of(*state.accounts, reservation.booking->account)) return {};
  const auto hours = std::chrono::ceil<std::chrono::hours>(request.period.until - request.period.from);
  const Points nodes{std::ssize(reservation.nodes) * Points::kOne};
  return price_of(state.settings->grid.booking_charge, nodes, hours);
}

std::string name_for_booking(const State& state, std::uint32_t id) {
  std::string name = fmt::format("ar_{}", id);
  while (state.reservations.contains(name)) {
    name += '_';
  }
  return name;
}

const Reservation* reservation_numbered(const State& state, std::uint32_t id) {
  for (const auto& [name, reservation] : state.reservations) {
    if (reservation.id == id) return &reservation;
  }
  return nullptr;
}

}  // namespace

Result<Booked> book_nodes(State& state, const Caller& caller, const BookNodes& request,
                          const BookingCalendar& calendar) {
  Booking booking = request.booking;
  booking.owner = caller.identity.name;
  booking.account = account_to_pay(state, caller, booking);
  booking.made = state.now;
  TRY(check_may_book(state, caller, request, booking.account));
  const auto period = period_to_book(state, request, calendar);
  TRY(period);

  // Another node might not suit what was asked for, so none that fails is replaced.
  const std::uint32_t id = state.last_reservation + 1;
  Reservation reservation{.name = name_for_booking(state, id),
                          .id = id,
                          .period = *period,
                          .flags = {ReservationFlag::static_nodes},
                          .access = access_to(booking, request.users),
                          .booking = booking};
  TRY(take_nodes(state, request, reservation));
  const Points price = reservation.booking->price = price_of_booking(state, request, reservation);
  TRY(state.points.check_left(*state.accounts, booking.account, price));
  if (request.test_only) return Booked{};

  state.points.charge(booking.account, booking.owner, price);
  add_reservation(state, std::move(reservation));
  save_reservations(state);
  return Booked{id};
}

Result<Done> cancel_bookings(State& state, const Caller& caller, const CancelBookings& request,
                             const BookingCalendar& calendar) {
  std::set<std::string> names;
  for (const std::uint32_t id : request.ids) {
    const Reservation* const reservation = reservation_numbered(state, id);
    if (!reservation) {
      return fail(Errc::grid_refusal, fmt::format("denied: advance_reservation \"{}\" does not exist", id));
    }
    TRY(check_may_cancel(state, caller, *reservation, calendar));
    names.insert(reservation->name);
  }
  for (const std::string& name : names) {
    cancel_reservation(state, caller, name);
  }
  if (!names.empty()) save_reservations(state);
  return Done{};
}

}  // namespace slipway::core
