// Who may book what, and when.
#pragma once

#include "core/state.hpp"
#include "model/booking_days.hpp"
#include "model/caller.hpp"
#include "model/requests/booking.hpp"

namespace slipway::core {

// `account` is the one that is to pay.
Result<> check_may_book(const State& state, const Caller& caller, const BookNodes& request, const std::string& account);

// The time that the booking would have, if the calendar and the site's limits allow it.
Result<Period> period_to_book(const State& state, const BookNodes& request, const BookingCalendar& calendar);

Result<> check_may_cancel(const State& state, const Caller& caller, const Reservation& reservation,
                          const BookingCalendar& calendar);

}  // namespace slipway::core
