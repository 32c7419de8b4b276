#include "core/steps.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <csignal>
#include <ranges>

#include "base/text.hpp"
#include "core/interactive.hpp"
#include "core/lifecycle.hpp"
#include "core/orders.hpp"
#include "core/selection.hpp"
#include "sched/step_layout.hpp"

namespace slipway::core {
namespace {

// A script may leave thousands of steps waiting, and each that ends would have them all tried.
constexpr int kMaxStepsPassedOver = 64;
constexpr std::size_t kMaxHoldersNamed = 4;

void save(State& state, const Step& step) {
  state.changes.steps.insert_or_assign(step.run, step);
}

// Without those that only enter, which hold nothing.
std::vector<const Step*> running_steps(const State& state, RunId job) {
  std::vector<const Step*> running;
  for (const RunId run : steps_of(state, job)) {
    const Step& step = state.steps.at(run);
    if (step.state == JobState::running && !step.spec.enters) running.push_back(&step);
  }
  return running;
}

std::string name_holders(std::vector<const Step*> running) {
  std::erase_if(running, [](const Step* step) { return step->spec.overlap; });
  std::vector<std::string> names;
  for (const Step* step : running | std::views::take(kMaxHoldersNamed)) {
    names.push_back(fmt::format("{}.{} ({})", step->run.job, *step->run.step, step->spec.name));
  }
  const std::size_t more = running.size() - names.size();
  return fmt::format("its resources are held by step{} {}{}", running.size() == 1 ? "" : "s", join(names, ", "),
                     more == 0 ? "" : fmt::format(" and {} more", more));
}

void start_step(State& state, Step& step, std::vector<StepShare> shares) {
  step.state = JobState::running;
  step.detail.clear();
  step.shares = std::move(shares);
  step.started = state.now;
  for (const StepShare& share : step.shares) {
    instruct_node(state, step, share.node, false);
  }
}

void pass_on_to_nodes(State& state, const Step& step) {
  save(state, step);
  for (const StepShare& share : step.shares) {
    if (!share.released) instruct_node(state, step, share.node, true);
  }
}

void pass_outcome_to_job(State& state, const Step& step) {
  if (step.is_visitor()) return;
  Job& job = state.jobs.edit(step.run.job);
  job.worst_step_exit = worse_of(job.worst_step_exit, step.exit);
  job.step_ran_out_of_memory = job.step_ran_out_of_memory || step.state == JobState::out_of_memory;
  if (!step.spec.ends_job) return;

  job.exit = step.exit;
  if (job.state != JobState::running) return;
  job.detail = step.detail;
  job.cancelled_by = step.cancelled_by;
  const JobState outcome = step.outcome.value_or(step.exit == ExitStatus{} ? JobState::completed : JobState::failed);
  end(state, job.id, outcome,
      outcome == JobState::failed && !step.detail.empty() ? Reason::launch_failed : reason_for(outcome));
}

void finish(State& state, RunId run) {
  Step step = std::move(state.steps.extract(run).mapped());
  state.clients.erase(run);
  const JobState by_code = step.exit.code == 0 ? JobState::completed : JobState::failed;
  step.state = step.outcome.value_or(step.exit.signal != 0 ? JobState::cancelled : by_code);
  step.ended = std::max(state.now, step.started.value_or(state.now));
  const Job& job = state.jobs.at(run.job);
  step.suspended_before += job.time_suspended(state.now) - job.suspended_before;
  save(state, step);
  pass_outcome_to_job(state, step);
}

Result<std::vector<StepShare>> lay_out_entry(const State& state, const Caller& caller, const Job& job,
                                             const StepSpec& spec) {
  const std::vector<std::string>& named = spec.resources.required_nodes;
  const std::string& node = named.empty() ? job.allocation.front().node : named.front();
  TRY(check_presence(state, caller, job.id, node));
  return std::vector<StepShare>{{.node = node, .ranks = {0}}};
}

}  // namespace

Result<StepCreated> create_step(State& state, const Caller& caller, const CreateStep& request) {
  const auto found = find_running_job(state, caller, request.job);
  TRY(found);
  const Job& job = **found;
  const Settings& settings = *state.settings;
  if (job.suspended_since) return fail(Errc::job_suspended, "the job is suspended");
  if (job.steps_created >= std::min(settings.max_step_count, std::to_underlying(kFirstVisit))) {
    return fail(Errc::too_large, "Step limit reached for this job", "an admin can raise MaxStepCount");
  }
  if (request.spec.ends_job && job.spec->kind == JobKind::batch) {
    return fail(Errc::invalid_input, "a batch job ends with its script, and not with a step");
  }

  const auto running = running_steps(state, job.run());
  auto shares = request.spec.enters ? lay_out_entry(state, caller, job, request.spec)
                                    : sched::lay_out_step(request.spec, job, running, settings.max_tasks_per_node);
  if (!shares && shares.error().code != Errc::nodes_busy) return fail(shares.error());
  if (!shares && request.immediate) return fail(Errc::nodes_busy, name_holders(running), "--overlap shares them");

  const RunId run{job.id, job.attempt, StepId{state.jobs.edit(job.id).steps_created++}};
  Step& step = state.steps[run] = {.run = run, .spec = request.spec, .submitted = state.now, .client = caller.process};
  if (shares) {
    start_step(state, step, *std::move(shares));
  } else {
    step.detail = name_holders(running);
  }
  save(state, step);
  state.clients.emplace(run, step.client);
  state.changes.clients_to_watch.push_back({run, step.client});
  return StepCreated{.step = step, .job = state.jobs.at(job.id), .kill_on_bad_exit = settings.kill_on_bad_exit};
}

Result<Done> signal_step(State& state, const Caller& caller, const SignalStep& request) {
  const auto found = find_running_job(state, caller, request.job, Intent::manage);
  TRY(found);
  const Job& job = **found;
  const auto step = state.steps.find({job.id, job.attempt, request.step});
  if (request.step ? step == state.steps.end() : job.spec->kind != JobKind::batch) {
    return fail(Errc::unknown_step, fmt::format("job {} has no such step running", job.id));
  }

  if (!request.step) {
    const std::string& node = job.allocation.front().node;
    TRY(require_connected(state, node));
    const int signal = request.signal != 0 ? request.signal : SIGKILL;
    state.changes.orders.push_back({node, SignalRun{job.run(), signal, SignalScope::batch_shell}});
  } else if (request.signal == 0) {
    step->second.cancelled_by = caller.identity.uid;
    stop_step(state, step->first, JobState::cancelled);
  } else {
    if (step->second.state == JobState::pending) return fail(Errc::job_pending, "the step has not started");
    for (const StepShare& share : step->second.shares) {
      if (!share.released) TRY(require_connected(state, share.node));
    }
    for (const StepShare& share : step->second.shares) {
      state.changes.orders.push_back({share.node, SignalRun{step->first, request.signal}});
    }
  }
  return Done{};
}

std::vector<RunId> steps_of(const State& state, RunId job) {
  std::vector<RunId> runs;
  for (auto next = state.steps.lower_bound(job); next != state.steps.end() && next->first.whole() == job; ++next) {
    runs.push_back(next->first);
  }
  return runs;
}

bool runs_on(const Step& step, const std::string& node) {
  const auto share = std::ranges::find(step.shares, node, &StepShare::node);
  return share != step.shares.end() && !share->released;
}

void stop_step(State& state, RunId run, JobState outcome) {
  Step& step = state.steps.at(run);
  step.outcome = step.outcome.value_or(outcome);
  if (step.state == JobState::pending) {
    finish(state, run);
  } else {
    pass_on_to_nodes(state, step);
  }
}

// Its tasks may have ended well while the controller was away, so their nodes say what became of it.
void abandon_step(State& state, RunId run) {
  Step& step = state.steps.at(run);
  step.client_gone = true;
  if (step.state == JobState::pending) {
    stop_step(state, run, JobState::cancelled);
  } else {
    pass_on_to_nodes(state, step);
  }
}

void record_end_of_step(State& state, const std::string& node, const RunEnded& report) {
  Step& step = state.steps.at(report.run);
  std::ranges::find(step.shares, node, &StepShare::node)->released = true;
  step.exit = worse_of(step.exit, report.exit);
  accumulate(step.usage, report.usage);
  if (step.detail.empty()) step.detail = report.detail;

  const bool job_ran_out_of_time = report.cause == EndCause::time_limit && step.spec.time_limit == kUnlimited;
  if (job_ran_out_of_time && state.jobs.at(report.run.job).state == JobState::running) {
    end(state, report.run.job, JobState::timeout, Reason::time_limit);
  }

  // Tasks that have lost their fellows would wait for them for ever.
  const auto outcome = job_ran_out_of_time ? JobState::cancelled : outcome_of(report.cause);
  if (outcome && !step.outcome) stop_step(state, report.run, *outcome);
  save(state, step);
  if (std::ranges::all_of(step.shares, &StepShare::released)) finish(state, report.run);
  start_waiting_steps(state, report.run.whole());
}

void count_suspension(State& state, RunId job, Duration length) {
  for (const RunId run : steps_of(state, job)) {
    Step& step = state.steps.at(run);
    if (!step.started) continue;
    step.suspended_before += length;
    save(state, step);
  }
}

void drop_waiting_steps(State& state, RunId job) {
  for (const RunId run : steps_of(state, job)) {
    if (state.steps.at(run).state == JobState::pending) stop_step(state, run, JobState::cancelled);
  }
}

void start_waiting_steps(State& state, RunId job) {
  if (state.jobs.at(job.job).shown_state() != JobState::running) return;
  auto running = running_steps(state, job);
  int passed_over = 0;
  for (const RunId run : steps_of(state, job)) {
    const auto step = state.steps.find(run);
    if (step == state.steps.end() || step->second.state != JobState::pending) continue;
    auto shares =
        sched::lay_out_step(step->second.spec, state.jobs.at(job.job), running, state.settings->max_tasks_per_node);
    if (shares) {
      start_step(state, step->second, *std::move(shares));
      save(state, step->second);
      running.push_back(&step->second);
    } else if (shares.error().code != Errc::nodes_busy) {
      step->second.detail = shares.error().problem;
      stop_step(state, run, JobState::failed);
    } else if (++passed_over == kMaxStepsPassedOver) {
      return;
    }
  }
}

}  // namespace slipway::core
