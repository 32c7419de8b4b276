#include <algorithm>
#include <map>

#include "controller/queries/read_model.hpp"
#include "model/account_tree.hpp"

namespace slipway::controller {
namespace {

// Those who belong to the account, and those who have spent its points, whether or not they still belong.
std::map<std::string, Points> use_by_member(const Accounts& accounts, const SpentPoints& spent,
                                            const std::string& account) {
  std::map<std::string, Points> members;
  if (const auto found = spent.find(account); found != spent.end()) members = found->second;
  const auto account_of = [](const Association& association) -> const std::string& { return association.key.account; };
  for (const Association& association : std::ranges::equal_range(accounts.associations, account, {}, account_of)) {
    members.try_emplace(association.key.user);
  }
  return members;
}

// Members always see their account's budget and total. What they may not see one by one is summed under no user's name.
void add_points(AccountsView& view, const Caller& caller, const Privacy& privacy, const Account& account,
                const std::map<std::string, Points>& members) {
  const std::string& own_name = caller.identity.name;
  const bool oversees = caller.oversees(account.name);
  if (!oversees && !members.contains(own_name)) return;
  if (view.accounts.find_account(account.name) == nullptr) {
    put(view.accounts.accounts, {.name = account.name, .budget = account.budget});
  }
  const bool sees_all = oversees || (!privacy.usage && !privacy.users);
  std::map<std::string, Points> shown;
  for (const auto& [user, used] : members) {
    shown[sees_all || user == own_name ? user : ""].units += used.units;
  }
  for (const auto& [user, used] : shown) {
    view.points.push_back({account.name, user, used});
  }
}

}  // namespace

Result<AccountsView> ReadModel::answer(const Caller& caller, const DescribeAccounts& /*query*/) const {
  const Settings& settings = *configuration_.settings;
  JobSize everything;
  for (const auto& [name, node] : nodes_) {
    for (const Gres& gres : node.settings.gres) {
      gres_entry(everything.total_gres, gres);
    }
  }
  AccountsView view{.accounts = visible_to(caller, settings.privacy, *accounts_), .cluster = settings.cluster_name};
  for (const TresCount& tres : to_tres(everything, settings.licenses)) {
    view.tres.push_back(tres.name);
  }
  std::ranges::sort(view.tres);
  for (const Account& account : accounts_->accounts) {
    if (!account.budget) continue;
    add_points(view, caller, settings.privacy, account, use_by_member(*accounts_, spent_points_, account.name));
  }
  return view;
}

}  // namespace slipway::controller
