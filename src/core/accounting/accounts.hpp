// Changes of the tree of accounts, and the rights that it gives.
#pragma once

#include "core/state.hpp"
#include "model/caller.hpp"

namespace slipway::core {

Result<Done> edit_accounts(State& state, const Caller& caller, const EditAccounts& request);

// Adds what their AdminLevel and the accounts that they coordinate give them.
Caller rights_of(const Accounts& accounts, Caller caller);

}  // namespace slipway::core
