#include "core/reserving/booking_rules.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <utility>

namespace slipway::core {
namespace {

constexpr std::size_t kLongestLabel = 64;

// "Now" is read from the clock of the caller's host, and the request may have waited out a restart.
constexpr std::chrono::minutes kLatestArrival{2};

template <class... Values>
Failure deny_booking(fmt::format_string<Values...> format, Values&&... values) {
  return fail(Errc::grid_refusal, fmt::format(format, std::forward<Values>(values)...));
}

Result<> check_label(const std::string& label) {
  const auto is_allowed = [](char c) {
    return std::isalnum(static_cast<unsigned char>(c)) != 0 || std::string_view("=+-_.").contains(c);
  };
  const auto deny = [&](std::string_view why) {
    return deny_booking("denied: \"{}\" is not a valid object name ({})", label, why);
  };
  if (!label.empty() && std::isdigit(static_cast<unsigned char>(label.front())) != 0) {
    return deny("cannot start with a digit");
  }
  if (label.size() > kLongestLabel || !std::ranges::all_of(label, is_allowed)) {
    return deny(fmt::format("use up to {} letters, digits and =+-_.", kLongestLabel));
  }
  return {};
}

Result<Period> period_by_the_clock(Period period, Instant now) {
  if (period.until <= period.from) return deny_booking("start time is later than end time");
  if (period.from < now - kLatestArrival || period.until <= now) return deny_booking("start time is in the past");
  if (period.until - period.from >= kUnlimited) return deny_booking("an advance reservation must have an end");
  return period;
}

Result<> check_window(const Period& window, Instant now) {
  if (now < window.from) return deny_booking("denied: booking for that day opens at {}", format_instant(window.from));
  if (now >= window.until) {
    return deny_booking("denied: booking and cancelling for that day closed at {}", format_instant(window.until));
  }
  return {};
}

Result<> check_size(const ResourceType& type, std::uint32_t nodes, std::chrono::hours hours) {
  const BookingLimits& limits = type.booking;
  if (nodes == 0) return deny_booking("denied: a reservation needs at least one node");
  if (limits.nodes && nodes > *limits.nodes) {
    return deny_booking("denied: a reservation of {} may have at most {} nodes", type.name, *limits.nodes);
  }
  if (limits.node_hours && nodes * hours.count() > *limits.node_hours) {
    return deny_booking("denied: a reservation of {} may have at most {} node-hours", type.name, *limits.node_hours);
  }
  return {};
}

Result<> check_total(const State& state, const ResourceType& type, std::uint32_t nodes, const Period& day) {
  if (!type.booking.total_nodes) return {};
  std::uint64_t total = nodes;
  for (const auto& [name, reservation] : state.reservations) {
    total += nodes_booked(reservation, type.partition, day);
  }
  if (total <= *type.booking.total_nodes) return {};
  return fail(Errc::grid_refusal,
              fmt::format("denied: at most {} nodes of {} may be reserved at one time, and {} are from {}",
                          *type.booking.total_nodes, type.name, total - nodes, format_instant(day.from)),
              "'qrstat --available' shows what is left");
}

Result<Period> period_by_the_day(const State& state, const BookNodes& request, const BookingCalendar& calendar) {
  const Day first = std::chrono::floor<std::chrono::days>(request.period.from);
  const Day end = std::chrono::floor<std::chrono::days>(request.period.until);
  if (first != request.period.from || end != request.period.until) return deny_booking("denied: those are not dates");
  if (end - first < kOneDay || end - first > kLongestBooking) {
    return deny_booking("denied: a reservation lasts from 1 to {} days", kLongestBooking.count());
  }
  TRY(check_window(calendar.window(first), state.now));

  const auto type = find_bookable_type(state.settings->grid, request.resource_type);
  TRY(type);
  TRY(check_size(**type, request.nodes, end - first));
  for (Day day = first; day < end; day += kOneDay) {
    TRY(check_total(state, **type, request.nodes, calendar.period(day, day + kOneDay)));
  }
  return calendar.period(first, end);
}

Failure deny_to_all_but_managers(const Caller& caller, const std::string& account) {
  return deny_booking(R"(denied: "{}" must be a manager of the group "{}")", caller.identity.name, account);
}

}  // namespace

Result<> check_may_book(const State& state, const Caller& caller, const BookNodes& request,
                        const std::string& account) {
  const bool by_the_day = request.booking.by_the_day;
  if (!by_the_day && !caller.is_operator()) {
    return fail(Errc::grid_refusal,
                fmt::format("denied: \"{}\" must be operator for this operation", caller.identity.name),
                "the managers of a group can reserve nodes by the day, with -n");
  }
  if (by_the_day && account.empty()) return deny_booking("denied: name the group that pays with -g");
  if (!caller.oversees(account)) return deny_to_all_but_managers(caller, account);
  if (!account.empty() && state.settings->enforce.associations && state.accounts->find_account(account) == nullptr) {
    return deny_booking("denied: the group \"{}\" does not exist", account);
  }
  return check_label(request.booking.label);
}

Result<Period> period_to_book(const State& state, const BookNodes& request, const BookingCalendar& calendar) {
  if (request.booking.by_the_day) return period_by_the_day(state, request, calendar);
  return period_by_the_clock(request.period, state.now);
}

Result<> check_may_cancel(const State& state, const Caller& caller, const Reservation& reservation,
                          const BookingCalendar& calendar) {
  if (reservation.booking && reservation.booking->by_the_day) {
    const std::string& account = reservation.booking->account;
    if (!caller.oversees(account)) return deny_to_all_but_managers(caller, account);
    const Instant closing = calendar.window(calendar.day_of(reservation.period.from)).until;
    return check_window({Instant(), closing}, state.now);
  }
  if (caller.is_operator()) return {};
  return deny_booking("{} - you do not have the necessary permissions to delete the advance_reservation \"{}\"",
                      caller.identity.name, reservation.id);
}

}  // namespace slipway::core
