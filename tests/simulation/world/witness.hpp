#pragma once

// Traces each record as it is committed, and counts the paths that it shows to have been taken.

#include "tests/simulation/world/evidence.hpp"
#include "tests/simulation/world/world.hpp"

namespace slipway::simulation {

void witness(World& world, const Job& before, const Job& after, News& news);
void witness(World& world, const Step& step);
void witness(World& world, const Records& before, const NodeStatus& node);
void witness(World& world, const Settings& before, const Settings& after);

}  // namespace slipway::simulation
