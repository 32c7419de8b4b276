#pragma once

#include "model/requests/booking.hpp"
#include "model/requests/reservation.hpp"
#include "wire/schema/scheduling.hpp"

namespace slipway::wire {

void fields(auto& f, ReservationUpdate& update) {
  f(1, update.start);
  f(2, update.end);
  f(3, update.duration);
  f(4, update.duration_change);
  f(5, update.recurrence);
  f(6, update.utc_offset);
  f(7, update.flags_set);
  f(8, update.flags_cleared);
  f(9, update.nodes);
  f(10, update.nodes_added);
  f(11, update.nodes_removed);
  f(12, update.node_count);
  f(13, update.partition);
  f(14, update.features);
  f(15, update.licenses);
  f(16, update.users);
  f(17, update.groups);
  f(18, update.accounts);
  f(19, update.skip);
  f(20, update.recurrence_dropped);
}

void fields(auto& f, ReservationChanged& changed) {
  f(1, changed.name);
}

void fields(auto& f, ChangeReservation& reservation) {
  f(1, reservation.action);
  f(2, reservation.name);
  f(3, reservation.update);
}

void fields(auto& f, ReservationView& view) {
  f(1, view.reservation);
  f(2, view.cores);
  f(3, view.cpus);
}

void fields(auto& f, LicenseView& view) {
  f(1, view.name);
  f(2, view.total);
  f(3, view.used);
  f(4, view.reserved);
}

void fields(auto& f, Reserves& reserves) {
  f(1, reserves.reservations);
  f(2, reserves.licenses);
  f(3, reserves.now);
}

void fields(auto& f, Booked& booked) {
  f(1, booked.id);
}

void fields(auto& f, BookNodes& request) {
  f(1, request.booking);
  f(2, request.period);
  f(3, request.nodes);
  f(4, request.users);
  f(5, request.test_only);
}

void fields(auto& f, CancelBookings& request) {
  f(1, request.ids);
}

}  // namespace slipway::wire
