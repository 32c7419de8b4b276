// Who may use a reservation.
#pragma once

#include <string>
#include <vector>

#include "core/state.hpp"
#include "model/requests/reservation.hpp"

namespace slipway::core {

// As Reservation::admits, where a listed account stands for those beneath it too.
bool admits(const Accounts& accounts, const Reservation& reservation, const std::string& user,
            const std::vector<std::string>& groups, const std::string& account);

Result<> apply_access(const State& state, ReservationAccess& access, const ReservationUpdate& update);

}  // namespace slipway::core
