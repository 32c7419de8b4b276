// The list in a reservation's Flags=, which also says how it recurs.
#pragma once

#include <string>
#include <string_view>

#include "base/error.hpp"
#include "model/requests/reservation.hpp"

namespace slipway::cli::slurm::control {

// An entry with a leading '-' clears its flag. The problem is in Slurm's words, where it has any.
Result<> apply_reservation_flags(ReservationUpdate& update, std::string_view list);

std::string reservation_flags_text(const Reservation& reservation);

}  // namespace slipway::cli::slurm::control
