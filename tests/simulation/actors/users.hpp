#pragma once

#include "tests/simulation/actors/commands.hpp"
#include "tests/simulation/actors/menu.hpp"
#include "tests/simulation/hosts/controllers.hpp"

namespace slipway::simulation {

// Submit jobs and meddle with them. They choose among the committed records, as if they had just run squeue.
class Users {
 public:
  Users(Stage& stage, Commands& commands, const Controllers& controllers);

  void act() { menu_.do_one(); }

 private:
  // Of each feature in a job.
  struct Tastes {
    double array = 0;
    double several_nodes = 0;
    double gpus = 0;
    double exclusive = 0;
    double licenses = 0;
    double urgent = 0;
    double dependency = 0;
    double deferred = 0;
    double interactive = 0;
    double failing = 0;
    double long_running = 0;
  };

  using Meddling = std::function<Change(const Job& job, JobRef ref)>;

  void submit();
  ResourceRequest draw_resources();
  JobSpec draw_spec();
  std::optional<Dependency> draw_dependency();
  void draw_gates(SubmitJob& request);
  void offer(std::size_t weight, const char* title, const Meddling& meddling);
  void offer_meddling();
  void create_step();

  Stage* stage_;
  Dice* dice_;
  Commands* commands_;
  const Controllers* controllers_;
  Tastes tastes_;
  Menu menu_;
};

// Mostly one that runs or waits. Null if there is none at all.
const Job* any_job(const Records& records, Dice& dice);

}  // namespace slipway::simulation
