// Reservations as qrsub makes them and qrdel cancels them. Refusals are in Grid Engine's words, where it has any.
#pragma once

#include "core/state.hpp"
#include "model/booking_days.hpp"
#include "model/caller.hpp"
#include "model/requests/booking.hpp"

namespace slipway::core {

// By the day, the request's period is a pair of Days.
Result<Booked> book_nodes(State& state, const Caller& caller, const BookNodes& request,
                          const BookingCalendar& calendar);

Result<Done> cancel_bookings(State& state, const Caller& caller, const CancelBookings& request,
                             const BookingCalendar& calendar);

}  // namespace slipway::core
