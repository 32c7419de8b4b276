#include "core/reservations.hpp"

#include <fmt/core.h>

#include "core/asks.hpp"
#include "core/lifecycle.hpp"

namespace slipway::core {
namespace {

std::vector<JobId> jobs_in(const State& state, const Reservation& reservation, JobState wanted) {
  std::vector<JobId> ids = state.jobs.ids();
  std::erase_if(ids, [&](JobId id) {
    const Job& job = state.jobs.at(id);
    return job.state != wanted || job.spec->reservation != reservation.name;
  });
  return ids;
}

// Tells whether it is over, which it is not while its jobs may overrun.
bool close_occurrence(State& state, const Reservation& reservation) {
  const Seconds overrun = state.settings->reservation_overrun;
  if (reservation.has(ReservationFlag::flex) || overrun == kUnlimited) return true;
  const std::vector<JobId> running = jobs_in(state, reservation, JobState::running);
  if (!running.empty() && state.now < reservation.period.until + overrun) return false;
  for (const JobId id : running) {
    end(state, id, JobState::timeout, Reason::time_limit);
  }
  return true;
}

// Tells whether there is another occurrence.
bool move_on(State& state, Reservation& reservation) {
  while (reservation.period.until <= state.now) {
    const auto next = reservation.occurrence_after(reservation.period);
    if (!next) break;
    reservation.period = *next;
  }
  if (reservation.period.until > state.now) return true;
  if (reservation.has(ReservationFlag::no_hold_after_end) || reservation.has(ReservationFlag::flex)) {
    for (const JobId id : jobs_in(state, reservation, JobState::pending)) {
      set_reservation(state.jobs.edit(id), "");
    }
  }
  return false;
}

Instant next_turn(const State& state, const Period& period) {
  if (period.from > state.now) return period.from;
  return period.until > state.now ? period.until : period.until + state.settings->reservation_overrun;
}

}  // namespace

Result<ReservationChanged> change_reservation(State& /*state*/, const Caller& /*caller*/,
                                              const ChangeReservation& /*request*/) {
  return fail(Errc::unsupported, "reservations cannot be changed");
}

void save_reservations(State& state) {
  state.changes.reservations.emplace();
  state.reservations_due.reset();
  for (const auto& [name, reservation] : state.reservations) {
    state.changes.reservations->push_back(reservation);
    state.reservations_due =
        std::min(next_turn(state, reservation.period), state.reservations_due.value_or(sched::kNever));
  }
  restart_queue(state);
}

void follow_reservations(State& state) {
  if (!state.reservations_due || *state.reservations_due > state.now) return;
  for (auto entry = state.reservations.begin(); entry != state.reservations.end();) {
    Reservation& reservation = entry->second;
    const bool is_over = reservation.period.until <= state.now && close_occurrence(state, reservation);
    entry = is_over && !move_on(state, reservation) ? state.reservations.erase(entry) : std::next(entry);
  }
  save_reservations(state);
}

Result<> check_reservation(const State& state, const Caller& caller, const JobSpec& spec) {
  if (spec.reservation.empty()) return {};
  const auto found = state.reservations.find(spec.reservation);
  if (found == state.reservations.end()) {
    return fail(Errc::invalid_reservation, fmt::format("there is no reservation '{}'", spec.reservation),
                "'scontrol show reservations' lists them");
  }
  const auto groups = caller.identity.uid == spec.owner.uid ? caller.group_names : std::vector{spec.owner.group_name};
  if (found->second.admits(spec.owner.name, groups, spec.account)) return {};
  return fail(Errc::reservation_denied, fmt::format("the reservation '{}' is for others", spec.reservation));
}

Reason reservation_gate(State& state, JobId id) {
  const std::string name = state.jobs.at(id).spec->reservation;
  if (name.empty()) return Reason::none;
  if (const auto found = state.reservations.find(name); found != state.reservations.end()) {
    const bool is_open = found->second.period.contains(state.now) || found->second.has(ReservationFlag::flex);
    return is_open ? Reason::none : Reason::reservation;
  }
  Job& job = state.jobs.edit(id);
  set_reservation(job, "");
  job.hold = Hold::user;
  job.reason = Reason::reservation_deleted;
  job.detail = name;
  return Reason::reservation_deleted;
}

std::vector<std::string> magnetic_reservations(const State& state, const JobSpec& spec) {
  std::vector<std::string> names;
  for (const auto& [name, reservation] : state.reservations) {
    if (!spec.reservation.empty() || !reservation.has(ReservationFlag::magnetic)) continue;
    if (reservation.period.contains(state.now) &&
        reservation.admits(spec.owner.name, {spec.owner.group_name}, spec.account)) {
      names.push_back(name);
    }
  }
  return names;
}

Reserves list_reserves(const State& state, const Caller& caller) {
  Reserves reserves{.now = state.now};
  for (const License& license : state.settings->licenses) {
    reserves.licenses.push_back({license.name, license.count, state.nodes.licenses_in_use(license.name)});
  }
  for (const auto& [name, reservation] : state.reservations) {
    for (const License& license : reservation.licenses) {
      const auto view = std::ranges::find(reserves.licenses, license.name, &LicenseView::name);
      if (view != reserves.licenses.end() && reservation.period.contains(state.now)) view->reserved += license.count;
    }
    const auto admits = [&](const Association& association) {
      return association.key.user == caller.identity.name &&
             reservation.admits(caller.identity.name, caller.group_names, association.key.account);
    };
    const bool is_own =
        admits({.key = {.user = caller.identity.name}}) || std::ranges::any_of(state.accounts->associations, admits);
    if (state.settings->privacy.reservations && !caller.is_operator() && !is_own) continue;

    ReservationView& view = reserves.reservations.emplace_back(reservation);
    for (const std::string& node : reservation.nodes) {
      const auto index = state.nodes.find(node);
      if (!index) continue;
      const Hardware& hardware = state.nodes[*index].node.settings.hardware;
      view.cores += std::uint64_t{hardware.sockets} * hardware.cores_per_socket;
      view.cpus += hardware.cpus;
    }
  }
  return reserves;
}

}  // namespace slipway::core
