#pragma once

#include "tests/simulation/actors/commands.hpp"
#include "tests/simulation/actors/menu.hpp"
#include "tests/simulation/hosts/controllers.hpp"

namespace slipway::simulation {

// Changes the cluster under its jobs, and in the end undoes all that only a person can.
class Admin {
 public:
  Admin(Stage& stage, Commands& commands, const Controllers& controllers);

  void act() { menu_.do_one(); }

  // It sends no command that the records do not call for, since each would wake a scheduler that had overslept.
  void tidy_up();

 private:
  void run(std::string_view title, Change change) { commands_->run(title, root_user(), std::move(change)); }
  void apply(ConfigText text);
  void change_node();
  void change_job();
  void change_reservation();
  void raise_budget(Points more);
  void tidy_up(const Job& job);

  Stage* stage_;
  Dice* dice_;
  Commands* commands_;
  const Controllers* controllers_;
  Menu menu_;
};

}  // namespace slipway::simulation
