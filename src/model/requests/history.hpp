// What clients ask about the history as a whole.
#pragma once

#include "model/job_filter.hpp"
#include "model/reservation.hpp"
#include "model/tres.hpp"

namespace slipway {

// Whose a job is and what it holds: all by which reports tell jobs apart.
struct Charge {
  Uid uid{};
  Gid gid{};
  std::string user;
  std::string account;
  std::string partition;
  std::string wckey;
  std::string reservation;
  TresList tres;
};

// The jobs of one charge that ran within the period.
struct UsageRow {
  Charge charge;
  std::uint64_t jobs = 0;
  double seconds = 0;
};

// What became of one of the cluster's resources, in its units times seconds. What is left of `reported` was idle.
struct ClusterUse {
  std::string tres;
  std::uint64_t count = 0;  // At the end of the period.
  double reported = 0;
  double allocated = 0;
  double down = 0;
  double planned_down = 0;
  double planned = 0;        // It was unused while jobs waited.
  double overcommitted = 0;  // What waiting jobs wanted beyond that.
};

// One occurrence of a reservation, whole even where it reaches beyond the period.
struct ReservationUse {
  Reservation reservation;
  TresList reserved;
  TresAmounts used_seconds;
};

struct AccountPlace {
  std::string name;
  std::string parent;       // Empty for the root.
  bool seen_whole = false;  // PrivateData hides nothing beneath it from the caller.
};

struct UsageSummary {
  std::string cluster;
  std::vector<UsageRow> rows;          // Without what PrivateData hides from the caller.
  std::vector<AccountPlace> accounts;  // Those of the rows, and all above them.
  std::vector<ClusterUse> totals;
  std::vector<ReservationUse> reservations;
};

struct SummarizeUsage {
  using Reply = UsageSummary;

  Period period;
};

struct Purged {
  std::uint64_t jobs = 0;
};

// For admins. Deletes the records of some jobs that ended at least that long ago. It goes a piece at a time, so that
// it holds nothing up: repeat it until it finds none.
struct PurgeHistory {
  using Reply = Purged;

  Seconds age{0};
};

}  // namespace slipway
