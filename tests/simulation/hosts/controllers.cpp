#include "tests/simulation/hosts/controllers.hpp"

namespace slipway::simulation {

Controllers::Controllers(Stage& stage) : stage_(&stage) {
  Dice& dice = stage.world.dice;
  for (std::uint32_t number = 0; number < stage.scenario.controllers; ++number) {
    const Duration offset = dice.one_in(5) ? dice.up_to(2min) : 0s;
    seats_.push_back({controller_name(number), {&stage.world, offset, stage.scenario.cost_of_clock}});
  }
  lead(seats_.front());
}

void Controllers::kill_leader() {
  if (!leader_->term) return;
  stage_->world.reach("controller killed", leader_->name);
  if (stage_->world.dice.one_in(3)) stage_->network.break_connections(leader_->name);
  end_term(*leader_);
}

void Controllers::fail_over() {
  if (seats_.size() == 1 || !leader_->term) return;
  World& world = stage_->world;
  Seat& deposed = *leader_;
  world.reach("failover");
  lead(&deposed == &seats_.front() ? seats_.back() : seats_.front());
  // Agents that hear of the new leader leave the old one.
  if (world.dice.one_in(2)) stage_->network.break_connections(deposed.name);
  world.after(world.dice.up_to(40s), [this, &deposed, epoch = deposed.term->epoch()] {
    if (deposed.term && deposed.term->epoch() == epoch) end_term(deposed);
  });
}

void Controllers::set_leaders_clock(Duration change) {
  leader_->clock.offset += change;
  note_change_of_time(change);
}

void Controllers::note_change_of_time(Duration change) {
  if (change > 0s) stage_->world.reach("controller's clock set forward");
  if (change >= 0s) return;
  stage_->world.reach("controller's clock set back");
  stage_->evidence.clock_set_back -= change;
}

void Controllers::lead(Seat& seat) {
  if (leader_) note_change_of_time(seat.clock.offset - leader_->clock.offset);
  leader_ = &seat;
  seat.term = std::make_unique<Term>(*stage_, seat.clock, [this, &seat] { end_term(seat); });
  stage_->world.trace("{} leads in epoch {}", seat.name, seat.term->epoch());
  stage_->network.listen(seat.name, [&seat](std::unique_ptr<Socket> socket, const std::string& host) {
    seat.term->accept(std::move(socket), host);
  });
}

void Controllers::end_term(Seat& seat) {
  World& world = stage_->world;
  seat.term.reset();
  stage_->network.listen(seat.name, nullptr);
  if (&seat != leader_) return;
  world.after(world.dice.up_to(world.dice.one_of({1s, 1s, 5s, 70s})),
              [this] { lead(stage_->world.dice.pick(seats_)); });
}

}  // namespace slipway::simulation
