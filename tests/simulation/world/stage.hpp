#pragma once

#include "tests/simulation/world/network.hpp"
#include "tests/simulation/world/store.hpp"

namespace slipway::simulation {

// What the hosts and actors of one run share. It outlasts them all.
struct Stage {
  Stage(std::uint64_t seed, Tracer tracer)
      : world(seed, std::move(tracer)),
        scenario(Scenario::draw(world.dice)),
        network(world, scenario.odds),
        store(world, evidence, world.dice.one_in(5) ? scenario.reduced_config(world.dice) : scenario.full_config(),
              scenario.accounts) {}

  World world;
  Scenario scenario;
  Evidence evidence;
  Network network;
  Store store;
  std::uint32_t commit_boundaries = 0;  // That have been passed, three for each commit.
};

inline std::string controller_name(std::uint32_t number) {
  return fmt::format("controller{}", number);
}

}  // namespace slipway::simulation
