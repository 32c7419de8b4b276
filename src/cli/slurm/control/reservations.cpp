// scontrol's commands on reservations and licences.
#include <fmt/core.h>

#include <algorithm>

#include "base/host_list.hpp"
#include "base/text.hpp"
#include "cli/common/console.hpp"
#include "cli/slurm/control/actions.hpp"
#include "cli/slurm/control/keywords.hpp"
#include "cli/slurm/control/reservation_flags.hpp"
#include "cli/slurm/control/updates.hpp"
#include "cli/slurm/display/cells.hpp"
#include "cli/slurm/display/times.hpp"
#include "cli/slurm/wording.hpp"

namespace slipway::cli::slurm::control {
namespace {

constexpr Keyword kReservation{"ReservationName", 3};
constexpr Keyword kPartition{"PartitionName", 3};
constexpr Keyword kNode{"NodeName", 3};

Record reservation_record(const ReservationView& view, Instant now) {
  const Reservation& reservation = view.reservation;
  const Period& period = reservation.period;
  const ReservationAccess& access = reservation.access;
  return {
      fmt::format("ReservationName={} StartTime={} EndTime={} Duration={}", reservation.name, time_text(period.from),
                  time_text(period.until), format_duration(whole_seconds(period.until - period.from))),
      fmt::format("Nodes={} NodeCnt={} CoreCnt={} Features={} PartitionName={} Flags={}",
                  or_null(fold_hosts(reservation.nodes)), reservation.nodes.size(), view.cores,
                  or_null(reservation.features), or_null(reservation.partition), reservation_flags_text(reservation)),
      view.cpus == 0 ? "TRES=(null)" : fmt::format("TRES=cpu={}", view.cpus),
      fmt::format("Users={} Groups={} Accounts={} Licenses={} State={} BurstBuffer=(null) Watts=n/a",
                  or_null(join(access.users, ",")), or_null(join(access.groups, ",")),
                  or_null(join(access.accounts, ",")), or_null(reservation.licenses_text),
                  period.contains(now) ? "ACTIVE" : "INACTIVE"),
      "MaxStartDelay=(null)",
  };
}

Result<ReservationChanged> send_change(Session& session, ReservationAction action, Arguments words) {
  auto change = parse_reservation_change(action, words);
  TRY(change);
  return session.client.call(*std::move(change));
}

void create_reservation(Session& session, Arguments words) {
  const auto created = send_change(session, ReservationAction::create, words);
  if (created) {
    print(fmt::format("Reservation created: {}\n", created->name));
    return;
  }
  const Error& error = created.error();
  if (error.code == Errc::invalid_input) {
    session.complain(error.problem, error.remedy);
    return;
  }
  session.complain("Error creating the reservation: " + error_text(error), error);
  if (error.code == Errc::nodes_busy || error.code == Errc::nodes_unsatisfiable) {
    print(
        "Note, unless nodes are directly requested a reservation must exist in a single partition.\n"
        "If no partition is requested the default partition is assumed.\n");
  }
}

void refuse_entity(Session& session, std::string_view command, std::string_view entity) {
  session.complain(fmt::format("scontrol: error: '{} {}' is not supported", command, entity),
                   "change the configuration with 'slipway config'");
}

}  // namespace

void create(Session& session, Arguments words) {
  const auto names = [&](const Keyword& entity) {
    return std::ranges::any_of(words, [&](const std::string& word) { return entity.matches(Assignment(word).key); });
  };
  if (words.empty()) {
    session.complain("too few arguments for create keyword");
  } else if (names(kReservation)) {
    create_reservation(session, words);
  } else if (names(kPartition) || names(kNode)) {
    refuse_entity(session, "create", names(kPartition) ? kPartition.name : kNode.name);
  } else {
    session.complain("scontrol: error: Invalid creation entity: " + words.front(), "write 'create reservation ...'");
  }
}

void update_reservation(Session& session, Arguments words) {
  const auto gives_name = [](const std::string& word) {
    const Assignment given(word);
    return given.value && kReservation.matches(given.key);
  };
  if (std::ranges::none_of(words, gives_name)) {
    session.complain("scontrol: error: Reservation must be given.  No reservation update.", "add ReservationName=NAME");
    return;
  }
  const auto updated = send_change(session, ReservationAction::update, words);
  if (updated) {
    print("Reservation updated.\n");
  } else if (updated.error().code == Errc::invalid_input) {
    session.complain(updated.error().problem + "\nslurm_update error: No error", updated.error().remedy);
  } else {
    session.complain("Error updating the reservation: " + error_text(updated.error()));
    session.report("slurm_update", updated.error());
  }
}

void remove(Session& session, Arguments words) {
  if (words.empty()) {
    session.complain("too few arguments for delete keyword");
    return;
  }
  const Assignment subject(words.front());
  if (words.size() != (subject.value ? 1 : 2)) {
    session.complain("scontrol: error: Proper format is 'delete <ENTITY>=<ID>' or 'delete <ENTITY> <ID>'");
  } else if (kReservation.matches(subject.key)) {
    const std::string name(subject.value.value_or(words.back()));
    const auto removed = session.client.call(ChangeReservation{ReservationAction::remove, name});
    if (removed) return;
    session.complain(fmt::format("delete_reservation {}: {}", words.front(), error_text(removed.error())),
                     removed.error());
  } else if (kPartition.matches(subject.key) || kNode.matches(subject.key)) {
    refuse_entity(session, "delete", subject.key);
  } else {
    session.complain("Invalid deletion entity: " + words.front());
  }
}

void show_reservations(Session& session, const std::optional<std::string>& name) {
  auto reserves = session.ask("slurm_load_reservations", ListReserves{});
  if (!reserves) return;
  std::vector<ReservationView>& views = reserves->reservations;
  std::erase_if(views, [&](const ReservationView& view) { return name && view.reservation.name != *name; });
  for (const ReservationView& view : views) {
    session.print_record(reservation_record(view, reserves->now));
  }
  if (!views.empty()) return;
  if (name) {
    session.not_found("Reservation", *name);
  } else {
    session.print_none("reservations");
  }
}

void show_licenses(Session& session, const std::optional<std::string>& name) {
  auto reserves = session.ask("slurm_load_licenses", ListReserves{});
  if (!reserves) return;
  if (reserves->licenses.empty()) print("No licenses configured in Slurm.\n");
  std::ranges::sort(reserves->licenses, {}, &LicenseView::name);
  for (const LicenseView& license : reserves->licenses) {
    if (name && license.name != *name) continue;
    print(fmt::format("LicenseName={}{}Total={} Used={} Free={} Reserved={} Remote=no\n", license.name,
                      session.one_line ? " " : "\n    ", license.total, license.used,
                      license.total - std::min(license.used, license.total), license.reserved));
  }
}

}  // namespace slipway::cli::slurm::control
