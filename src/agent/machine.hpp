#pragma once

#include "model/node.hpp"

namespace slipway::agent {

// All but the hardware, what is enforced, and the incarnation.
NodeFacts describe_machine();

}  // namespace slipway::agent
