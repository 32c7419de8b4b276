#pragma once

#include "model/caller.hpp"
#include "model/requests.hpp"

namespace slipway::controller {

// What the audit trail keeps of a request: that it changed something, or that the caller lacked the right. Nothing for
// submissions and steps, which the history has, or for new versions of the configuration, which are noted as they are
// made.
std::optional<Event> audit(const Caller& caller, const Change& change, const Reply& reply);

}  // namespace slipway::controller
