#include "tests/simulation/actors/faults.hpp"

namespace slipway::simulation {
namespace {

Duration clock_jump(Dice& dice) {
  const Duration most = dice.one_of({2s, 60s, 1800s});
  return dice.up_to(2 * most) - most;
}

Duration outage(Dice& dice) {
  return dice.up_to(dice.one_of({5s, 90s}));
}

}  // namespace

Menu draw_faults(Stage& stage, Controllers& controllers, Machines& machines) {
  Dice& dice = stage.world.dice;
  Menu faults(dice);
  faults.maybe(2, [&] { controllers.kill_leader(); });
  faults.maybe(3, [&] { controllers.fail_over(); });
  faults.maybe(1, [&] { controllers.set_leaders_clock(clock_jump(dice)); });
  faults.maybe(1, [&] { stage.network.cut_off(controllers.leaders_host(), outage(dice)); });

  const auto on_a_machine = [&](std::size_t weight, std::function<void(Machine&)> fault) {
    faults.maybe(weight, [&dice, &machines, fault = std::move(fault)] { fault(dice.pick(machines)); });
  };
  on_a_machine(3, [&](Machine& machine) { stage.network.cut_off(machine.plan().name, outage(dice)); });
  on_a_machine(3, &Machine::stop_agent);
  on_a_machine(3, &Machine::kill_a_shepherd);
  on_a_machine(2, &Machine::cut_power);
  on_a_machine(1, [&](Machine& machine) { machine.set_clock(clock_jump(dice)); });
  on_a_machine(1, [&](Machine& machine) { machine.fail_health_check(outage(dice)); });
  return faults;
}

}  // namespace slipway::simulation
