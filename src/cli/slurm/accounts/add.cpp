#include <fmt/core.h>

#include <algorithm>

#include "cli/common/unicode.hpp"
#include "cli/slurm/accounts/matching.hpp"
#include "cli/slurm/accounts/plan.hpp"
#include "cli/slurm/accounts/settings.hpp"
#include "os/users.hpp"

namespace slipway::cli::slurm::accounts {
namespace {

constexpr const char* kNothingNew = " Nothing new added.\n";

// The words of an `add`, from which each command takes those that it knows. The rest are settings.
class Addition {
 public:
  explicit Addition(Arguments words) {
    for (const std::string& word : words) {
      if (!equals_ignoring_case(word, "set") && !equals_ignoring_case(word, "where")) rest_.emplace_back(word);
    }
  }

  // The values of those keys, as one comma list. `bare` takes the words without a key too.
  std::string take(std::initializer_list<Keyword> keys, bool bare = false) {
    Names values;
    std::erase_if(rest_, [&](const Word& word) {
      const bool taken = word.value ? std::ranges::any_of(keys, [&](Keyword key) { return word.is(key); }) : bare;
      if (taken) values.push_back(word.value.value_or(word.key));
      return taken;
    });
    return join(values, ",");
  }

  template <class Record>
  Result<> take_own(Record& record) {
    std::vector<Word> others;
    for (Word& word : rest_) {
      const auto is_own = set_own(record, word);
      TRY(is_own);
      if (!*is_own) others.push_back(std::move(word));
    }
    rest_ = std::move(others);
    return {};
  }

  Result<> take_cluster(const AccountsView& view) {
    for (const std::string& name : names_in(take({{"Clusters", 1}}))) {
      if (is_this_cluster(view, name)) continue;
      return refusal(
          fmt::format(" This cluster '{}' doesn't exist.\n        Contact your admin to add it to accounting.", name),
          "this cluster is called " + view.cluster);
    }
    return {};
  }

  const std::vector<Word>& settings() const { return rest_; }

 private:
  std::vector<Word> rest_;
};

bool has_account(const Accounts& accounts, const std::string& name) {
  return accounts.find_association({.account = name}) != nullptr;
}

std::string describe_new_accounts(const AccountsView& view, const Names& names, const Account& given) {
  std::string text =
      fmt::format(" Adding Account(s)\n{} Settings\n  Description     = {}\n  Organization    = {}\n Associations\n",
                  indented(names), given.description.empty() ? "Account Name" : given.description,
                  given.organization.empty() ? "Parent/Account Name" : given.organization);
  for (const std::string& name : names) {
    text += fmt::format("  A = {} C = {:10.10}\n", fitted_to(name, 10), view.cluster);
  }
  return text;
}

// What `add user` says of each user.
struct Membership {
  Names accounts;
  Names partitions;
  User user;
  Association association;
};

Result<Membership> read_membership(const AccountsView& view, Addition& addition) {
  Membership given{.accounts = names_in(addition.take({{"Accounts", 2}, {"Acct", 4}})),
                   .partitions = split_list(addition.take({{"Partitions", 2}}))};
  TRY(addition.take_cluster(view));
  TRY(addition.take_own(given.user));
  TRY(set_all(given.association, addition.settings(), view));
  const std::string& default_account = given.user.default_account;
  if (!default_account.empty() && !contains(given.accounts, default_account)) given.accounts.push_back(default_account);
  if (given.partitions.empty()) given.partitions.emplace_back();
  for (const std::string& account : given.accounts) {
    if (has_account(view.accounts, account)) continue;
    return refusal(fmt::format(" This account '{}' doesn't exist.\n        Contact your admin to add this account.\n"
                               " No associations or wckeys created.",
                               account),
                   "sacctmgr add account " + account);
  }
  return given;
}

// Returns a line for each new association.
std::string add_associations(const AccountsView& view, const std::string& user, const Membership& given, Plan& plan) {
  std::string lines;
  for (const std::string& account : given.accounts) {
    for (const std::string& partition : given.partitions) {
      Association association = given.association;
      association.key = {account, user, partition};
      if (plan.after.find_association(association.key)) continue;
      put(plan.after.associations, std::move(association));
      lines += fmt::format("  U = {} A = {} C = {:10.10}", fitted_to(user, 9), fitted_to(account, 10), view.cluster);
      lines += partition.empty() ? "\n" : fmt::format(" P = {:10.10}\n", partition);
    }
  }
  return lines;
}

// Of a user who exists, only the default account may change.
User user_after(const Accounts& before, const std::string& name, const Membership& given) {
  const User* const old = before.find_user(name);
  User user = old ? *old : given.user;
  user.name = name;
  if (!given.user.default_account.empty()) user.default_account = given.user.default_account;
  if (user.default_account.empty()) user.default_account = given.accounts.front();
  return user;
}

std::string describe_new_users(const Names& names, const User& given) {
  if (names.empty()) return {};
  std::string settings;
  if (!given.default_account.empty()) settings += fmt::format("  Default Account = {}\n", given.default_account);
  if (!given.default_wckey.empty()) settings += fmt::format("  Default WCKey   = {}\n", given.default_wckey);
  if (given.level != AdminLevel::none) settings += fmt::format("  Admin Level     = {}\n", level_text(given.level));
  return fmt::format(" Adding User(s)\n{}{}{}", indented(names), settings.empty() ? "" : " Settings =\n", settings);
}

}  // namespace

Account new_account(const std::string& name, const std::string& parent) {
  return {.name = name, .description = name, .organization = parent == kRootAccount ? name : parent};
}

Result<Plan> add_accounts(const AccountsView& view, Arguments words) {
  Addition addition(words);
  Names names = names_in(addition.take({{"Names", 1}, {"Accounts", 1}, {"Acct", 4}}, true));
  Association association{.parent = to_lower(addition.take({{"Parent", 2}}))};
  Account given;
  TRY(addition.take_cluster(view));
  TRY(addition.take_own(given));
  TRY(set_all(association, addition.settings(), view));
  if (names.empty()) return refusal(" Need name of account to add.");
  std::erase_if(names, [&](const std::string& name) { return has_account(view.accounts, name); });
  if (names.empty()) return nothing_done(kNothingNew);

  const bool has_settings = !addition.settings().empty() || !association.parent.empty() || given != Account{};
  if (association.parent.empty()) association.parent = kRootAccount;
  if (!has_account(view.accounts, association.parent)) {
    return refusal(
        fmt::format(" Parent account '{}' doesn't exist on cluster {}\n"
                    "        Contact your admin to add this account.\n No associations created.",
                    association.parent, view.cluster));
  }

  Plan plan{.after = view.accounts, .text = describe_new_accounts(view, names, given), .adds = "accounts"};
  if (has_settings) plan.text += " Settings\n" + describe_settings(association, addition.settings());
  if (given.budget) plan.text += fmt::format("  Points        = {}\n", budget_text(given));
  for (const std::string& name : names) {
    Account account = new_account(name, association.parent);
    if (!given.description.empty()) account.description = given.description;
    if (!given.organization.empty()) account.organization = given.organization;
    account.budget = given.budget;
    association.key.account = name;
    put(plan.after.accounts, std::move(account));
    put(plan.after.associations, association);
  }
  return plan;
}

Result<Plan> add_users(const AccountsView& view, Arguments words) {
  Addition addition(words);
  const Names names = users_in(addition.take({{"Names", 1}, {"Users", 1}}, true));
  const auto given = read_membership(view, addition);
  TRY(given);
  if (names.empty()) return refusal(" Need name of user to add.");
  if (given->accounts.empty()) return refusal(" Need name of account to add user to.");

  Plan plan{.after = view.accounts, .adds = "users"};
  Names new_users;
  std::string lines;
  for (const std::string& name : names) {
    if (!view.accounts.find_user(name)) {
      new_users.push_back(name);
      if (!os::find_user(name)) plan.doubt += fmt::format("There is no uid for user '{}'\n", name);
    }
    put(plan.after.users, user_after(view.accounts, name, *given));
    lines += add_associations(view, name, *given, plan);
  }
  if (lines.empty()) return nothing_done(kNothingNew);
  plan.text = fmt::format("{} Associations =\n{} Non Default Settings\n{}", describe_new_users(new_users, given->user),
                          lines, describe_settings(given->association, addition.settings()));
  return plan;
}

Result<Plan> add_qos(const AccountsView& view, Arguments words) {
  Addition addition(words);
  Names names = names_in(addition.take({{"Names", 1}, {"QOS", 1}}, true));
  Qos given;
  TRY(set_all(given, addition.settings(), view));
  if (names.empty()) return refusal(" Need name of qos to add.");
  std::erase_if(names, [&](const std::string& name) { return view.accounts.find_qos(name) != nullptr; });
  if (names.empty()) return nothing_done(kNothingNew);

  Plan plan{.after = view.accounts, .adds = "QOS"};
  for (const std::string& name : names) {
    Qos qos = given;
    qos.name = name;
    if (qos.description.empty()) qos.description = name;
    put(plan.after.qos, std::move(qos));
  }
  plan.text = fmt::format(" Adding QOS(s)\n{} Settings\n{}", indented(names),
                          describe_settings(*plan.after.find_qos(names.back())));
  return plan;
}

Result<Plan> add_coordinators(const AccountsView& view, Arguments words) {
  const auto given = parse_specification(Entity::coordinator, words);
  TRY(given);
  if (!given->set.empty()) return unknown_option(given->set.front());
  const Selection& where = given->where;
  if (!where.has_conditions) return refusal(" You need to specify conditions to to add the coordinator.");
  if (!where.users) return refusal(" You need to specify a user list here.");
  if (!where.accounts) return refusal(" You need to specify an account list here.");

  Plan plan{.after = view.accounts, .adds = "coordinator"};
  for (const std::string& name : *where.accounts) {
    const Account* const old = plan.after.find_account(name);
    if (!old) return refusal(fmt::format(" You specified a non-existent account '{}'.", name));
    Account account = *old;
    for (const std::string& user : *where.users) {
      if (!plan.after.find_user(user)) return refusal(fmt::format(" You specified a non-existent user '{}'.", user));
      if (!contains(account.coordinators, user)) account.coordinators.push_back(user);
    }
    put(plan.after.accounts, std::move(account));
  }
  plan.text = fmt::format(" Adding Coordinator User(s)\n{} To Account(s) and all sub-accounts\n{}",
                          indented(*where.users), indented(*where.accounts));
  return plan;
}

// Every recipe for setting Slurm up has this step, so it succeeds, whatever the name.
Result<Plan> add_cluster(const AccountsView& view, Arguments words) {
  Addition addition(words);
  const Names names = names_in(addition.take({{"Names", 1}, {"Clusters", 3}}, true));
  if (names.empty()) return refusal(" Need name of cluster to add.");
  if (!addition.settings().empty()) {
    Names change{join(names, ","), "set"};
    for (const Word& word : addition.settings()) {
      change.push_back(word.text);
    }
    return modify_cluster(view, change);
  }
  Plan plan = nothing_done("", 0);
  for (const std::string& name : names) {
    if (is_this_cluster(view, name)) {
      plan.text += fmt::format(" This cluster {} already exists.  Not adding.\n", name);
    } else {
      plan.warnings += fmt::format(" Not adding {}: accounting is for this cluster alone, whose ClusterName is {}.\n",
                                   name, view.cluster);
    }
  }
  return plan;
}

}  // namespace slipway::cli::slurm::accounts
