// The life of a reservation, and what it means for the jobs that name it.
#pragma once

#include "core/state.hpp"
#include "model/caller.hpp"

namespace slipway::core {

Result<ReservationChanged> change_reservation(State& state, const Caller& caller, const ChangeReservation& request);

// Its id must be above those of all that there have been. This and the next need save_reservations() after them.
void add_reservation(State& state, Reservation reservation);

// Cancels its jobs too, and returns what was paid for the hours that have not begun.
void cancel_reservation(State& state, const Caller& caller, const std::string& name);

// Records the reservations as they now are, and has the queue follow.
void save_reservations(State& state);

// Begins, ends and repeats those whose time has come, and keeps their nodes in step with the cluster.
void follow_reservations(State& state);

Result<> check_reservation(const State& state, const Caller& caller, const JobSpec& spec);

// What keeps a waiting job from its reservation. One whose reservation has gone is held.
Reason reservation_gate(State& state, JobId id);

// Those in force that attract the job.
std::vector<std::string> magnetic_reservations(const State& state, const JobSpec& spec);

Reserves list_reserves(const State& state, const Caller& caller);

}  // namespace slipway::core
