// How each association's use compares with its shares.
#pragma once

#include <vector>

#include "model/requests/account.hpp"
#include "sched/ledger.hpp"

namespace slipway::sched {

// As the fields of Share with the same names.
struct Standing {
  double normalized_shares = 0;
  double usage = 0;
  double normalized_usage = 0;
  double effective_usage = 0;
  double level = 0;
  double factor = 0;
};

// By the members' indices.
std::vector<Standing> standings(const Ledger& ledger, const PrioritySettings& settings, Instant now);

// In the order of the tree.
std::vector<Share> list_shares(const Ledger& ledger, const PrioritySettings& settings, Instant now);

}  // namespace slipway::sched
