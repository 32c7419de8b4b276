#pragma once

#include "tests/simulation/actors/menu.hpp"
#include "tests/simulation/hosts/controllers.hpp"
#include "tests/simulation/hosts/machine.hpp"

namespace slipway::simulation {

// The faults that come out of the blue. Those that come with a commit, a message or a start are in FaultOdds.
Menu draw_faults(Stage& stage, Controllers& controllers, Machines& machines);

}  // namespace slipway::simulation
