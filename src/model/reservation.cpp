#include "model/reservation.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace slipway {
namespace {

bool is_weekend(Instant local) {
  const std::chrono::weekday day(std::chrono::floor<std::chrono::days>(local));
  return day == std::chrono::Saturday || day == std::chrono::Sunday;
}

bool list_admits(const std::vector<std::string>& list, const std::vector<std::string>& names) {
  const auto is_denied = [&](const std::string& name) { return contains(list, "-" + name); };
  const auto is_allowed = [&](const std::string& name) { return contains(list, name); };
  if (list.empty()) return true;
  return list.front().starts_with('-') ? std::ranges::none_of(names, is_denied)
                                       : std::ranges::any_of(names, is_allowed);
}

}  // namespace

bool Reservation::has(ReservationFlag flag) const {
  return contains(flags, flag);
}

std::optional<Period> Reservation::occurrence_after(const Period& occurrence) const {
  if (recurrence == Recurrence::none) return std::nullopt;
  Seconds step = std::chrono::days{1};
  if (recurrence == Recurrence::hourly) step = std::chrono::hours{1};
  if (recurrence == Recurrence::weekly) step = std::chrono::weeks{1};

  const auto is_skipped = [&](Instant start) {
    return recurrence == (is_weekend(start + utc_offset) ? Recurrence::weekdays : Recurrence::weekends);
  };
  Instant from = occurrence.from + step;
  while (is_skipped(from)) {
    from += step;
  }
  return Period{from, from + (occurrence.until - occurrence.from)};
}

bool Reservation::admits(const std::string& user, const std::vector<std::string>& groups,
                         const std::string& account) const {
  return list_admits(access.users, {user}) && list_admits(access.groups, groups) &&
         list_admits(access.accounts, {account});
}

}  // namespace slipway
