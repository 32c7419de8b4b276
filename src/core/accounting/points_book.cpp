#include "core/accounting/points_book.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdint>

namespace slipway::core {

std::optional<Points> budget_of(const Accounts& accounts, const std::string& account) {
  const Account* const found = accounts.find_account(account);
  return found ? found->budget : std::nullopt;
}

Points price_of(Points hourly, Points factor, Seconds time) {
  constexpr Points kBeyondAnyBudget{INT64_MAX};
  constexpr Seconds kHour = std::chrono::hours{1};
  __int128 product = static_cast<__int128>(hourly.units) * factor.units;
  if (__builtin_mul_overflow(product, time.count(), &product)) return kBeyondAnyBudget;
  const __int128 units = product / Points::kOne / kHour.count();
  return units < kBeyondAnyBudget.units ? Points{static_cast<std::int64_t>(units)} : kBeyondAnyBudget;
}

PointsBook::PointsBook(std::span<const PointsUse> saved) {
  for (const PointsUse& use : saved) {
    charge(use.account, use.user, use.used);
  }
  changed_.clear();
}

Result<> PointsBook::check_left(const Accounts& accounts, const std::string& account, Points price) const {
  const auto budget = budget_of(accounts, account);
  if (!budget) return {};
  const Points left{std::max<std::int64_t>(budget->units - used_by(account).units, 0)};
  if (price <= left) return {};
  return fail(Errc::short_of_points,
              fmt::format("the group \"{}\" is short of points: {} are needed, and {} of {} are left", account,
                          format_points(price), format_points(left), format_points(*budget)),
              "ask for less, or have an operator add points; show_point lists them");
}

Points PointsBook::used_by(const std::string& account) const {
  const auto found = by_account_.find(account);
  return found == by_account_.end() ? Points{} : found->second;
}

void PointsBook::charge(const std::string& account, const std::string& user, Points amount) {
  if (amount == Points{}) return;
  by_member_[{account, user}].units += amount.units;
  by_account_[account].units += amount.units;
  changed_.emplace(account, user);
}

std::vector<PointsUse> PointsBook::take_changed() {
  std::vector<PointsUse> uses;
  for (const Member& member : std::exchange(changed_, {})) {
    uses.push_back({member.first, member.second, by_member_.at(member)});
  }
  return uses;
}

}  // namespace slipway::core
