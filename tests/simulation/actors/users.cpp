#include "tests/simulation/actors/users.hpp"

#include <csignal>

#include "tests/simulation/hosts/script.hpp"

namespace slipway::simulation {
namespace {

// More than the engine changes at once.
constexpr std::size_t kBulk = 201;

Caller owner_of(const Job& job) {
  return {.identity = job.spec->owner};
}

}  // namespace

const Job* any_job(const Records& records, Dice& dice) {
  std::vector<const Job*> choices;
  for (const auto& [id, job] : records.jobs) {
    choices.push_back(&job);
    if (!job.finished()) choices.insert(choices.end(), job.holds_resources() ? 11 : 3, &job);
  }
  return choices.empty() ? nullptr : dice.pick(choices);
}

Users::Users(Stage& stage, Commands& commands, const Controllers& controllers)
    : stage_(&stage),
      dice_(&stage.world.dice),
      commands_(&commands),
      controllers_(&controllers),
      tastes_{.array = dice_->odds_up_to(0.4),
              .several_nodes = dice_->odds_up_to(0.8),
              .gpus = dice_->odds_up_to(0.8),
              .exclusive = dice_->odds_up_to(0.4),
              .licenses = dice_->odds_up_to(0.6),
              .urgent = dice_->odds_up_to(0.6),
              .dependency = dice_->odds_up_to(0.8),
              .deferred = dice_->odds_up_to(0.3),
              .interactive = dice_->odds_up_to(0.4),
              .failing = dice_->odds_up_to(0.6),
              .long_running = dice_->odds_up_to(0.4)},
      menu_(*dice_) {
  menu_.always(10, [this] { submit(); });
  menu_.maybe(6, [this] { create_step(); });
  menu_.maybe(1, [this] { commands_->run("squeue", root_user(), Query(ListJobs{})); });
  menu_.maybe(1, [this] {
    const Job* const job = any_job(stage_->evidence.records, *dice_);
    if (job) commands_->run("slipway why", owner_of(*job), Inquiry(ExplainJob{{job->id}}));
  });
  offer_meddling();
}

void Users::offer(std::size_t weight, const char* title, const Meddling& meddling) {
  menu_.maybe(weight, [this, title, meddling] {
    const Job* const job = any_job(stage_->evidence.records, *dice_);
    if (job == nullptr) return;
    JobRef ref{job->id};
    if (job->array && dice_->one_in(2)) ref = {job->array->id, IndexSet(job->array->tasks.back())};
    commands_->run(fmt::format("{} {}", title, to_string(ref)), owner_of(*job), meddling(*job, ref));
  });
}

void Users::offer_meddling() {
  offer(2, "scancel", [this](const Job& /*job*/, const JobRef& ref) {
    return CancelJobs{{.jobs = std::vector(dice_->one_in(10) ? kBulk : 1, ref)}};
  });
  offer(1, "scancel --signal", [](const Job& /*job*/, const JobRef& ref) {
    return SignalJobs{{.jobs = {ref}}, SIGTERM, SignalScope::everything};
  });
  offer(2, "hold or release", [](const Job& job, const JobRef& ref) {
    return HoldJobs{{ref}, job.hold == Hold::none ? HoldAction::hold : HoldAction::release};
  });
  offer(3, "requeue", [this](const Job& /*job*/, const JobRef& ref) { return RequeueJobs{{ref}, dice_->one_in(4)}; });
  offer(1, "lower the time limit of", [this](const Job& /*job*/, const JobRef& ref) {
    return UpdateJobs{{ref}, {.time_limit = Seconds{dice_->from(1, 60)}}};
  });
  offer(1, "release the allocation", [](const Job& job, const JobRef& /*ref*/) { return ReleaseJob{job.id}; });
  offer(1, "cancel the first step of",
        [](const Job& job, const JobRef& /*ref*/) { return SignalStep{job.id, StepId{}}; });
}

ResourceRequest Users::draw_resources() {
  ResourceRequest resources{.tasks = dice_->from(1, 2), .cpus_per_task = dice_->from(1, kLeastCpus / 2)};
  if (dice_->chance(tastes_.several_nodes)) {
    resources.min_nodes = 2;
    resources.tasks = dice_->from(2, 4);
  }
  if (dice_->one_in(2)) resources.memory = {MemoryScope::node, {dice_->from(1, kLeastMemory)}};
  if (dice_->chance(tastes_.gpus)) resources.gres.push_back({.gres = {"gpu", "", dice_->from(1, kLeastGpus)}});
  if (dice_->chance(tastes_.exclusive)) resources.sharing = Sharing::exclusive;
  return resources;
}

JobSpec Users::draw_spec() {
  JobSpec spec{.directory = "/", .name = dice_->one_of({"a", "b"}), .resources = draw_resources()};
  if (stage_->scenario.has_points || !dice_->one_in(4)) spec.time_limit = dice_->one_of({30s, 60s, 300s, 900s});
  if (dice_->chance(tastes_.interactive)) spec.kind = JobKind::interactive;
  if (dice_->chance(tastes_.licenses)) spec.licenses = fmt::format("solver:{}", dice_->from(1, kLicenses));
  if (dice_->chance(tastes_.urgent)) spec.partitions = {"urgent"};
  if (dice_->one_in(10)) spec.partitions = {"normal", "urgent"};
  const std::vector<Reservation>& reservations = stage_->store.reservations();
  if (!reservations.empty() && dice_->one_in(2)) spec.reservation = dice_->pick(reservations).name;
  spec.requeue = !dice_->one_in(4);
  spec.kill_on_invalid_dependency = dice_->one_in(2);
  spec.survives_node_loss = dice_->one_in(4);
  spec.has_error_state = spec.kind == JobKind::batch && dice_->one_in(3);
  return spec;
}

std::optional<Dependency> Users::draw_dependency() {
  using enum DependencyKind;
  const auto& jobs = stage_->evidence.records.jobs;
  if (jobs.empty() || !dice_->chance(tastes_.dependency)) return std::nullopt;
  return Dependency{
      .kind = dice_->one_of({after_start, after_any, after_ok, after_not_ok, after_corresponding, singleton}),
      .job = dice_->pick(jobs).second.family()};
}

void Users::draw_gates(SubmitJob& request) {
  const Instant now = controllers_->leaders_time();
  if (const auto dependency = draw_dependency()) request.dependencies.conditions = {*dependency};
  if (dice_->chance(tastes_.deferred)) request.begin = now + dice_->up_to(1min);
  if (dice_->chance(tastes_.deferred)) request.spec.deadline = now + dice_->up_to(10min);
  request.hold = dice_->chance(tastes_.deferred);
}

void Users::submit() {
  std::vector<Submission>& submissions = stage_->evidence.submissions;
  const Plot plot{
      .serial = static_cast<std::uint32_t>(submissions.size()),
      .length = dice_->up_to(dice_->chance(tastes_.long_running) ? 10min : dice_->one_of({1s, 20s, 60s})),
      .first_exit_code = dice_->chance(tastes_.failing) ? dice_->one_of({1, kExitToRunAgain, kExitToErrorState}) : 0};
  SubmitJob request{.spec = draw_spec(), .script = plot.to_script()};
  request.spec.comment = request.script;
  const bool is_batch = request.spec.kind == JobKind::batch;
  if (is_batch && dice_->chance(tastes_.array)) {
    request.array = IndexSet::parse(dice_->one_of({"1-2", "1-3", "0-6:2"}));
    request.array_throttle = dice_->below(3);
  }
  draw_gates(request);

  Submission& submission = submissions.emplace_back(Submission{request.script, request.array});
  if (!request.dependencies.conditions.empty()) submission.dependency = request.dependencies.conditions.front();
  const auto take_note = [&submissions, serial = plot.serial](const Reply& reply) {
    const auto* const submitted = std::get_if<Submitted>(&reply);
    if (submitted) submissions.at(serial).acknowledged_as = submitted->id;
    submissions.at(serial).is_refused = submitted == nullptr;
  };
  const std::string title = fmt::format("{} '{}'", is_batch ? "sbatch" : "salloc", request.script);
  commands_->run(title, dice_->pick(ordinary_users()), std::move(request), take_note, is_batch ? 0s : plot.length + 1s);
}

void Users::create_step() {
  const Job* const job = any_job(stage_->evidence.records, *dice_);
  if (job == nullptr) return;
  CreateStep request{.job = job->id, .spec = {.resources = {.tasks = dice_->below(3)}, .exact = dice_->one_in(2)}};
  request.spec.overlap = dice_->one_in(6);
  request.spec.ends_job = job->spec->kind == JobKind::interactive && dice_->one_in(2);
  if (dice_->one_in(6)) request.spec.time_limit = 5s;
  commands_->run(fmt::format("srun in {}", job->id), owner_of(*job), request, {}, dice_->up_to(1min) + 1ms);
}

}  // namespace slipway::simulation
