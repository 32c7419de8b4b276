// The records that a `where` selects.
#pragma once

#include <string>
#include <vector>

#include "cli/slurm/accounts/words.hpp"
#include "model/account_tree.hpp"

namespace slipway::cli::slurm::accounts {

bool is_this_cluster(const AccountsView& view, const std::string& name);
bool selects_cluster(const AccountsView& view, const Selection& where);

std::vector<const Account*> matching_accounts(const Accounts& accounts, const Selection& where);
std::vector<const User*> matching_users(const Accounts& accounts, const Selection& where);
std::vector<const Qos*> matching_qos(const Accounts& accounts, const Selection& where);
std::vector<const Association*> matching_associations(const AccountsView& view, const Selection& where,
                                                      SiblingOrder order = SiblingOrder::newest_first);

// What a change to the accounts or users of `where` is about: the accounts' own associations, or the users'.
std::vector<const Association*> own_associations(const AccountsView& view, const Selection& where, Entity entity);

}  // namespace slipway::cli::slurm::accounts
