#include "core/accounting/account_rights.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/accounting/points_book.hpp"
#include "model/account_tree.hpp"

namespace slipway::core {
namespace {

Failure denied(std::string problem) {
  return fail(Errc::permission_denied, std::move(problem));
}

template <class Amount>
bool exceeds(const std::optional<Amount>& own, const std::optional<Amount>& bound) {
  return own && bound && *own > *bound;
}

bool exceeds(const TresList& own, const TresList& bound) {
  return std::ranges::any_of(
      own, [&](const TresCount& limit) { return exceeds(std::optional(limit.count), find_tres(bound, limit.name)); });
}

template <class Limits, class... Member>
bool any_raised(const Limits& own, const Limits& old, const Limits& bound, Member... member) {
  return ((own.*member != old.*member && exceeds(own.*member, bound.*member)) || ...);
}

// What an operator has granted beyond `bound` may stay. The Grp limits above hold whatever is set beneath them.
bool reaches_past(const Association& own, const Association& old, const Association& bound) {
  const auto is_new_grant = [&](const std::string& qos) {
    return !contains(*bound.qos, qos) && !contains(*old.qos, qos);
  };
  return std::ranges::any_of(*own.qos, is_new_grant) ||
         (own.priority != old.priority && own.priority.value_or(0) > bound.priority.value_or(0)) ||
         any_raised(own.each_job, old.each_job, bound.each_job, &JobLimits::wall, &JobLimits::tres,
                    &JobLimits::tres_per_node, &JobLimits::tres_minutes) ||
         any_raised(own.each_user, old.each_user, bound.each_user, &GroupLimits::running_jobs,
                    &GroupLimits::submitted_jobs);
}

// The rights of one who is not an operator: a coordinator, or a user who coordinates nothing.
class Realm {
 public:
  Realm(const Caller& caller, const Accounts& before, const Accounts& after)
      : caller_(caller), before_(before), after_(after) {}

  Result<> check(const EditAccounts& edit) const {
    for (const Accounts* records : {&edit.put, &edit.removed}) {
      for (const Account& account : records->accounts) {
        TRY(check_account(account.name));
        TRY(check_budget(account.name));
      }
      for (const Association& association : records->associations) {
        TRY(check_association(association.key));
      }
      for (const User& user : records->users) {
        TRY(check_user(user.name));
      }
    }
    return {};
  }

 private:
  // The accounts that the edit adds are theirs too, since each must be placed beneath one that is.
  Result<> check_account(const std::string& name) const {
    if (!caller_.coordinated.empty() && (!before_.find_account(name) || caller_.oversees(name))) return {};
    return denied(fmt::format("only an operator, or a coordinator of the account '{}', may do that", name));
  }

  // A new account beneath one with a budget would have none, and so would be a way round it.
  Result<> check_budget(const std::string& name) const {
    if (budget_of(before_, name) != budget_of(after_, name)) {
      return denied("only an operator may change a budget of points, or remove an account that has one");
    }
    const Association* const place = after_.find_association({.account = name});
    if (before_.find_account(name) != nullptr || place == nullptr || !budget_of(after_, place->parent)) return {};
    return denied(fmt::format("only an operator may add an account beneath '{}', which has a budget", place->parent));
  }

  // An association is its parent's to change, so a coordinator cannot change their own account's.
  Result<> check_association(const AssociationKey& key) const {
    const Association* const old = before_.find_association(key);
    const Association* const own = after_.find_association(key);
    for (const Association* association : {old, own}) {
      if (!association) continue;
      if (key.user.empty() && association->parent.empty()) return denied("only an operator may change the root");
      TRY(check_account(key.user.empty() ? association->parent : key.account));
    }
    if (!own) return {};
    const Association bound = after_.with_inherited(*after_.parent_of(*own));
    if (!reaches_past(after_.with_inherited(*own), old ? before_.with_inherited(*old) : bound, bound)) return {};
    return denied(fmt::format("a coordinator cannot grant more than the account '{}' has", bound.key.account));
  }

  // They may add users, remove those who are theirs alone, and replace a default account that the user has left.
  Result<> check_user(const std::string& name) const {
    const User* const old = before_.find_user(name);
    const User* const user = after_.find_user(name);
    if (old && user && name == caller_.identity.name) return {};
    if (!caller_.coordinated.empty() && (!old || may_replace(*old, user))) return {};
    return denied(fmt::format("only an operator may change the user '{}'", name));
  }

  bool may_replace(const User& old, const User* user) const {
    if (!user) return !old.default_account.empty();
    const auto is_old_default = [&](const Association* each) { return each->key.account == old.default_account; };
    return user->default_wckey == old.default_wckey &&
           std::ranges::none_of(associations_of(after_, old.name), is_old_default);
  }

  const Caller& caller_;
  const Accounts& before_;
  const Accounts& after_;
};

bool changes_a_level(const Accounts& before, const Accounts& after, const std::vector<User>& users) {
  const auto level_in = [](const Accounts& accounts, const User& user) {
    const User* const found = accounts.find_user(user.name);
    return found ? found->level : AdminLevel::none;
  };
  return std::ranges::any_of(users, [&](const User& user) { return level_in(before, user) != level_in(after, user); });
}

}  // namespace

Result<> check_rights(const Caller& caller, const Accounts& before, const Accounts& after, const EditAccounts& edit) {
  if (caller.admin) return {};
  if (!edit.put.qos.empty() || !edit.removed.qos.empty()) return denied("only an admin may change a QOS");
  if (changes_a_level(before, after, edit.put.users) || changes_a_level(before, after, edit.removed.users)) {
    return denied("only an admin may change an AdminLevel, or remove a user who has one");
  }
  if (!edit.forget_usage_of.empty() || !edit.forget_usage_of_qos.empty()) {
    return denied("only an admin may reset RawUsage");
  }
  if (caller.operates) return {};
  return Realm(caller, before, after).check(edit);
}

}  // namespace slipway::core
