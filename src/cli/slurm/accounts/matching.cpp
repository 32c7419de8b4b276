#include "cli/slurm/accounts/matching.hpp"

#include <algorithm>

namespace slipway::cli::slurm::accounts {
namespace {

template <class Record>
std::vector<const Record*> those_that(const std::vector<Record>& records, const auto& are_selected) {
  std::vector<const Record*> found;
  for (const Record& record : records) {
    if (are_selected(record)) found.push_back(&record);
  }
  return found;
}

bool selects(const Selection& where, const Account& account) {
  return admits(where.descriptions, to_lower(account.description)) && admits(where.organizations, account.organization);
}

bool selects(const Selection& where, const User& user) {
  return admits(where.levels, std::string(level_text(user.level))) &&
         admits(where.default_accounts, user.default_account);
}

bool selects_account_of(const Accounts& accounts, const Selection& where, const AssociationKey& key) {
  if (!where.with_subaccounts || !where.accounts) return admits(where.accounts, key.account);
  return std::ranges::any_of(*where.accounts, [&](const auto& top) { return is_within(accounts, key.account, top); });
}

bool selects_qos_of(const Accounts& accounts, const Selection& where, const Association& association) {
  if (!where.qos) return true;
  const Names allowed = accounts.with_inherited(association).qos.value_or(Names{});
  return std::ranges::any_of(allowed, [&](const std::string& name) { return admits(where.qos, name); });
}

bool selects(const Accounts& accounts, const Selection& where, const Association& association) {
  const AssociationKey& key = association.key;
  if (where.only_defaults) {
    const User* const user = accounts.find_user(key.user);
    if (!user || user->default_account != key.account) return false;
  }
  return admits(where.users, key.user) && selects_account_of(accounts, where, key) &&
         admits(where.partitions, to_lower(key.partition)) && admits(where.parents, association.parent) &&
         admits(where.ids, std::to_string(association.id)) && admits(where.default_qos, association.default_qos) &&
         selects_qos_of(accounts, where, association);
}

}  // namespace

bool is_this_cluster(const AccountsView& view, const std::string& name) {
  return equals_ignoring_case(name, view.cluster);
}

bool selects_cluster(const AccountsView& view, const Selection& where) {
  return admits(where.clusters, to_lower(view.cluster));
}

std::vector<const Account*> matching_accounts(const Accounts& accounts, const Selection& where) {
  return those_that(accounts.accounts, [&](const Account& account) {
    return selects_account_of(accounts, where, {.account = account.name}) && selects(where, account);
  });
}

std::vector<const User*> matching_users(const Accounts& accounts, const Selection& where) {
  return those_that(accounts.users,
                    [&](const User& user) { return admits(where.users, user.name) && selects(where, user); });
}

std::vector<const Qos*> matching_qos(const Accounts& accounts, const Selection& where) {
  return those_that(accounts.qos, [&](const Qos& qos) {
    return admits(where.qos, qos.name) && admits(where.ids, std::to_string(qos.id)) &&
           admits(where.descriptions, to_lower(qos.description));
  });
}

std::vector<const Association*> matching_associations(const AccountsView& view, const Selection& where,
                                                      SiblingOrder order) {
  if (!selects_cluster(view, where)) return {};
  auto found = in_tree_order(view.accounts, order);
  std::erase_if(found, [&](const Association* association) { return !selects(view.accounts, where, *association); });
  return found;
}

std::vector<const Association*> own_associations(const AccountsView& view, const Selection& where, Entity entity) {
  auto found = matching_associations(view, where);
  std::erase_if(found, [&](const Association* association) {
    if (entity == Entity::user) {
      const User* const user = view.accounts.find_user(association->key.user);
      return !user || !selects(where, *user);
    }
    const Account* const account = view.accounts.find_account(association->key.account);
    return !association->key.user.empty() || !account || !selects(where, *account);
  });
  return found;
}

}  // namespace slipway::cli::slurm::accounts
