#include "core/reserving/reservations.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/asks.hpp"
#include "core/lifecycle.hpp"
#include "core/reserving/reservation_access.hpp"
#include "core/reserving/reservation_edit.hpp"
#include "core/reserving/reservation_room.hpp"

namespace slipway::core {
namespace {

std::vector<JobId> jobs_in(const State& state, const Reservation& reservation, JobState wanted) {
  const auto is_in_any = [&](const Job& likeness) {
    return likeness.state == wanted && !likeness.spec->reservation.empty();
  };
  return state.jobs.select(is_in_any, [&](const Job& job) { return job.spec->reservation == reservation.name; });
}

void cancel_jobs_in(State& state, const Reservation& reservation, JobState wanted, std::optional<Uid> by) {
  for (const JobId id : jobs_in(state, reservation, wanted)) {
    state.jobs.edit(id).cancelled_by = by;
    end(state, id, JobState::cancelled, Reason::none);
  }
}

// Tells whether it is over, which it is not while its jobs may overrun. Those of a booking may not, since they are
// free.
bool close_occurrence(State& state, const Reservation& reservation) {
  const Seconds overrun = reservation.booking ? Seconds{0} : state.settings->reservation_overrun;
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
  } else if (reservation.booking) {
    cancel_jobs_in(state, reservation, JobState::pending, std::nullopt);
  }
  return false;
}

Instant next_turn(const State& state, const Period& period) {
  if (period.from > state.now) return period.from;
  return period.until > state.now ? period.until : period.until + state.settings->reservation_overrun;
}

// "physics_7", after its first account, or else its first user or group.
std::string invent_name(const ReservationUpdate& update, std::uint32_t number) {
  for (const auto& list : {update.accounts, update.users, update.groups}) {
    if (!list || list->empty()) continue;
    return fmt::format("{}_{}", list->front().substr(list->front().starts_with('-') ? 1 : 0), number);
  }
  return fmt::format("reservation_{}", number);
}

Result<ReservationChanged> create_reservation(State& state, const ChangeReservation& request) {
  if (state.reservations.contains(request.name)) {
    return fail(Errc::reservation_name_taken, fmt::format("there is already a reservation '{}'", request.name));
  }
  std::uint32_t id = state.last_reservation;
  std::string name;
  do {
    ++id;
    name = request.name.empty() ? invent_name(request.update, id) : request.name;
  } while (state.reservations.contains(name));

  auto reservation = new_reservation(state, name, request.update);
  TRY(reservation);
  reservation->id = id;
  add_reservation(state, *std::move(reservation));
  return ReservationChanged{name};
}

void refund_hours_left(State& state, const Booking& booking, const Period& period) {
  const auto hours = std::chrono::ceil<std::chrono::hours>(period.until - period.from);
  const auto begun =
      std::chrono::ceil<std::chrono::hours>(std::clamp(state.now, period.from, period.until) - period.from);
  const std::int64_t kept = booking.price.units / hours.count() * begun.count();
  state.points.charge(booking.account, booking.owner, {kept - booking.price.units});
}

Result<> check_unused(const State& state, const Reservation& reservation) {
  if (jobs_in(state, reservation, JobState::running).empty() &&
      jobs_in(state, reservation, JobState::pending).empty()) {
    return {};
  }
  return fail(Errc::reservation_busy, "jobs run in it or wait for it",
              fmt::format("'squeue -R {0}' lists them, and 'scancel -R {0}' cancels them", reservation.name));
}

Failure no_such_reservation(const std::string& name) {
  return fail(Errc::invalid_reservation, fmt::format("there is no reservation '{}'", name),
              "'scontrol show reservations' lists them");
}

Result<ReservationChanged> change_existing(State& state, const Caller& caller, const ChangeReservation& request) {
  const auto found = state.reservations.find(request.name);
  if (found == state.reservations.end()) return no_such_reservation(request.name);
  if (request.action == ReservationAction::remove) {
    TRY(check_unused(state, found->second));
    cancel_reservation(state, caller, request.name);
  } else {
    auto updated = updated_reservation(state, found->second, request.update);
    TRY(updated);
    found->second = *std::move(updated);
  }
  return ReservationChanged{request.name};
}

// Tells whether any changed.
bool refit_reservations(State& state) {
  bool changed = false;
  for (auto& [name, reservation] : state.reservations) {
    changed = refit(state, reservation) || changed;
  }
  return changed;
}

bool is_visible(const State& state, const Caller& caller, const Reservation& reservation) {
  if (!state.settings->privacy.reservations || caller.is_operator()) return true;
  if (reservation.booking && caller.oversees(reservation.booking->account)) return true;
  const std::string& user = caller.identity.name;
  const auto admits_with = [&](const std::string& account) {
    return admits(*state.accounts, reservation, user, caller.group_names, account);
  };
  return admits_with("") || std::ranges::any_of(state.accounts->associations, [&](const Association& association) {
           return association.key.user == user && admits_with(association.key.account);
         });
}

ReservationView view_of(const State& state, const Reservation& reservation) {
  ReservationView view{reservation};
  for (const std::string& node : reservation.nodes) {
    const auto index = state.nodes.find(node);
    if (!index) continue;
    const Hardware& hardware = state.nodes[*index].node.settings.hardware;
    view.cores += std::uint64_t{hardware.sockets} * hardware.cores_per_socket;
    view.cpus += hardware.cpus;
  }
  return view;
}

}  // namespace

Result<ReservationChanged> change_reservation(State& state, const Caller& caller, const ChangeReservation& request) {
  if (!caller.is_operator()) return fail(Errc::admin_only, "only an operator or admin may change reservations");
  auto changed = request.action == ReservationAction::create ? create_reservation(state, request)
                                                             : change_existing(state, caller, request);
  if (changed) save_reservations(state);
  return changed;
}

void add_reservation(State& state, Reservation reservation) {
  state.changes.last_reservation = state.last_reservation = reservation.id;
  const std::string name = reservation.name;
  state.reservations.emplace(name, std::move(reservation));
}

void cancel_reservation(State& state, const Caller& caller, const std::string& name) {
  const Reservation reservation = std::move(state.reservations.extract(name).mapped());
  cancel_jobs_in(state, reservation, JobState::pending, caller.identity.uid);
  cancel_jobs_in(state, reservation, JobState::running, caller.identity.uid);
  if (reservation.booking) refund_hours_left(state, *reservation.booking, reservation.period);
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
  if (!state.reservations_due) return;
  const bool is_due = *state.reservations_due <= state.now;
  if (!is_due && state.changes.node_statuses.empty()) return;
  if (!refit_reservations(state) && !is_due) return;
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
  if (found == state.reservations.end()) return no_such_reservation(spec.reservation);
  const Reservation& reservation = found->second;
  const auto groups = caller.identity.uid == spec.owner.uid ? caller.group_names : std::vector{spec.owner.group_name};
  if (!admits(*state.accounts, reservation, spec.owner.name, groups, spec.account)) {
    return fail(Errc::reservation_denied, fmt::format("the reservation '{}' is for others", spec.reservation));
  }
  if (reservation.period.until <= state.now && reservation.recurrence == Recurrence::none) {
    return fail(Errc::outside_reservation, fmt::format("the reservation '{}' is over", spec.reservation));
  }
  const Duration length = reservation.period.until - reservation.period.from;
  if (spec.grid && spec.time_limit > length && !reservation.has(ReservationFlag::flex)) {
    return fail(
        Errc::grid_refusal,
        fmt::format("the job duration is longer than duration of the advance reservation id {}", reservation.id));
  }
  const sched::Calendar::Entry* const own = state.calendar.find(spec.reservation);
  for (const std::string& node : spec.resources.required_nodes) {
    const auto index = state.nodes.find(node);
    if (!index || !sched::Calendar::confines(own, *index)) continue;
    return fail(Errc::outside_reservation, fmt::format("{} is not in the reservation '{}'", node, spec.reservation));
  }
  return {};
}

Reason reservation_gate(State& state, JobId id) {
  const std::string name = state.jobs.at(id).spec->reservation;
  if (name.empty()) return Reason::none;
  if (const auto found = state.reservations.find(name); found != state.reservations.end()) {
    const Reservation& reservation = found->second;
    const JobSpec& spec = *state.jobs.at(id).spec;
    const bool is_open = reservation.period.contains(state.now) || reservation.has(ReservationFlag::flex);
    // The lists may have changed since the job was admitted. Its owner's groups were known only then.
    const bool is_listed =
        admits(*state.accounts, reservation, spec.owner.name, reservation.access.groups, spec.account);
    return is_open && is_listed ? Reason::none : Reason::reservation;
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
        admits(*state.accounts, reservation, spec.owner.name, {spec.owner.group_name}, spec.account)) {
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
    if (is_visible(state, caller, reservation)) reserves.reservations.push_back(view_of(state, reservation));
  }
  std::ranges::sort(reserves.reservations, {}, [](const ReservationView& view) { return view.reservation.id; });
  return reserves;
}

}  // namespace slipway::core
