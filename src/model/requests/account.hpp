// What clients ask about accounts, shares and past use.
#pragma once

#include "model/accounts.hpp"
#include "model/requests/step.hpp"

namespace slipway {

struct AccountsView {
  Accounts accounts;  // Without what PrivateData hides from the caller.
  std::string cluster;
  std::vector<std::string> tres;  // The names of all that the cluster can count.
  std::vector<PointsUse> points;  // Ascending by account and user.
};

struct DescribeAccounts {
  using Reply = AccountsView;
};

// Made whole or not at all. It fails with Errc::stale if another edit has been made since `revision`.
struct EditAccounts {
  using Reply = Done;

  std::uint64_t revision = 0;
  Accounts put;      // Records to add or replace. The controller gives new ones their ids.
  Accounts removed;  // Only the names and keys count.
  std::vector<AssociationKey> forget_usage_of;
  std::vector<std::string> forget_usage_of_qos;
};

// An association's standing. Users who have run jobs without one are listed too, with an id of zero.
struct Share {
  AssociationKey key;
  std::uint32_t id = 0;
  std::uint32_t depth = 0;  // Zero for the root.
  std::uint32_t shares = 0;
  bool shares_of_parent = false;
  double normalized_shares = 0;
  double usage = 0;  // In billing-seconds, decayed.
  double normalized_usage = 0;
  double effective_usage = 0;
  double level = 0;   // Fair Tree's shares over usage among siblings. It may be infinite.
  double factor = 0;  // From 0 to 1. Fair Tree gives accounts none.
  TresList limit_minutes;
  TresList used_minutes;
  TresList running_minutes;
};

struct Shares {
  std::vector<Share> shares;  // Each account is followed by its users, and then by the accounts beneath it.
  std::string cluster;
  std::vector<std::string> tres;
  PrioritySettings settings;
};

struct DescribeShares {
  using Reply = Shares;
};

}  // namespace slipway
