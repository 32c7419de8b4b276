#include "core/reserving/reservation_access.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"

namespace slipway::core {
namespace {

using Names = std::vector<std::string>;

bool has_sign(const std::string& entry) {
  return entry.starts_with('+') || entry.starts_with('-');
}

bool is_denial(const std::string& entry) {
  return entry.starts_with('-');
}

std::string without_sign(const std::string& entry) {
  return entry.substr(has_sign(entry) ? 1 : 0);
}

// Entries with signs change the list, and others replace it. Taking a name from an empty list denies it.
Result<> apply_list(Names& list, const std::optional<Names>& entries, Errc fault) {
  if (!entries) return {};
  if (std::ranges::none_of(*entries, has_sign)) list.clear();
  if (list.empty() && std::ranges::any_of(*entries, is_denial) && !std::ranges::all_of(*entries, is_denial)) {
    return fail(fault, "a list names either those who are allowed or those who are not");
  }
  const bool denies = std::ranges::any_of(list.empty() ? *entries : list, is_denial);
  for (const std::string& entry : *entries) {
    const std::string listed = (denies ? "-" : "") + without_sign(entry);
    if (is_denial(entry) != denies) {
      std::erase(list, listed);
    } else if (!contains(list, listed)) {
      list.push_back(listed);
    }
  }
  return {};
}

// Where jobs need an association, a name without one is a mistake.
Result<> check_associations(const Accounts& accounts, const ReservationAccess& access) {
  for (const std::string& entry : access.accounts) {
    if (accounts.find_account(without_sign(entry)) != nullptr) continue;
    return fail(Errc::invalid_account, fmt::format("there is no account '{}'", without_sign(entry)));
  }
  const Reservation by_account{.access = {.accounts = access.accounts}};
  for (const std::string& user : access.users) {
    const auto lets_in = [&](const Association& association) {
      return association.key.user == user && admits(accounts, by_account, user, {}, association.key.account);
    };
    if (is_denial(user) || std::ranges::any_of(accounts.associations, lets_in)) continue;
    return fail(Errc::invalid_account, fmt::format("{} has no account that could use the reservation", user),
                "add one with sacctmgr");
  }
  return {};
}

}  // namespace

bool admits(const Accounts& accounts, const Reservation& reservation, const std::string& user, const Names& groups,
            const std::string& account) {
  const Names& listed = reservation.access.accounts;
  for (const Association* own = accounts.find_association({account}); own; own = accounts.parent_of(*own)) {
    const std::string& name = own->key.account;
    if (contains(listed, name) || contains(listed, "-" + name)) return reservation.admits(user, groups, name);
  }
  return reservation.admits(user, groups, account);
}

Result<> apply_access(const State& state, ReservationAccess& access, const ReservationUpdate& update) {
  TRY(apply_list(access.users, update.users, Errc::unknown_user));
  TRY(apply_list(access.groups, update.groups, Errc::unknown_group));
  TRY(apply_list(access.accounts, update.accounts, Errc::invalid_account));
  if (!access.users.empty() && !access.groups.empty()) {
    return fail(Errc::reservation_users_and_groups, "it would have both users and groups", "empty one, as in Users=");
  }
  if (access.users.empty() && access.groups.empty() && access.accounts.empty()) {
    return fail(Errc::reservation_for_nobody, "it would have no users, groups or accounts");
  }
  const bool is_checked = state.settings->enforce.associations && (update.users || update.accounts);
  return is_checked ? check_associations(*state.accounts, access) : Result<>();
}

}  // namespace slipway::core
