#include "model/account_tree.hpp"

#include <iterator>
#include <map>
#include <ranges>
#include <set>
#include <tuple>
#include <type_traits>

namespace slipway {
namespace {

constexpr auto kKey = [](const auto& record) -> const auto& { return key_of(record); };

template <class Record>
void compare(const std::vector<Record>& before, const std::vector<Record>& after, std::vector<Record>& changed,
             std::vector<Record>& removed) {
  std::ranges::set_difference(before, after, std::back_inserter(removed), {}, kKey, kKey);
  std::ranges::copy_if(after, std::back_inserter(changed), [&](const Record& record) {
    const auto old = std::ranges::lower_bound(before, key_of(record), {}, kKey);
    return old == before.end() || *old != record;
  });
}

template <class Record>
std::vector<Record> merge(const std::vector<Record>& before, const std::vector<Record>& changed,
                          const std::vector<Record>& removed) {
  std::map<std::remove_cvref_t<decltype(key_of(before.front()))>, const Record*> by_key;
  for (const std::vector<Record>* records : {&before, &changed}) {
    for (const Record& record : *records) {
      by_key[key_of(record)] = &record;
    }
  }
  for (const Record& record : removed) {
    by_key.erase(key_of(record));
  }
  std::vector<Record> after;
  after.reserve(by_key.size());
  for (const auto& [key, record] : by_key) {
    after.push_back(*record);
  }
  return after;
}

template <class Record>
void number(std::vector<Record>& records, const std::vector<Record>& before, std::uint32_t& last_id) {
  auto old = before.begin();
  for (Record& record : records) {
    old = std::find_if(old, before.end(), [&](const Record& other) { return key_of(other) >= key_of(record); });
    record.id = old != before.end() && key_of(*old) == key_of(record) ? old->id : ++last_id;
  }
}

bool precedes(const Association& a, const Association& b, SiblingOrder order) {
  if (order == SiblingOrder::newest_first) return a.id > b.id;
  const bool is_account = a.key.user.empty();
  return is_account == b.key.user.empty() ? a.key < b.key : !is_account;
}

std::set<std::string> accounts_above(const Accounts& accounts, const Caller& caller) {
  std::set<std::string> names;
  for (const Association& association : accounts.associations) {
    if (association.key.user != caller.identity.name && !caller.oversees(association.key.account)) continue;
    for (const Association* step = &association; step != nullptr; step = accounts.parent_of(*step)) {
      names.insert(step->key.account);
    }
  }
  return names;
}

void hide_other_users(const Caller& caller, Accounts& accounts) {
  std::set<std::string> known{caller.identity.name, ""};
  std::erase_if(accounts.associations, [&](const Association& association) {
    const AssociationKey& key = association.key;
    if (!caller.oversees(key.account)) return !key.user.empty() && key.user != caller.identity.name;
    known.insert(key.user);
    return false;
  });
  std::erase_if(accounts.users, [&](const User& user) { return !known.contains(user.name); });
  for (Account& account : accounts.accounts) {
    if (caller.oversees(account.name)) continue;
    std::erase_if(account.coordinators, [&](const std::string& name) { return name != caller.identity.name; });
  }
}

}  // namespace

EditAccounts edit_between(const Accounts& before, const Accounts& after) {
  EditAccounts edit{.revision = before.revision};
  compare(before.accounts, after.accounts, edit.put.accounts, edit.removed.accounts);
  compare(before.users, after.users, edit.put.users, edit.removed.users);
  compare(before.associations, after.associations, edit.put.associations, edit.removed.associations);
  compare(before.qos, after.qos, edit.put.qos, edit.removed.qos);
  return edit;
}

Accounts apply_edit(const Accounts& before, const EditAccounts& edit) {
  Accounts after{.revision = before.revision + 1,
                 .accounts = merge(before.accounts, edit.put.accounts, edit.removed.accounts),
                 .users = merge(before.users, edit.put.users, edit.removed.users),
                 .associations = merge(before.associations, edit.put.associations, edit.removed.associations),
                 .qos = merge(before.qos, edit.put.qos, edit.removed.qos),
                 .last_association_id = before.last_association_id,
                 .last_qos_id = before.last_qos_id};
  number(after.associations, before.associations, after.last_association_id);
  number(after.qos, before.qos, after.last_qos_id);
  return after;
}

bool is_relative(std::span<const std::string> qos) {
  return std::ranges::any_of(qos, [](const std::string& name) { return without_sign(name) != name; });
}

std::string_view without_sign(std::string_view qos) {
  return qos.starts_with('+') || qos.starts_with('-') ? qos.substr(1) : qos;
}

std::vector<std::string> apply_relative(std::vector<std::string> qos, std::span<const std::string> relative) {
  for (const std::string& change : relative) {
    std::erase(qos, without_sign(change));
    if (!change.starts_with('-')) qos.emplace_back(without_sign(change));
  }
  std::ranges::sort(qos);
  return qos;
}

bool is_within(const Accounts& accounts, std::string_view account, std::string_view top) {
  const Association* step = accounts.find_association({.account = std::string(account)});
  while (step != nullptr && step->key.account != top) {
    step = accounts.parent_of(*step);
  }
  return step != nullptr;
}

std::vector<std::string> coordinated_by(const Accounts& accounts, const std::string& user) {
  std::vector<std::string> tops;
  for (const Account& account : accounts.accounts) {
    if (contains(account.coordinators, user)) tops.push_back(account.name);
  }
  if (tops.empty()) return tops;
  std::vector<std::string> names;
  for (const Account& account : accounts.accounts) {
    const auto holds_it = [&](const std::string& top) { return is_within(accounts, account.name, top); };
    if (std::ranges::any_of(tops, holds_it)) names.push_back(account.name);
  }
  return names;
}

std::vector<const Association*> associations_of(const Accounts& accounts, std::string_view user) {
  std::vector<const Association*> found;
  for (const Association& association : accounts.associations) {
    if (association.key.user == user) found.push_back(&association);
  }
  return found;
}

std::vector<const Association*> in_tree_order(const Accounts& accounts, SiblingOrder order) {
  std::map<const Association*, std::vector<const Association*>> children;
  for (const Association& association : accounts.associations) {
    children[accounts.parent_of(association)].push_back(&association);
  }
  std::vector<const Association*> ordered;
  std::vector<const Association*> to_visit{nullptr};
  while (!to_visit.empty()) {
    const Association* const next = to_visit.back();
    to_visit.pop_back();
    if (next) ordered.push_back(next);
    auto& beneath = children[next];
    std::ranges::stable_sort(beneath, [&](const auto* a, const auto* b) { return precedes(*a, *b, order); });
    to_visit.insert(to_visit.end(), beneath.rbegin(), beneath.rend());
  }
  return ordered;
}

Accounts visible_to(const Caller& caller, const Privacy& privacy, Accounts accounts) {
  if (caller.is_operator()) return accounts;
  if (privacy.users) hide_other_users(caller, accounts);
  if (privacy.accounts) {
    const std::set<std::string> own = accounts_above(accounts, caller);
    std::erase_if(accounts.associations, [&](const Association& each) { return !own.contains(each.key.account); });
    std::erase_if(accounts.accounts, [&](const Account& account) { return !caller.oversees(account.name); });
  }
  return accounts;
}

}  // namespace slipway
