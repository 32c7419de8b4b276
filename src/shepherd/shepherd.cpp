#include "shepherd/shepherd.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include <csignal>
#include <memory>

#include "base/overloaded.hpp"
#include "os/files.hpp"
#include "os/frames.hpp"
#include "os/host.hpp"
#include "os/log.hpp"
#include "os/pid_file.hpp"
#include "os/process.hpp"
#include "os/sealed_file.hpp"
#include "shepherd/brood.hpp"
#include "shepherd/job_run.hpp"
#include "shepherd/step_run.hpp"
#include "wire/codec.hpp"
#include "wire/protocol.hpp"

namespace slipway::shepherd {
namespace {

constexpr Seconds kAgentPatience{30};
constexpr Seconds kGreetingPatience{5};
constexpr std::size_t kMaxGreetingBytes = 1024;

class Shepherd {
 public:
  Shepherd(os::SlotDir dir, os::Fd listener, os::Fd signals, os::Fd record_file, const std::string& enclosure)
      : dir_(std::move(dir)),
        listener_(std::move(listener)),
        signals_(std::move(signals)),
        record_file_(std::move(record_file)),
        enclosure_(enclosure),
        record_{.enclosures = {enclosure}, .boot = os::boot_id()} {}

  void run() {
    take_connection();
    while (run_ || (agent_ && !stopping_)) {
      os::Poller poller;
      if (run_) run_->watch(poller);
      poller.on_readable(signals_.get(), [this] { hear_signal(); });
      poller.on_readable(agent_.get(), [this] { take_order(); });
      poller.on_readable(listener_.get(), [this] { take_connection(); });
      poller.wait();
      if (run_) follow_run();
    }
    // No agent is there to pass the end on, so it must survive a power cut.
    if (record_.end) ::fdatasync(record_file_.get());
    enclosure_.destroy();
  }

 private:
  void hear_signal() {
    if (take_signal(signals_) != SIGTERM) return;
    stopping_ = true;
    if (run_) run_->terminate(EndCause::node_failure, true);
  }

  void take_connection() {
    os::Fd socket(::accept4(listener_.get(), nullptr, nullptr, SOCK_CLOEXEC));
    const auto bytes = os::receive_frame(socket.get(), kMaxGreetingBytes, kGreetingPatience);
    const auto greeting = wire::decode<Greeting>(bytes.value_or(""));
    if (!greeting) return;

    // What the agent sent before this came may be the start that it is about, or an old agent's last orders.
    while (agent_ && os::is_readable(agent_.get())) {
      take_order();
    }
    if (std::holds_alternative<FromAgent>(*greeting)) {
      agent_ = std::move(socket);
      tell_agent();
    } else if (run_) {
      run_->accept(*greeting, std::move(socket));
    }
  }

  void take_order() {
    const auto bytes = os::receive_frame(agent_.get(), 2 * wire::kMaxCallBytes, kAgentPatience);
    if (!bytes) {
      agent_.close();
      return;
    }
    auto order = wire::decode<ShepherdOrder>(*bytes);
    if (!order) {
      os::log_error("shepherd: " + order.error().problem);
      return;
    }

    const auto start_job = [&](JobStart& start) {
      if (run_) return;
      Ledger ledger = begin(start.charter);
      run_ = std::make_unique<JobRun>(std::move(start), dir_.script(), enclosure_, std::move(ledger));
    };
    const auto start_step = [&](StepStart& start) {
      if (run_) return;
      Ledger ledger = begin(start.charter);
      run_ = std::make_unique<StepRun>(std::move(start), std::move(ledger));
    };
    std::visit(Overloaded{start_job, start_step,
                          [&](auto& other) {
                            if (run_ && other.run == record_.run) obey(other);
                          }},
               *order);
  }

  void obey(const Terminate& order) { run_->terminate(order.cause, false); }
  void obey(const SignalRun& order) { run_->signal(order); }
  void obey(const SetTimeLeft& order) { run_->set_time_left(order); }

  Ledger begin(const Charter& charter) {
    record_ = {.run = charter.run,
               .holdings = charter.holdings,
               .enclosures = {record_.enclosures.front()},
               .boot = record_.boot,
               .began = os::uptime(),
               .owner = charter.owner.uid};
    return {&record_, [this] { return save_record(); }};
  }

  // A run with a stuck process ends all the same. The agent hears again when that has gone.
  void follow_run() {
    const bool over = run_->advance();
    if (!over && run_->is_clearing_up() && !record_.ending) {
      record_.ending = run_->outcome();
      tell_agent();
    }
    if (!over && (run_->stuck().empty() || !record_.stuck.empty())) return;

    if (!record_.end) record_.end = run_->outcome();
    record_.stuck = over ? "" : fmt::format("{} of job {}", run_->stuck(), record_.run->job);
    if (over) {
      record_.scratch.clear();
      record_.sessions.clear();
      record_.enclosures.resize(1);
    }
    if (const Result<> saved = save_record(); !saved) os::log_error(saved.error().problem);
    tell_agent();
    if (over) run_.reset();
  }

  Result<> save_record() { return os::write_sealed(record_file_, dir_.record(), wire::encode(record_)); }

  // If the agent has gone, reading shows it, after any orders that it left.
  void tell_agent() {
    if (agent_) (void)os::send_frame(agent_.get(), wire::encode(record_), kAgentPatience);
  }

  os::SlotDir dir_;
  os::Fd listener_;
  os::Fd signals_;
  os::Fd record_file_;
  os::Fd agent_;
  isolation::Enclosure enclosure_;
  ShepherdRecord record_;
  std::unique_ptr<Run> run_;
  bool stopping_ = false;
};

}  // namespace

Result<> serve(const os::SlotDir& dir, os::Fd listener, const std::string& enclosure) {
  ::umask(077);
  if (::fcntl(listener.get(), F_SETFD, FD_CLOEXEC) != 0) return fail_errno("the agent passed no socket");
  auto signals = become_reaper();
  TRY(signals);

  const auto pid_file = os::claim_pid_file(dir.pid_file());
  TRY(pid_file);
  auto record_file = os::open_file(dir.record(), O_WRONLY | O_CREAT, 0600);
  TRY(record_file);
  Shepherd(dir, std::move(listener), *std::move(signals), *std::move(record_file), enclosure).run();
  return {};
}

}  // namespace slipway::shepherd
