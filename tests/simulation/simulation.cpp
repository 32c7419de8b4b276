#include "tests/simulation/simulation.hpp"

#include "os/log.hpp"
#include "tests/simulation/actors/admin.hpp"
#include "tests/simulation/actors/faults.hpp"
#include "tests/simulation/actors/users.hpp"
#include "tests/simulation/checkers/checkers.hpp"

namespace slipway::simulation {
namespace {

// Longer than any outage, with the time to notice its end.
constexpr Duration kRecovery = 3min;

// Longer than all the jobs of a run would take one after another.
constexpr Duration kPatience = 12h;

class Simulation {
 public:
  explicit Simulation(const Trial& trial)
      : stage_(trial.seed, trial.tracer),
        world_(&stage_.world),
        controllers_(stage_),
        commands_(stage_.world, machines_),
        users_(stage_, commands_, controllers_),
        admin_(stage_, commands_, controllers_),
        faults_(draw_faults(stage_, controllers_, machines_)) {
    stage_.scenario.crash_at = trial.crash_at;
    stage_.store.on_commit = [this] { check(Moment::each_commit); };
    for (const MachinePlan& plan : stage_.scenario.machines) {
      machines_.emplace_back(stage_, plan);
    }
  }

  Outcome run() {
    storm();
    calm();
    check(Moment::end);
    return {finding_,      world_->digest(),   stage_.commit_boundaries,
            world_->now(), world_->coverage(), std::move(stage_.evidence)};
  }

 private:
  // Commands come in bursts, and a fault often follows one closely, while its consequences are under way.
  void storm() {
    Dice& dice = world_->dice;
    const Duration longest_pause = dice.one_of({2s, 10s, 30s});
    const double admin_odds = dice.one_of({0.0, 0.15, 0.3});
    const double fault_odds = dice.one_of({0.05, 0.2, 0.5});
    for (std::uint32_t left = dice.from(5, 30); left > 0; --left) {
      pass(dice.up_to(dice.one_in(3) ? 5ms : longest_pause));
      dice.chance(admin_odds) ? admin_.act() : users_.act();
      if (!dice.chance(fault_odds)) continue;
      pass(dice.up_to(dice.one_in(2) ? 10ms : longest_pause));
      faults_.do_one();
    }
    pass(dice.up_to(30s));
  }

  void calm() {
    world_->trace("the faults stop");
    world_->is_calm = true;
    const Duration began = world_->now();
    const Duration deadline = began + kPatience + stage_.evidence.clock_set_back;
    while (!finding_ && world_->now() < deadline) {
      pass(30s);
      const bool has_recovered = world_->now() > began + kRecovery;
      if (has_recovered) check(Moment::calm);
      if (!commands_.are_all_done()) continue;
      ask_agents();
      if (has_recovered && !check_drained(stage_.evidence)) return;
      admin_.tidy_up();
    }
  }

  void pass(Duration time) {
    const auto is_over = std::make_shared<bool>();
    world_->after(time, [is_over] { *is_over = true; });
    while (!*is_over && !finding_) {
      world_->do_next();
    }
  }

  void ask_agents() {
    for (Machine& machine : machines_) {
      if (const Agent* const agent = machine.agent())
        stage_.evidence.held_by_agents[machine.plan().name] = agent->held();
    }
  }

  void check(Moment moment) {
    for (const Checker& checker : kCheckers) {
      if (finding_ || checker.moment != moment) continue;
      if (auto complaint = checker.check(stage_.evidence)) finding_ = {checker.name, *std::move(complaint)};
    }
  }

  Stage stage_;
  World* world_;
  Controllers controllers_;
  Machines machines_;
  Commands commands_;
  Users users_;
  Admin admin_;
  Menu faults_;
  std::optional<Finding> finding_;
};

}  // namespace

Outcome simulate(const Trial& trial) {
  (void)os::set_log_level("error");
  return Simulation(trial).run();
}

}  // namespace slipway::simulation
