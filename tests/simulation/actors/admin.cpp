#include "tests/simulation/actors/admin.hpp"

#include "tests/simulation/actors/users.hpp"

namespace slipway::simulation {

Admin::Admin(Stage& stage, Commands& commands, const Controllers& controllers)
    : stage_(&stage), dice_(&stage.world.dice), commands_(&commands), controllers_(&controllers), menu_(*dice_) {
  const Scenario& scenario = stage.scenario;
  menu_.maybe(4, [this] { change_node(); });
  menu_.maybe(4, [this] { change_job(); });
  menu_.maybe(2, [this] { change_reservation(); });
  menu_.maybe(1, [this] { raise_budget({Points::kOne}); });
  menu_.maybe(2, [&] { apply(dice_->one_in(3) ? scenario.full_config() : scenario.reduced_config(*dice_)); });
  menu_.maybe(1, [&] {
    const std::string& node = dice_->pick(scenario.machines).name;
    run("delete node " + node, EditConfig{.remove = true, .names = {node}});
  });
  menu_.maybe(1, [this] {
    const std::string state = dice_->one_of({"UP", "DOWN"});
    run("set a partition " + state, UpdatePartition{"normal", {{"State", state}}});
  });
}

void Admin::apply(ConfigText text) {
  run("config apply", ApplyConfig{.text = std::move(text), .base = stage_->store.configs().size(), .overwrite = true});
}

void Admin::change_node() {
  using enum NodeAction;
  UpdateNodes request{.nodes = {dice_->pick(stage_->scenario.machines).name},
                      .action = dice_->one_of({drain, down, reboot, idle, idle})};
  if (request.action != idle) request.reason = "repair";
  request.hold_jobs = request.action == drain && dice_->one_in(2);
  request.asap = dice_->one_in(2);
  run(fmt::format("action {} on node {}", std::to_underlying(request.action), request.nodes.front()), request);
}

void Admin::change_job() {
  const Job* const job = any_job(stage_->evidence.records, *dice_);
  if (job == nullptr) return;
  if (dice_->one_in(4)) {
    run(fmt::format("extend {}", job->id), UpdateJobs{{{job->id}}, {.time_limit_change = 1min}});
  } else {
    run(fmt::format("suspend or resume {}", job->id), SuspendJobs{{{job->id}}, job->suspended_since.has_value()});
  }
}

void Admin::change_reservation() {
  const std::vector<Reservation>& reservations = stage_->store.reservations();
  if (!reservations.empty() && dice_->one_in(2)) {
    run("delete a reservation", ChangeReservation{ReservationAction::remove, dice_->pick(reservations).name});
    return;
  }
  const ReservationUpdate terms{.start = controllers_->leaders_time() + dice_->up_to(1min),
                                .duration = dice_->one_of({2min, 20min}),
                                .flags_set = {ReservationFlag::ignore_jobs},
                                .node_count = dice_->from(1, 2),
                                .accounts = {{"lab"}}};
  run("create a reservation", ChangeReservation{.update = terms});
}

void Admin::raise_budget(Points more) {
  const Accounts& accounts = stage_->evidence.records.accounts;
  Account lab = *accounts.find_account("lab");
  if (!lab.budget) return;
  stage_->world.reach("budget raised");
  lab.budget->units += more.units;
  run("raise the budget", EditAccounts{.revision = accounts.revision, .put = {.accounts = {lab}}});
}

void Admin::tidy_up() {
  const Records& records = stage_->evidence.records;
  const ConfigText full = stage_->scenario.full_config();
  if (stage_->store.configs().back().text != full) apply(full);
  for (const auto& [name, node] : records.nodes) {
    if (!node.removed && (node.drain || node.down)) run("resume " + name, UpdateNodes{{name}, NodeAction::idle});
  }
  const auto is_in_error = [](const auto& entry) { return entry.second.error.has_value(); };
  if (std::ranges::any_of(records.jobs, is_in_error)) raise_budget({1000 * Points::kOne});
  for (const auto& [id, job] : records.jobs) {
    if (!job.finished()) tidy_up(job);
  }
}

void Admin::tidy_up(const Job& job) {
  const JobRef ref = job.array ? JobRef{job.array->id, job.array->tasks} : JobRef{job.id};
  if (job.reason == Reason::dependency_never_satisfied) {
    run("scancel " + to_string(ref), CancelJobs{{.jobs = {ref}}});
  } else if (job.state == JobState::pending && (job.hold != Hold::none || job.error)) {
    run("release " + to_string(ref), HoldJobs{{ref}, HoldAction::release});
  } else if (job.suspended_since && !job.preemption) {
    run("resume " + to_string(ref), SuspendJobs{{ref}, true});
  }
}

}  // namespace slipway::simulation
