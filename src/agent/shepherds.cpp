#include "agent/shepherds.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <unistd.h>

#include <csignal>
#include <ranges>

#include "agent/measure.hpp"
#include "agent/spool.hpp"
#include "base/overloaded.hpp"
#include "base/text.hpp"
#include "isolation/enclosure.hpp"
#include "os/files.hpp"
#include "os/frames.hpp"
#include "os/host.hpp"
#include "os/log.hpp"
#include "os/pid_file.hpp"
#include "os/process.hpp"
#include "os/remove_tree.hpp"
#include "os/unix_socket.hpp"
#include "os/users.hpp"
#include "wire/codec.hpp"

namespace slipway::agent {
namespace {

constexpr std::size_t kMaxRecordBytes = 64 << 10;
constexpr Seconds kAdoptionPatience{5};
constexpr Seconds kStartTolerance{2};
constexpr Seconds kSpareLifetime{30};

Result<os::Fd> greet(const os::SlotDir& dir) {
  auto socket = os::connect_unix(dir.socket());
  TRY(socket);
  TRY(os::send_frame(socket->get(), wire::encode(Greeting(FromAgent{})), kAdoptionPatience));
  return socket;
}

bool stirs_in_time(const os::Fd& socket) {
  pollfd watched{.fd = socket.get(), .events = POLLIN};
  return ::poll(&watched, 1, static_cast<int>(std::chrono::milliseconds{kAdoptionPatience}.count())) > 0;
}

// Nothing if the shepherd has gone. It answers a new agent only after it has acted on all that the old one sent.
std::optional<ShepherdRecord> hear_from(const os::SlotDir& dir, const os::Fd& socket) {
  if (stirs_in_time(socket)) {
    const auto answer = os::receive_frame(socket.get(), kMaxRecordBytes, kAdoptionPatience);
    if (!answer) return std::nullopt;
    return wire::decode<ShepherdRecord>(*answer).value_or(ShepherdRecord{});
  }
  const auto pid = os::pid_file_holder(dir.pid_file());
  if (!pid) return std::nullopt;
  auto record = read_record(dir);
  if (record && record->run && !record->end) return record;

  // It may yet find a start among its old orders, by when the controller will have sent that again.
  if (*pid > 0) ::kill(*pid, SIGKILL);
  stirs_in_time(socket);
  return std::nullopt;
}

// Numbers are used again, so a session is the run's only if its leader started with it, or has gone.
void kill_sessions(const ShepherdRecord& record) {
  if (record.sessions.empty()) return;
  const auto is_of_run = [&](const os::ProcessInfo& process) {
    return process.owner == record.owner && process.started + kStartTolerance >= record.began;
  };
  for (const os::ProcessInfo& process : os::all_processes()) {
    if (!contains(record.sessions, process.session) || !is_of_run(process)) continue;
    const auto leader = os::find_process(process.session);
    if (!leader || leader->started <= record.sessions_started + kStartTolerance) ::kill(process.pid, SIGKILL);
  }
}

void clear_up_after(const ShepherdRecord& record) {
  if (record.boot == os::boot_id()) kill_sessions(record);
  for (const std::string& location : std::views::reverse(record.enclosures)) {
    isolation::Enclosure(location).destroy();
  }
  if (!record.scratch.empty()) os::remove_tree(record.scratch, record.owner);
}

}  // namespace

Shepherds::Shepherds(net::EventLoop& loop, const node::Surroundings& surroundings, std::string ground,
                     Handlers handlers)
    : loop_(&loop),
      spool_(surroundings.spool),
      program_(surroundings.program_dir),
      ground_(std::move(ground)),
      handlers_(std::move(handlers)),
      runs_(surroundings),
      shrink_timer_(loop) {}

os::SlotDir Shepherds::dir_of(node::Slot slot) const {
  return {node::folder_of(slot, spool_)};
}

Result<os::Fd> Shepherds::connect(RunId run) const {
  const auto slot = runs_.slot_of(run);
  if (!slot) return fail(Errc::unknown_step, "that step does not run here");
  return os::connect_unix(dir_of(*slot).socket());
}

std::optional<pid_t> Shepherds::pid_of(node::Slot slot) const {
  return os::pid_file_holder(dir_of(slot).pid_file());
}

Measurements Shepherds::measure(RunId job) const {
  Measurements found;
  for (const node::Runs::Occupant& occupant : runs_.occupants()) {
    const auto pid = occupant.run.whole() == job && !occupant.run.is_visit() ? pid_of(occupant.slot) : std::nullopt;
    if (pid) found.steps.emplace_back(measure_processes(*pid)).step = occupant.run.step;
  }
  return found;
}

Result<std::string> Shepherds::adopt() {
  TRY(os::make_directories(spool_, 0711));
  for (const std::string& name : os::list_directory(spool_)) {
    if (const auto number = parse_number<std::uint32_t>(name)) TRY(adopt(node::Slot{*number}));
  }
  // They may be of an older build.
  carry_out(runs_.retire());
  return incarnation_of(spool_);
}

Result<> Shepherds::adopt(node::Slot slot) {
  const os::SlotDir dir = dir_of(slot);
  auto socket = greet(dir);
  const auto heard = socket ? hear_from(dir, *socket) : std::nullopt;
  const auto record = heard ? heard : read_record(dir);
  if (record && record->version > ShepherdRecord().version) {
    return fail(Errc::unsupported, fmt::format("{} has format {}, from a newer Slipway", dir.record(), record->version),
                "run that one, at least until its jobs have ended");
  }
  // The controller would take the run that it held for one that never arrived, and send it again.
  if (!record && has_been_used(dir)) TRY(end_incarnation(spool_));

  carry_out(runs_.shepherd_reported(slot, record.value_or(ShepherdRecord{})));
  if (heard) {
    attach(slot, *std::move(socket));
  } else {
    bury(slot);
  }
  return {};
}

void Shepherds::obey(const RunOrder& order) {
  const auto launch = [&](const Launch& start) {
    if (program_.notice_replacement()) carry_out(runs_.retire());
    const JobSpec& spec = *start.job.spec;
    const auto user = spec.login_environment || start.run.step ? os::find_user(spec.owner.uid) : std::nullopt;
    return runs_.launch(start, user ? node::Login{user->home, user->shell} : node::Login{}, os::now());
  };
  carry_out(
      std::visit(Overloaded{launch, [&](const Terminate& terminate) { return runs_.terminate(terminate, os::now()); },
                            [&](const AcknowledgeEnd& acknowledged) { return runs_.acknowledge(acknowledged.run); },
                            [&](const SetTimeLeft& limit) { return runs_.set_time_left(limit); },
                            [&](const SignalRun& signal) { return runs_.pass_on(signal.run, signal); }},
                 order));

  if (std::exchange(shrink_due_, true)) return;
  shrink_timer_.set(kSpareLifetime, [this] {
    shrink_due_ = false;
    carry_out(runs_.shrink());
  });
}

void Shepherds::carry_out(const node::Actions& actions) {
  const auto tell = [&](const node::Tell& action) {
    if (const auto channel = channels_.find(action.slot); channel != channels_.end()) {
      channel->second->send(wire::encode(action.order));
    }
  };
  if (const std::string stuck = runs_.stuck(); std::exchange(stuck_, stuck) != stuck) handlers_.on_stuck_changed();
  for (const node::Action& action : actions) {
    std::visit(Overloaded{[&](const node::Open& wanted) { open(wanted.slot); }, tell,
                          [&](const node::Discard& unwanted) { discard(unwanted.slot); },
                          [&](const node::ScriptEnded& script) { handlers_.on_script_end(script.end); },
                          [&](const RunEnded& end) { handlers_.on_end(end); }},
               action);
  }
}

// The shepherd inherits a socket that already listens, so there is no moment at which it lives and cannot be reached.
void Shepherds::open(node::Slot slot) {
  const os::SlotDir dir = dir_of(slot);
  const Result<> made = make_slot(dir);
  const Result<os::Fd> listener = made ? os::listen_unix(dir.socket(), 0600) : fail(made.error());
  if (!listener) {
    fail_unstarted(slot, EndCause::requeued, listener.error().problem);
    return;
  }

  auto socket = greet(dir);
  const std::string enclosure =
      isolation::location_within(ground_, fmt::format("slipway-{:016x}", os::random_key().low));
  if (const Result<> started = socket ? program_.start(dir.root, enclosure, *listener) : fail(socket.error());
      !started) {
    fail_unstarted(slot, EndCause::prolog_failed, started.error().problem);
    return;
  }
  attach(slot, *std::move(socket));
}

std::optional<RunId> Shepherds::run_in(node::Slot slot) const {
  const auto occupants = runs_.occupants();
  const auto found = std::ranges::find(occupants, slot, &node::Runs::Occupant::slot);
  return found == occupants.end() ? std::nullopt : std::optional(found->run);
}

// The node is at fault, so a job may go elsewhere. A step can only fail.
void Shepherds::fail_unstarted(node::Slot slot, EndCause cause_for_job, const std::string& why) {
  os::log_error(why);
  const auto run = run_in(slot);
  carry_out(runs_.shepherd_lost(slot, run && run->step ? EndCause::launch_failed : cause_for_job, why, os::now()));
}

void Shepherds::attach(node::Slot slot, os::Fd socket) {
  const auto on_message = [this, slot](std::string_view bytes) {
    if (const auto record = wire::decode<ShepherdRecord>(bytes)) carry_out(runs_.shepherd_reported(slot, *record));
  };
  channels_[slot] = net::unix_channel(*loop_, std::move(socket));
  channels_[slot]->start(kMaxRecordBytes, {on_message, [this, slot](const std::string& /*why*/) { bury(slot); }});
}

void Shepherds::bury(node::Slot slot) {
  channels_.erase(slot);
  const os::SlotDir dir = dir_of(slot);
  const auto record = read_record(dir);
  if (record) {
    clear_up_after(*record);
    carry_out(runs_.shepherd_reported(slot, *record));
  } else if (has_been_used(dir)) {
    os::log_error(dir.record() + " is damaged: its job counts as lost with this node, and may have left processes");
  }

  // A shepherd writes its record before it acts.
  if (const auto run = run_in(slot); run && record && record->run != run) {
    fail_unstarted(slot, EndCause::requeued, fmt::format("the shepherd in {} ended before it began", dir.root));
    return;
  }
  carry_out(runs_.shepherd_lost(slot, EndCause::node_failure, "the job's shepherd was killed, or its node restarted",
                                os::now()));
}

void Shepherds::discard(node::Slot slot) {
  channels_.erase(slot);
  remove_slot(dir_of(slot));
}

void Shepherds::sync() const {
  for (const auto& [slot, channel] : channels_) {
    if (const auto record = os::open_file(dir_of(slot).record(), O_RDONLY)) ::fdatasync(record->get());
  }
}

}  // namespace slipway::agent
