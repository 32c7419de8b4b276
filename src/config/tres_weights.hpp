// The values of PriorityWeightTRES and TRESBillingWeights.
#pragma once

#include <string_view>

#include "base/error.hpp"
#include "model/settings.hpp"

namespace slipway::config {

// "CPU=1.0,Mem=0.25G,GRES/gpu=2". A unit says how much of the resource the weight is for.
Result<TresAmounts> as_tres_weights(std::string_view text);

// Weights name resources in any letter case, and are looked up by the spelling that nodes and Licenses have.
void spell_weights_as_declared(Settings& settings);

}  // namespace slipway::config
