// What the commands of one run of sacctmgr share, and the carrying out of a plan.
#pragma once

#include <functional>
#include <string_view>

#include "cli/slurm/accounts/fields.hpp"
#include "cli/slurm/accounts/plan.hpp"

namespace slipway::cli::slurm::accounts {

constexpr std::string_view kCallFailed = "sacctmgr: error: Problem talking to the database";

struct Session {
  bool immediate = false;
  bool read_only = false;
  bool with_associations = false;
  bool ended = false;  // By `quit`.
  Style style;
};

// A failure that has been told in full.
Failure told();

Result<AccountsView> fetch_accounts();

// Prints what the plan does, asks unless the session is immediate, and commits it.
Result<> carry_out(const Session& session, const std::function<Result<Plan>(const AccountsView& view)>& make_plan);

}  // namespace slipway::cli::slurm::accounts
