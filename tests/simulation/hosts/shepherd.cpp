#include "tests/simulation/hosts/shepherd.hpp"

#include <csignal>

#include "tests/simulation/hosts/script.hpp"
#include "wire/codec.hpp"

namespace slipway::simulation {

ShepherdRecord Shepherd::read_record() const {
  return file_.empty() ? ShepherdRecord() : wire::decode<ShepherdRecord>(file_).value();
}

void Shepherd::take_order(std::string_view bytes) {
  const auto follow = [&](const auto& order) {
    if constexpr (requires { order.charter; }) {
      if (!work_) obey(order);
    } else if (work_ && order.run == record_.run) {
      obey(order);
    }
  };
  if (is_alive_) std::visit(follow, wire::decode<ShepherdOrder>(bytes).value());
}

void Shepherd::begin(const Charter& charter) {
  World& world = stage_->world;
  world.trace("{}: {} begins", spool_->node, name_of(charter.run));
  record_ = {.run = charter.run, .holdings = charter.holdings};
  save();
  std::vector<Execution>& executions = stage_->evidence.executions;
  work_ = {.execution = executions.size(), .since = world.now(), .end = {.run = charter.run}};
  executions.push_back({.run = charter.run, .node = spool_->node, .began = world.now()});
}

void Shepherd::obey(const JobStart& start) {
  World& world = stage_->world;
  begin(start.charter);
  work_->time_limit = start.time_left;
  if (start.script) execution().script = start.script->text;
  if (const auto plot = Plot::of(execution().script.value_or(""))) {
    work_->length = plot->length;
    if (start.charter.run.attempt == Attempt{}) work_->exit.code = plot->first_exit_code;
  }
  if (world.strikes(stage_->scenario.odds.failed_start / 2)) {
    world.reach("prolog failed", spool_->node);
    work_->end.detail = "Prolog failed";
    clear_up(EndCause::prolog_failed);
  } else if (world.strikes(stage_->scenario.odds.failed_start)) {
    world.reach("launch failed", spool_->node);
    clear_up(EndCause::launch_failed);
  } else {
    run_on(false);
  }
}

void Shepherd::obey(const StepStart& start) {
  Dice& dice = stage_->world.dice;
  begin(start.charter);
  work_->length = dice.up_to(20s);
  work_->time_limit = start.time_limit;
  work_->exit.code = dice.one_in(5) ? 1 : 0;
  const auto job = std::ranges::find_if(spool_->slots, [&](const auto& entry) {
    const std::optional<Work>& other = entry.second.work_;
    return other && other->end.run == start.charter.run.whole() && other->phase == Phase::running;
  });
  if (job == spool_->slots.end()) {
    clear_up(EndCause::job_ended);
  } else {
    run_on(job->second.work_->is_suspended);
  }
}

void Shepherd::obey(const Terminate& order) {
  if (work_->phase != Phase::running) return;
  World& world = stage_->world;
  world.trace("{}: {} is told to end", spool_->node, name_of(work_->end.run));
  work_->phase = Phase::terminating;
  if (execution().script || record_.run->step) work_->end.exit.signal = SIGTERM;
  execution().stopping = world.now();
  for (Shepherd* const step : steps()) {
    step->obey(order);
  }
  timer_.cancel();
  timer_.after(world.dice.up_to(world.dice.one_in(4) ? 5s : 5ms), [this, order] { clear_up(order.cause); });
}

void Shepherd::obey(const SignalRun& order) {
  const bool reaches_it = record_.run->step || (execution().script && order.scope != SignalScope::steps);
  if (work_->phase != Phase::running || order.signal != SIGTERM || !reaches_it) return;
  work_->end.exit.signal = SIGTERM;
  clear_up(EndCause::exited);
}

void Shepherd::obey(const SetTimeLeft& order) {
  if (work_->phase != Phase::running) return;
  run_on(true);
  work_->time_limit = order.time_left;
  run_on(order.suspended);
  for (Shepherd* const step : steps()) {
    if (step->work_->phase == Phase::running) step->run_on(order.suspended);
  }
}

void Shepherd::run_on(bool suspended) {
  const Duration now = stage_->world.now();
  const Duration ran = work_->is_suspended ? 0s : now - work_->since;
  work_->length -= ran;
  work_->time_limit -= ran;
  work_->since = now;
  work_->is_suspended = suspended;
  timer_.cancel();
  if (suspended) return;

  if (work_->time_limit < work_->length) {
    timer_.after(std::max<Duration>(work_->time_limit, 0s), [this] { obey(Terminate{.cause = EndCause::time_limit}); });
    return;
  }
  timer_.after(std::max<Duration>(work_->length, 0s), [this] {
    execution().own_exit = work_->end.exit = work_->exit;
    clear_up(EndCause::exited);
  });
}

void Shepherd::clear_up(EndCause cause) {
  World& world = stage_->world;
  work_->phase = Phase::clearing_up;
  work_->end.cause = cause;
  work_->end.at = spool_->clock->now();
  execution().stopping = execution().stopping.value_or(world.now());
  execution().ended = world.now();
  for (Shepherd* const step : steps()) {
    step->obey(Terminate{.cause = EndCause::job_ended});
  }
  const bool has_epilog = !record_.run->step && world.dice.one_in(4);
  timer_.cancel();
  timer_.after(world.dice.up_to(has_epilog ? 3s : 1ms), [this] { finish(); });
  if (!has_epilog && steps().empty()) return;
  record_.ending = work_->end;
  if (spool_->tell_agent) spool_->tell_agent(slot_, wire::encode(record_));
}

void Shepherd::finish() {
  if (!steps().empty()) {
    timer_.after(stage_->world.dice.up_to(1s), [this] { finish(); });
    return;
  }
  stage_->world.trace("{}: {} ends, with cause {}", spool_->node, name_of(*record_.run),
                      std::to_underlying(work_->end.cause));
  record_.end = work_->end;
  work_.reset();
  save();
  if (spool_->tell_agent) spool_->tell_agent(slot_, file_);
  exit_if_idle();
}

void Shepherd::exit_if_idle() {
  if (!is_alive_ || work_ || spool_->tell_agent) return;
  sync();
  is_alive_ = false;
}

void Shepherd::kill() {
  is_alive_ = false;
  timer_.cancel();
  if (!work_) return;
  for (Shepherd* const step : steps()) {
    step->obey(Terminate{.cause = EndCause::node_failure});
  }
  execution().stopping = execution().stopping.value_or(stage_->world.now());
  execution().ended = execution().ended.value_or(stage_->world.now());
  work_.reset();
}

void Shepherd::lose_power() {
  kill();
  if (file_ == synced_file_ || stage_->world.dice.one_in(2)) return;
  stage_->world.reach("record lost in a power cut", spool_->node);
  file_ = synced_file_;
}

void Shepherd::save() {
  file_ = wire::encode(record_);
}

std::vector<Shepherd*> Shepherd::steps() const {
  std::vector<Shepherd*> found;
  for (auto& [slot, other] : spool_->slots) {
    if (other.work_ && other.record_.run->step && other.record_.run->whole() == record_.run) found.push_back(&other);
  }
  return found;
}

}  // namespace slipway::simulation
