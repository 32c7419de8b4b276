// Reservations beginning, recurring and ending, and who may use them.
#pragma once

#include "core/state.hpp"
#include "model/caller.hpp"

namespace slipway::core {

Result<ReservationChanged> change_reservation(State& state, const Caller& caller, const ChangeReservation& request);

// Records the reservations as they now are, and has the queue follow.
void save_reservations(State& state);
void follow_reservations(State& state);

Result<> check_reservation(const State& state, const Caller& caller, const JobSpec& spec);

// What keeps a waiting job from its reservation. One whose reservation has gone is held.
Reason reservation_gate(State& state, JobId id);

// Those in force that attract the job.
std::vector<std::string> magnetic_reservations(const State& state, const JobSpec& spec);

Reserves list_reserves(const State& state, const Caller& caller);

}  // namespace slipway::core
