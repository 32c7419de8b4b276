#pragma once

#include "base/error.hpp"
#include "model/caller.hpp"
#include "model/requests/account.hpp"

namespace slipway::core {

// Whether the caller may make the edit. `after` is its outcome, and has passed check_accounts().
Result<> check_rights(const Caller& caller, const Accounts& before, const Accounts& after, const EditAccounts& edit);

}  // namespace slipway::core
