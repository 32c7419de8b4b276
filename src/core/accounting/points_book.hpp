// What each user has spent of each account's budget.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "base/error.hpp"
#include "model/accounts.hpp"

namespace slipway::core {

// Nothing for an account that has none, or does not exist.
std::optional<Points> budget_of(const Accounts& accounts, const std::string& account);

// hourly x factor x time, cut to four decimals. What is too large to count comes out as more than any budget.
Points price_of(Points hourly, Points factor, Seconds time);

class PointsBook {
 public:
  PointsBook() = default;
  explicit PointsBook(std::span<const PointsUse> saved);

  // Fails with Errc::short_of_points if the account has a budget, and less than that is left of it.
  Result<> check_left(const Accounts& accounts, const std::string& account, Points price) const;
  Points used_by(const std::string& account) const;

  // A negative amount is a refund.
  void charge(const std::string& account, const std::string& user, Points amount);

  std::vector<PointsUse> take_changed();

 private:
  using Member = std::pair<std::string, std::string>;  // Account and user.

  std::map<Member, Points> by_member_;
  std::map<std::string, Points> by_account_;
  std::set<Member> changed_;
};

}  // namespace slipway::core
