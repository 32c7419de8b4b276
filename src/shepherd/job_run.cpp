#include "shepherd/job_run.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <csignal>

#include "base/text.hpp"
#include "os/files.hpp"
#include "os/frames.hpp"
#include "os/host.hpp"
#include "os/log.hpp"
#include "os/remove_tree.hpp"
#include "shepherd/batch_script.hpp"
#include "shepherd/in_child.hpp"
#include "wire/codec.hpp"

namespace slipway::shepherd {
namespace {

// Scripts that read Slurm's exit codes know it as a signal number.
constexpr int kLaunchFailedSignal = 53;

void tell(const os::Fd& step, const ToStep& message) {
  (void)os::send_frame(step.get(), wire::encode(message), Seconds{1});
}

Result<> make_scratch(const std::string& path, const Identity& owner) {
  if (::mkdir(path.c_str(), 0700) != 0) return fail_errno("cannot make the scratch folder " + path);
  const auto folder = os::open_file(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW);
  if (!folder || !hand_over(folder->get(), owner)) return fail_errno("cannot hand over " + path);
  return {};
}

std::string path_of(const JobFile& file, const std::string& script_path) {
  return os::parent_of(script_path) + "/" + to_lower(file.variable);
}

Result<> run_site_hook(const std::string& path, const JobStart& start, std::string_view context, Seconds limit) {
  ::umask(022);
  TRY(run_hook(path, start.site_environment, context, limit));
  return {};
}

// The node is drained for it, and its admin will look for the cause in the agent's log.
std::string log_hook_failure(std::string_view hook, const Charter& charter, const Brood::Exit& exit) {
  const std::string why = exit.failure.empty() ? "it was killed" : exit.failure;
  std::string text = fmt::format("{} failed on {}: {}", hook, charter.node, why);
  os::log_error(text, {{"job", charter.run.job}});
  return text;
}

}  // namespace

JobRun::JobRun(JobStart start, std::string script_path, isolation::Enclosure& enclosure, Ledger ledger)
    : start_(std::move(start)),
      script_path_(std::move(script_path)),
      enclosure_(&enclosure),
      ledger_(std::move(ledger)),
      brood_(start_.charter.policy.unkillable_timeout),
      time_limit_(start_.time_left, start_.charter.policy.over_time_limit, start_.warning),
      end_{.run = start_.charter.run} {
  // A node that cannot write to its spool or make a folder would fail every job, so neither counts against this one.
  if (const Result<> filled = fill_spool(); !filled) {
    ledger_.record->scratch.clear();
    fail_to_launch(EndCause::requeued, filled.error().problem);
  } else if (const Result<> made = make_scratch(ledger_.record->scratch, start_.charter.owner); !made) {
    ledger_.record->scratch.clear();
    fail_to_launch(EndCause::prolog_failed, made.error().problem);
  } else if (const Result<> begun = begin_prolog(); !begun) {
    fail_to_launch(EndCause::launch_failed, begun.error().problem);
  }
}

// The record comes first: a run that no record shows has certainly not started.
Result<> JobRun::fill_spool() {
  std::string parent = start_.charter.policy.tmp_fs;
  if (!os::exists(parent)) {
    os::log_warning(fmt::format("TmpFS {} does not exist, so job {} uses /tmp", parent, end_.run.job));
    parent = "/tmp";
  }
  std::string& scratch = ledger_.record->scratch;
  scratch = fmt::format("{}/job{}.{:08x}", parent, end_.run.job, static_cast<std::uint32_t>(os::random_key().low));
  TRY(ledger_.save());
  return write_job_files();
}

Result<> JobRun::begin_prolog() {
  const RunPolicy& policy = start_.charter.policy;
  start_.site_environment.push_back("SLURM_TMPDIR=" + ledger_.record->scratch);

  if (policy.prolog.empty()) return begin_running();
  return start_child(nullptr,
                     [&] { return run_site_hook(policy.prolog, start_, "prolog_slurmd", policy.prolog_timeout); });
}

Result<> JobRun::start_child(isolation::Enclosure* enclosure, const std::function<Result<>()>& work) {
  const auto child = brood_.start(enclosure, work);
  TRY(child);
  child_ = *child;
  return {};
}

Result<> JobRun::write_job_files() {
  for (const JobFile& file : start_.files) {
    TRY(write_for_owner(path_of(file, script_path_), file.content, start_.charter.owner));
  }
  if (!start_.script || start_.script->text.empty()) return {};
  return write_for_owner(script_path_, start_.script->text, start_.charter.owner);
}

Result<> JobRun::open_container() {
  const ScriptStart& script = *start_.script;
  container::Plan plan{.charter = &start_.charter,
                       .wanted = *script.container,
                       .directory = script.directory,
                       .scratch = admission_.scratch,
                       .environment = script.environment};
  if (!script.text.empty()) plan.files.push_back(script_path_);
  for (const JobFile& file : start_.files) {
    plan.files.push_back(path_of(file, script_path_));
  }
  auto session = container::Session::open(std::move(plan), brood_, enclosure_);
  TRY(session);
  container_ = *std::move(session);
  return {};
}

Result<> JobRun::begin_running() {
  TRY(enclosure_->prepare(limits_of(start_.charter)));
  admission_ = {ledger_.record->enclosures.front(), ledger_.record->scratch};
  for (const std::string& name : start_.scratch_variables) {
    admission_.variables.push_back(name + "=" + admission_.scratch);
  }
  for (const JobFile& file : start_.files) {
    admission_.variables.push_back(file.variable + "=" + path_of(file, script_path_));
  }
  if (start_.script) {
    announce(start_.script->environment, admission_);
    if (start_.script->container) TRY(open_container());
    TRY(start_child(enclosure_, [&] {
      // The shepherd may be killed before it can, and without cgroups nothing else would lead to the script.
      ledger_.note_sessions({::getpid()});
      return turn_into_script(script_path_, start_, container_.get());
    }));
    ledger_.note_sessions({child_});
  }
  phase_ = Phase::running;
  if (start_.soft_time_limit) signals_due_[SIGUSR1] = os::uptime() + *start_.soft_time_limit;
  if (time_limit_.suspended()) brood_.freeze(*enclosure_, true);
  for (const os::Fd& step : steps_) {
    admit(step);
  }
  return {};
}

void JobRun::fail_to_launch(EndCause cause, const std::string& why) {
  end_.cause = cause;
  end_.detail = why;
  if (start_.script) end_.exit = {.signal = kLaunchFailedSignal};
  append_notice(start_, why);
  begin_draining();
}

void JobRun::accept(const Greeting& greeting, os::Fd socket) {
  if (terminating_ || phase_ > Phase::running) return;
  if (const auto* const step = std::get_if<FromStep>(&greeting); step != nullptr && step->job == end_.run) {
    steps_.push_back(std::move(socket));
    if (phase_ == Phase::running) admit(steps_.back());
  } else if (const auto* const login = std::get_if<FromLogin>(&greeting)) {
    if (login->user != start_.charter.owner.uid) return;
    logins_.answer(std::move(socket), start_, ledger_.record->began, phase_ == Phase::running ? &admission_ : nullptr);
  }
}

void JobRun::admit(const os::Fd& step) const {
  tell(step, admission_);
  if (time_limit_.suspended()) tell(step, SetTimeLeft{.suspended = true});
}

void JobRun::tell_steps(const ToStep& message) const {
  for (const os::Fd& step : steps_) {
    tell(step, message);
  }
}

void JobRun::watch(os::Poller& poller) {
  brood_.watch(poller);
  time_limit_.watch(poller);
  logins_.watch(poller);
  for (const auto& [number, due] : signals_due_) {
    poller.wake_at(due);
  }
  // A step's shepherd says nothing more, so this is its hanging up.
  for (auto step = steps_.begin(); step != steps_.end(); ++step) {
    poller.on_readable(step->get(), [this, step] { steps_.erase(step); });
  }
}

void JobRun::terminate(EndCause cause, bool at_once) {
  if (phase_ <= Phase::running && !std::exchange(terminating_, true)) {
    end_.cause = cause;
    change_time_limit({.time_left = kUnlimited});
    signals_due_.clear();
    const bool notifies = start_.end_manner == EndManner::notify && cause != EndCause::job_ended && !at_once;
    if (phase_ == Phase::running && notifies) {
      give_notice();
    } else {
      tell_to_end(cause);
    }
  }
  if (!at_once) return;
  if (signals_due_.erase(SIGKILL) != 0) tell_to_end(cause);
  stopped_at_once_ = true;
  brood_.kill_after({});
}

void JobRun::tell_to_end(EndCause cause) {
  tell_steps(Terminate{end_.run, cause});
  if (phase_ != Phase::running || !start_.script) {
    begin_draining();
  } else if (start_.end_manner == EndManner::terminate) {
    append_notice(start_, cancellation_notice(fmt::format("JOB {}", end_.run.job), start_.charter, cause));
    brood_.signal(SIGCONT);
    brood_.signal(SIGTERM);
    brood_.kill_after(start_.charter.policy.kill_wait);
  } else {
    brood_.kill_after({});
  }
}

// The tasks on every node have the same time to save their work.
void JobRun::give_notice() {
  pass_on({end_.run, SIGCONT, SignalScope::everything});
  pass_on({end_.run, SIGUSR2, SignalScope::everything});
  signals_due_[SIGKILL] = os::uptime() + start_.charter.policy.notify_time;
}

void JobRun::signal(const SignalRun& order) {
  if (order.signal == SIGCONT) signals_due_.erase(SIGSTOP);
  if (order.signal != SIGSTOP || order.scope != SignalScope::everything || start_.end_manner != EndManner::notify) {
    pass_on(order);
  } else if (signals_due_.emplace(SIGSTOP, os::uptime() + start_.charter.policy.notify_time).second) {
    pass_on({order.run, SIGUSR1, order.scope});
  }
}

void JobRun::send_due_signals() {
  for (auto entry = signals_due_.begin(); entry != signals_due_.end();) {
    const bool is_due = entry->second <= os::uptime();
    if (is_due) pass_on({end_.run, entry->first, SignalScope::everything});
    entry = is_due ? signals_due_.erase(entry) : std::next(entry);
  }
}

void JobRun::pass_on(const SignalRun& order) {
  if (phase_ != Phase::running) return;
  if (order.scope != SignalScope::batch_shell) tell_steps(order);
  logins_.follow(order);
  if (!start_.script) return;
  if (order.scope == SignalScope::everything) brood_.signal(order.signal);
  if (order.scope != SignalScope::batch_shell) return;
  if (container_) container_->signal_tasks(order.signal);
  // What stands in for a script in a container blocks signals once that has started.
  if (!container_ || order.signal != SIGSTOP) ::kill(child_, order.signal);
}

void JobRun::set_time_left(const SetTimeLeft& order) {
  if (!terminating_ && phase_ <= Phase::running) change_time_limit(order);
}

void JobRun::change_time_limit(const SetTimeLeft& order) {
  const bool changes = order.suspended != time_limit_.suspended();
  time_limit_.set(order.time_left, order.suspended);
  logins_.set_suspended(order.suspended);
  if (!changes || phase_ == Phase::prolog) return;
  brood_.freeze(*enclosure_, order.suspended);
  tell_steps(order);
}

bool JobRun::advance() {
  for (const Brood::Exit& exit : brood_.collect()) {
    if (exit.pid == child_) child_exited(exit);
    if (const auto why = container_ ? container_->failure_in(exit) : std::nullopt)
      fail_to_launch(EndCause::launch_failed, *why);
  }
  if (time_limit_.take_warning()) signal({end_.run, start_.warning->number, start_.warning->scope});
  send_due_signals();
  if (phase_ == Phase::running && terminating_ && !start_.script && steps_.empty()) begin_draining();
  if (time_limit_.take_expiry()) terminate(EndCause::time_limit, false);
  if (phase_ == Phase::draining && steps_.empty() && logins_.empty() && !brood_.awaits_delegate()) {
    // No fork bomb outruns this, nor a login whose keeper was killed. Any sooner, it would rob steps of their time to
    // end.
    if (!brood_.empty() || logins_.were_admitted()) enclosure_->kill();
    if (brood_.empty()) begin_epilog();
  }
  return phase_ == Phase::done && brood_.empty();
}

void JobRun::child_exited(const Brood::Exit& exit) {
  child_ = 0;
  if (phase_ == Phase::prolog && exit.status != ExitStatus{}) {
    fail_to_launch(EndCause::prolog_failed, log_hook_failure("Prolog", start_.charter, exit));
  } else if (phase_ == Phase::prolog) {
    if (const Result<> begun = begin_running(); !begun) fail_to_launch(EndCause::launch_failed, begun.error().problem);
  } else if (phase_ == Phase::running) {
    script_exited(exit);
  } else if (phase_ == Phase::task_epilog) {
    if (!exit.failure.empty()) append_notice(start_, exit.failure);
    begin_draining();
  } else if (phase_ == Phase::epilog) {
    const bool cut_short = stopped_at_once_ && exit.status.signal != 0;
    if (cut_short) os::remove_tree(ledger_.record->scratch, start_.charter.owner.uid);
    end_.epilog_failed = !cut_short && exit.status != ExitStatus{};
    if (end_.epilog_failed) end_.detail = log_hook_failure("Epilog", start_.charter, exit);
    phase_ = Phase::done;
    brood_.kill_after({});
  }
}

void JobRun::script_exited(const Brood::Exit& exit) {
  end_.exit = exit.status;
  end_.at = os::now();
  if (!exit.failure.empty()) {
    fail_to_launch(EndCause::launch_failed, exit.failure);
    return;
  }

  script_ended_ = true;
  const bool out_of_memory = enclosure_->killed_for_memory() || (container_ && container_->killed_for_memory());
  if (end_.cause == EndCause::exited && out_of_memory) {
    append_notice(start_, out_of_memory_notice(start_.charter, *enclosure_, end_));
  }

  const auto run_epilog = [&]() -> Result<> {
    TRY(become(start_.charter.owner));
    return run_task_epilogs(start_.script->environment, start_.charter.policy);
  };
  phase_ = Phase::task_epilog;
  if (start_.charter.policy.task_epilog.empty() || !start_child(enclosure_, run_epilog)) begin_draining();
}

void JobRun::begin_draining() {
  change_time_limit({.time_left = kUnlimited});
  phase_ = Phase::draining;
  child_ = 0;
  tell_steps(Terminate{end_.run, EndCause::job_ended});
  logins_.end();
  if (container_) container_->close();
  brood_.kill_after({});
}

// The job's processes are all gone.
void JobRun::begin_epilog() {
  if (start_.script) {
    ::unlink(script_path_.c_str());
    accumulate(end_.usage, brood_.usage());
    if (container_) container_->add_usage(end_.usage);
  }
  for (const JobFile& file : start_.files) {
    ::unlink(path_of(file, script_path_).c_str());
  }

  const RunPolicy& policy = start_.charter.policy;
  const std::string& scratch = ledger_.record->scratch;
  const auto clear_up = [&] {
    const Result<> outcome = policy.epilog.empty()
                                 ? Result<>()
                                 : run_site_hook(policy.epilog, start_, "epilog_slurmd", policy.epilog_timeout);
    os::remove_tree(scratch, start_.charter.owner.uid);
    return outcome;
  };
  phase_ = Phase::done;
  if (policy.epilog.empty() && (scratch.empty() || ::rmdir(scratch.c_str()) == 0)) return;
  if (const Result<> started = start_child(nullptr, clear_up); !started) {
    end_.epilog_failed = true;
    end_.detail = started.error().problem;
    return;
  }
  phase_ = Phase::epilog;
  brood_.kill_after(policy.epilog_timeout + policy.unkillable_timeout);
}

// A stuck process ends the job, which a login that was ended early must not.
const std::string& JobRun::stuck() const {
  return brood_.stuck().empty() && phase_ == Phase::draining ? logins_.stuck() : brood_.stuck();
}

RunEnded JobRun::outcome() const {
  RunEnded end = end_;
  if (end.at == Instant{}) end.at = os::now();
  return end;
}

}  // namespace slipway::shepherd
