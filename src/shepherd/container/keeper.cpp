#include "shepherd/container/keeper.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>

#include "base/text.hpp"
#include "model/variables.hpp"
#include "os/files.hpp"
#include "os/host.hpp"
#include "os/process.hpp"
#include "os/unix_socket.hpp"
#include "os/users.hpp"
#include "shepherd/brood.hpp"
#include "shepherd/container/engine.hpp"
#include "shepherd/container/protocol.hpp"
#include "shepherd/in_child.hpp"

namespace slipway::shepherd::container {
namespace {

// For the engine to remove the container by itself, and then for it to do so when told. Together they are less than
// the usual UnkillableStepTimeout.
constexpr Seconds kEnginePatience{25};
constexpr off_t kMaxComplaintBytes = 2048;
constexpr std::size_t kMaxComplaintLines = 3;

// A submitter's is of another host, or of a login that has ended, unless it is here and theirs.
void drop_foreign_runtime_folder(Environment& environment) {
  const std::string name = "XDG_RUNTIME_DIR";
  const std::string folder(find_variable(environment, name).value_or(""));
  struct stat attributes{};
  if (::stat(folder.c_str(), &attributes) == 0 && Uid{attributes.st_uid} == os::current_uid()) return;
  lay_over(environment, std::array{name});
}

Result<> turn_into_engine(const Plan& plan, EngineCall call, const os::Fd& log) {
  if (!plan.runs_apart()) TRY(become(plan.charter->owner));
  drop_foreign_runtime_folder(call.environment);
  ::umask(022);
  TRY(redirect(os::open_file("/dev/null", O_RDONLY), STDIN_FILENO));
  ::dup2(log.get(), STDOUT_FILENO);
  ::dup2(log.get(), STDERR_FILENO);
  std::vector<char*> variables = os::to_argv(call.environment);
  environ = variables.data();
  ::execvp(call.words.front().c_str(), os::to_argv(call.words).data());
  return fail_errno("cannot run the engine " + call.words.front());
}

// The engine's last lines, without its notes, warnings and advice on usage.
std::string complaint_in(const os::Fd& log) {
  ::lseek(log.get(), std::max<off_t>(::lseek(log.get(), 0, SEEK_END) - kMaxComplaintBytes, 0), SEEK_SET);
  std::vector<std::string> lines = split_list(os::read_all(log.get(), kMaxComplaintBytes).value_or(""), '\n');
  std::erase_if(lines, [](const std::string& line) {
    return line.contains("level=warning") || line.starts_with("INFO:") || line.contains("--help");
  });
  return join(std::span(lines).last(std::min(lines.size(), kMaxComplaintLines)), "; ");
}

class Keeper {
 public:
  Keeper(const Plan& plan, os::Fd orders, const os::Fd& tie, os::Fd signals)
      : plan_(&plan), orders_(std::move(orders)), tie_(tie.get()), signals_(std::move(signals)) {}

  Result<> run(isolation::Enclosure* enclosure, const std::vector<int>& shepherds_own) {
    TRY(open_door());
    const auto engine = brood_.start(enclosure, [&]() -> Result<> {
      const auto view = choose_view(*plan_);
      TRY(view);
      const auto call = call_to_run(*plan_, *view);
      TRY(call);
      return turn_into_engine(*plan_, *call, log_);
    });
    TRY(engine);
    std::ranges::for_each(shepherds_own, ::close);
    const Brood::Exit exit = await(*engine);
    if (!exit.failure.empty()) return fail(Errc::system, exit.failure);

    const std::string complaint = complaint_in(log_);
    if (exit.status != ExitStatus{}) remove_container();
    if (!orders_) return {};
    return fail(Errc::system,
                complaint.empty() ? "the engine ended without a word, as when it is out of memory" : complaint);
  }

 private:
  Result<> open_door() {
    TRY(os::make_directories(plan_->box(), 0711));
    auto door = os::listen_unix(plan_->door(), 0600);
    TRY(door);
    door_ = *std::move(door);
    const Identity& owner = plan_->charter->owner;
    if (os::current_uid() == Uid::root &&
        ::chown(plan_->door().c_str(), std::to_underlying(owner.uid), std::to_underlying(owner.gid)) != 0) {
      return fail_errno("cannot hand over " + plan_->door());
    }
    return {};
  }

  void admit_init() {
    const os::Fd init(::accept4(door_.get(), nullptr, nullptr, SOCK_CLOEXEC));
    if (!send_packet(init.get(), '\n', std::array{orders_.get()})) return;
    orders_.close();
    door_.close();
  }

  // Init ends by itself when its orders do. An engine that is still fetching the image is not waited for.
  void notice_end() {
    tie_ = -1;
    brood_.kill_after(orders_ ? Seconds{0} : kEnginePatience);
  }

  // Also kills what the child leaves, such as the process with which Podman holds its namespaces.
  Brood::Exit await(pid_t child) {
    Brood::Exit found;
    while (!brood_.empty()) {
      os::Poller poller;
      brood_.watch(poller);
      poller.on_readable(signals_.get(), [this] { take_signal(signals_); });
      poller.on_readable(door_.get(), [this] { admit_init(); });
      poller.on_readable(tie_, [this] { notice_end(); });
      poller.wait();
      for (const Brood::Exit& exit : brood_.collect()) {
        if (exit.pid != child) continue;
        found = exit;
        brood_.kill_after({});
      }
    }
    return found;
  }

  void remove_container() {
    door_.close();
    tie_ = -1;
    const auto removal = call_to_remove(*plan_);
    if (!removal || succeeds(*removal)) return;
    const auto reset = call_to_reset(*plan_, complaint_in(log_));
    if (reset && succeeds(*reset)) succeeds(*removal);
  }

  bool succeeds(const EngineCall& call) {
    const auto engine = brood_.start(nullptr, [&] { return turn_into_engine(*plan_, call, log_); });
    brood_.kill_after(kEnginePatience);
    return engine && await(*engine).status == ExitStatus{};
  }

  const Plan* plan_;
  os::Fd orders_;  // Until init has taken them.
  int tie_;
  os::Fd signals_;
  os::Fd door_;
  os::Fd log_{::memfd_create("engine-log", MFD_CLOEXEC)};
  Brood brood_{plan_->charter->policy.unkillable_timeout};
};

}  // namespace

Result<> keep(const Plan& plan, isolation::Enclosure* enclosure, os::Fd orders, const os::Fd& tie) {
  const auto shepherds_own = descriptors_but({STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO, orders.get(), tie.get()});
  auto signals = become_reaper();
  TRY(signals);
  Result<> outcome = Keeper(plan, std::move(orders), tie, *std::move(signals)).run(enclosure, shepherds_own);
  for (const std::string& name : os::list_directory(plan.box())) {
    ::unlink(fmt::format("{}/{}", plan.box(), name).c_str());
  }
  ::rmdir(plan.box().c_str());
  return outcome;
}

}  // namespace slipway::shepherd::container
