#pragma once

#include "model/requests/account.hpp"
#include "wire/schema/accounts.hpp"

namespace slipway::wire {

void fields(auto& f, AccountsView& view) {
  f(1, view.accounts);
  f(2, view.cluster);
  f(3, view.tres);
  f(4, view.points);
}

void fields(auto& f, EditAccounts& accounts) {
  f(1, accounts.revision);
  f(2, accounts.put);
  f(3, accounts.removed);
  f(4, accounts.forget_usage_of);
  f(5, accounts.forget_usage_of_qos);
}

void fields(auto& f, Share& share) {
  f(1, share.key);
  f(2, share.id);
  f(3, share.depth);
  f(4, share.shares);
  f(5, share.shares_of_parent);
  f(6, share.normalized_shares);
  f(7, share.usage);
  f(8, share.normalized_usage);
  f(9, share.effective_usage);
  f(10, share.level);
  f(11, share.factor);
  f(12, share.limit_minutes);
  f(13, share.used_minutes);
  f(14, share.running_minutes);
}

void fields(auto& f, Shares& shares) {
  f(1, shares.shares);
  f(2, shares.cluster);
  f(3, shares.tres);
  f(4, shares.settings);
}

}  // namespace slipway::wire
