#include "core/accounting/account_checks.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "model/account_tree.hpp"

namespace slipway::core {
namespace {

constexpr std::size_t kLongestText = 1024;
constexpr std::size_t kDeepestTree = 100;
constexpr double kLargestUsageFactor = 1e6;

Failure invalid(std::string problem, std::string remedy = {}) {
  return fail(Errc::invalid_input, std::move(problem), std::move(remedy));
}

bool is_control(char c) {
  return static_cast<unsigned char>(c) < ' ' || c == '\x7f';
}

// A dump has a line for each record, and quotes a value with whichever mark it lacks.
Result<> check_text(const std::string& text) {
  const bool quotable = !text.contains('\'') || !text.contains('"');
  if (text.size() <= kLongestText && quotable && std::ranges::none_of(text, is_control)) return {};
  return invalid(
      fmt::format("a name or description may have up to {} characters, with no control characters and "
                  "only one kind of quotation mark",
                  kLongestText));
}

// Names stand in comma lists, with a sign before them, and in listings with bars between the columns.
Result<> check_name(std::string_view kind, const std::string& name) {
  TRY(check_text(name));
  if (!name.empty() && name.find_first_of(",|'\"") == std::string::npos && without_sign(name) == name) return {};
  return invalid(fmt::format("'{}' cannot name {}", name, kind),
                 "a name has no comma, bar or quotation mark, and does not begin with a sign");
}

Result<> check_exists(const void* record, std::string_view kind, std::string_view name) {
  if (record) return {};
  return invalid(fmt::format("there is no {} '{}'", kind, name));
}

Result<> check_amounts(std::optional<Seconds> time, std::initializer_list<const TresList*> lists = {}) {
  if (time && (*time < Seconds{0} || *time >= kUnlimited)) return invalid("a time is out of range");
  for (const TresList* list : lists) {
    std::set<std::string_view> names;
    for (const TresCount& limit : *list) {
      TRY(check_name("a resource", limit.name));
      if (!names.insert(limit.name).second) return invalid(fmt::format("a limit names {} twice", limit.name));
    }
  }
  return {};
}

Result<> check_limits(const JobLimits& job, std::initializer_list<const GroupLimits*> groups) {
  for (const GroupLimits* group : groups) {
    TRY(check_amounts(group->wall, {&group->tres, &group->tres_minutes, &group->running_tres_minutes}));
  }
  return check_amounts(job.wall, {&job.tres, &job.tres_per_node, &job.tres_minutes, &job.min_tres});
}

Result<> check_account(const Accounts& accounts, const Account& account) {
  TRY(check_name("an account", account.name));
  TRY(check_text(account.description));
  TRY(check_text(account.organization));
  if (account.budget && account.budget->units < 0) return invalid("a budget of points cannot be negative");
  if (account.budget && account.name == kRootAccount) {
    return invalid("the account root cannot have a budget of points", "give one to each account beneath it");
  }
  for (const std::string& name : account.coordinators) {
    TRY(check_exists(accounts.find_user(name), "user", name));
  }
  return check_exists(accounts.find_association({.account = account.name}), "place in the tree for", account.name);
}

Result<> check_users(const Accounts& accounts) {
  std::map<std::string_view, bool> is_in_default;
  for (const Association& association : accounts.associations) {
    const User* const user = accounts.find_user(association.key.user);
    if (user) is_in_default[user->name] |= user->default_account == association.key.account;
  }
  for (const User& user : accounts.users) {
    TRY(check_name("a user", user.name));
    TRY(check_text(user.default_wckey));
    if (user.level > AdminLevel::administers) return invalid("there is no such admin level");
    const auto member = is_in_default.find(user.name);
    if (member == is_in_default.end() ? user.default_account.empty() : member->second) continue;
    return invalid(fmt::format("the user '{}' would not be in their default account", user.name),
                   fmt::format("sacctmgr modify user {} set DefaultAccount=ACCOUNT", user.name));
  }
  return {};
}

Result<> check_place(const Accounts& accounts, const Association& association) {
  const AssociationKey& key = association.key;
  TRY(check_exists(accounts.find_account(key.account), "account", key.account));
  if (!key.user.empty()) {
    TRY(check_exists(accounts.find_user(key.user), "user", key.user));
    if (!association.parent.empty()) return invalid("a user's parent is their account");
    return key.partition.empty() ? Result<>() : check_name("a partition", key.partition);
  }
  if (!key.partition.empty()) return invalid("only a user's association may name a partition");
  if (key.account != kRootAccount) {
    return check_exists(accounts.find_account(association.parent), "account", association.parent);
  }
  if (!association.parent.empty() || association.shares_of_parent || !association.qos ||
      is_relative(*association.qos)) {
    return invalid("the account root has no parent to inherit from");
  }
  return {};
}

Result<> check_association(const Accounts& accounts, const Association& association) {
  TRY(check_place(accounts, association));
  for (const std::string& name : association.qos.value_or(std::vector<std::string>{})) {
    TRY(check_exists(accounts.find_qos(without_sign(name)), "QOS", name));
  }
  const std::string& default_qos = association.default_qos;
  if (!default_qos.empty()) TRY(check_exists(accounts.find_qos(default_qos), "QOS", default_qos));
  return check_limits(association.each_job, {&association.each_user, &association.group});
}

Result<> check_depth(const Accounts& accounts, const Account& account) {
  const Association* step = accounts.find_association({.account = account.name});
  for (std::size_t depth = 0; step != nullptr; ++depth, step = accounts.parent_of(*step)) {
    if (depth <= kDeepestTree) continue;
    return invalid(
        fmt::format("the account '{}' would be beneath itself, or over {} deep", account.name, kDeepestTree));
  }
  return {};
}

Result<> check_qos(const Accounts& accounts, const Qos& qos) {
  TRY(check_name("a QOS", qos.name));
  TRY(check_text(qos.description));
  const bool factor_is_sane = qos.usage_factor >= 0 && qos.usage_factor <= kLargestUsageFactor;
  if (!factor_is_sane) return invalid(fmt::format("a UsageFactor is from 0 to {}", kLargestUsageFactor));
  if (qos.preempt_mode > PreemptMode::suspend) return invalid("there is no such PreemptMode");
  for (const std::string& name : qos.preempts) {
    TRY(check_exists(accounts.find_qos(name), "QOS", name));
  }
  TRY(check_amounts(qos.grace_time));
  TRY(check_amounts(qos.preempt_exempt_time));
  return check_limits(qos.each_job, {&qos.each_user, &qos.each_account, &qos.group});
}

// Clears each QOS that preempts only cleared ones. What is never cleared leads to a loop.
Result<> check_preemption(const Accounts& accounts) {
  std::set<std::string_view> cleared;
  const auto is_cleared = [&](const std::string& name) { return cleared.contains(name); };
  while (cleared.size() < accounts.qos.size()) {
    const std::size_t before = cleared.size();
    for (const Qos& qos : accounts.qos) {
      if (std::ranges::all_of(qos.preempts, is_cleared)) cleared.insert(qos.name);
    }
    if (cleared.size() == before) return invalid("QOS Preemption loop detected");
  }
  return {};
}

}  // namespace

Result<> check_accounts(const Accounts& accounts) {
  const std::string root(kRootAccount);
  if (accounts.find_association({.account = root, .user = root}) == nullptr ||
      accounts.find_qos(kNormalQos) == nullptr) {
    return invalid("the account root, its user root and the QOS normal cannot be removed");
  }
  for (const Association& association : accounts.associations) {
    TRY(check_association(accounts, association));
  }
  for (const Account& account : accounts.accounts) {
    TRY(check_account(accounts, account));
    TRY(check_depth(accounts, account));
  }
  for (const Qos& qos : accounts.qos) {
    TRY(check_qos(accounts, qos));
  }
  TRY(check_users(accounts));
  return check_preemption(accounts);
}

}  // namespace slipway::core
