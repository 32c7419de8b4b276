#include <algorithm>

#include "controller/read_model.hpp"
#include "model/account_tree.hpp"

namespace slipway::controller {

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
  return view;
}

}  // namespace slipway::controller
