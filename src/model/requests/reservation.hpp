// What clients ask about reservations and licences.
#pragma once

#include "model/requests/step.hpp"
#include "model/reservation.hpp"

namespace slipway {

// Only what is set changes. An entry of an access list may begin with '+' or '-', to be added or removed.
struct ReservationUpdate {
  std::optional<Instant> start;
  std::optional<Instant> end;
  std::optional<Seconds> duration;
  std::optional<Seconds> duration_change;
  std::optional<Recurrence> recurrence;
  std::optional<Recurrence> recurrence_dropped;
  Seconds utc_offset{0};
  std::vector<ReservationFlag> flags_set;
  std::vector<ReservationFlag> flags_cleared;
  std::optional<std::vector<std::string>> nodes;  // "ALL" stands for those of the partition, or of the cluster.
  std::vector<std::string> nodes_added;
  std::vector<std::string> nodes_removed;
  std::optional<std::uint32_t> node_count;
  std::optional<std::string> partition;
  std::optional<std::string> features;
  std::optional<std::string> licenses;
  std::optional<std::vector<std::string>> users;
  std::optional<std::vector<std::string>> groups;
  std::optional<std::vector<std::string>> accounts;
  bool skip = false;  // Moves on to the next occurrence.
};

enum class ReservationAction : std::uint8_t { create, update, remove };

struct ReservationChanged {
  std::string name;
};

// For operators and admins.
struct ChangeReservation {
  using Reply = ReservationChanged;

  ReservationAction action = ReservationAction::create;
  std::string name;  // A new one without a name is given one.
  ReservationUpdate update;
};

struct ReservationView {
  Reservation reservation;
  std::uint64_t cores = 0;
  std::uint64_t cpus = 0;
};

struct LicenseView {
  std::string name;
  std::uint64_t total = 0;
  std::uint64_t used = 0;
  std::uint64_t reserved = 0;
};

struct Reserves {
  std::vector<ReservationView> reservations;
  std::vector<LicenseView> licenses;
  Instant now;
};

struct ListReserves {
  using Reply = Reserves;
};

}  // namespace slipway
