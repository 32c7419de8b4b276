// What an operator's words make of a reservation.
#pragma once

#include "core/state.hpp"
#include "model/requests/reservation.hpp"

namespace slipway::core {

// Each gives a reservation that fits beside the others and the running jobs. The new one has no id.
Result<Reservation> new_reservation(const State& state, std::string name, const ReservationUpdate& update);
Result<Reservation> updated_reservation(const State& state, const Reservation& before, const ReservationUpdate& update);

}  // namespace slipway::core
