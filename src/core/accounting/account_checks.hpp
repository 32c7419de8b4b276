#pragma once

#include "base/error.hpp"
#include "model/accounts.hpp"

namespace slipway::core {

// Whether the records are sound in themselves, and form one tree in which every name that is used exists.
Result<> check_accounts(const Accounts& accounts);

}  // namespace slipway::core
