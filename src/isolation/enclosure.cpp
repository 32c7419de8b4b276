#include "isolation/enclosure.hpp"

#include <linux/sched.h>
#include <sys/single_threaded.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <span>

#include "isolation/cgroup.hpp"
#include "isolation/kernel_log.hpp"
#include "os/host.hpp"

namespace slipway::isolation {
namespace {

constexpr Seconds kRemovalPatience{1};
constexpr std::chrono::milliseconds kRemovalPause{2};

// If processes still appear after this many rounds of killing, they fork faster than we kill.
constexpr int kRoundsBeforeFreezing = 2;
constexpr int kMostRounds = 100;

// Kills those that are not yet in `killed`, which is kept sorted, and says whether there were any.
bool kill_newcomers(std::span<const Cgroup> cgroups, std::vector<pid_t>& killed) {
  const std::size_t known = killed.size();
  for (const Cgroup& cgroup : cgroups) {
    if (!cgroup.is_always_used()) continue;
    for (const pid_t pid : cgroup.processes()) {
      const auto place = std::ranges::lower_bound(killed, pid);
      if (place != killed.end() && *place == pid) continue;
      ::kill(pid, SIGKILL);
      killed.insert(place, pid);
    }
  }
  return killed.size() > known;
}

bool remove_by(Cgroup& cgroup, Duration deadline) {
  while (!cgroup.remove()) {
    if (os::uptime() >= deadline) return false;
    // Only a process with privileges can be here and not in the other hierarchies, which have been dealt with.
    for (const pid_t pid : cgroup.processes())
      ::kill(pid, SIGKILL);
    os::pause_for(kRemovalPause);
  }
  return true;
}

}  // namespace

struct Enclosure::Parts {
  std::vector<Cgroup> cgroups;
  KernelLog kernel_log;
  const Cgroup* born_in = nullptr;  // Set in a child of fork().

  const Cgroup* with(std::string_view ability) const {
    for (const Cgroup& cgroup : cgroups) {
      if (cgroup.hierarchy().has(ability)) return &cgroup;
    }
    return nullptr;
  }
};

std::string location_within(const std::string& parent, const std::string& name) {
  INVARIANT(!name.empty() && !name.contains(Location::kSeparator));
  return parent + "/" + name;
}

Enclosure::Enclosure(const std::string& location) : parts_(std::make_unique<Parts>()) {
  Location parsed = Location::parse(location);
  // The ground is no enclosure: killing it would kill the agent and its neighbours.
  if (parsed.path.empty()) return;
  for (Hierarchy& hierarchy : parsed.hierarchies)
    parts_->cgroups.emplace_back(std::move(hierarchy), parsed.path);
}

Enclosure::~Enclosure() = default;

Result<> Enclosure::prepare(const Limits& limits) {
  parts_->kernel_log.skip_to_end();
  for (Cgroup& cgroup : parts_->cgroups) {
    if (cgroup.reuse(limits)) continue;
    if (!cgroup.remove()) {
      kill();
      if (!remove_by(cgroup, os::uptime() + kRemovalPatience)) {
        return fail(Errc::system, "a process of an earlier job is still in the job's cgroup, and cannot be killed");
      }
    }
    TRY(cgroup.create(limits));
  }
  return {};
}

pid_t Enclosure::fork() const {
  for (const Cgroup& cgroup : parts_->cgroups) {
    // glibc does not know of this child, which is safe only if no other thread can hold a lock.
    const int folder = __libc_single_threaded != 0 ? cgroup.birthplace() : -1;
    if (folder < 0) continue;
    clone_args request{.flags = CLONE_INTO_CGROUP, .exit_signal = SIGCHLD, .cgroup = static_cast<__u64>(folder)};
    const auto child = static_cast<pid_t>(::syscall(SYS_clone3, &request, sizeof request));
    if (child == 0) parts_->born_in = &cgroup;
    if (child >= 0) return child;
  }
  return ::fork();
}

Result<> Enclosure::enter() const {
  for (const Cgroup& cgroup : parts_->cgroups) {
    if (&cgroup != parts_->born_in) TRY(cgroup.enter());
  }
  return {};
}

Result<> Enclosure::take_in(pid_t pid) const {
  for (const Cgroup& cgroup : parts_->cgroups) {
    TRY(cgroup.take_in(pid));
  }
  return {};
}

bool Enclosure::freeze(bool frozen) const {
  const Cgroup* const freezer = parts_->with(kFreezer);
  return freezer != nullptr && freezer->freeze(frozen);
}

bool Enclosure::kill() const {
  std::vector<Cgroup>& cgroups = parts_->cgroups;
  if (std::ranges::none_of(cgroups, &Cgroup::is_always_used)) return false;

  const Cgroup* const freezer = parts_->with(kFreezer);
  const bool done = std::ranges::any_of(cgroups, &Cgroup::kill_at_once);
  if (!done) {
    std::vector<pid_t> killed;
    for (int round = 1; round <= kMostRounds && kill_newcomers(cgroups, killed); ++round) {
      if (round == kRoundsBeforeFreezing) freeze(true);
    }
  }
  if (freezer) freezer->let_killed_processes_die();
  return true;
}

bool Enclosure::killed_for_memory() const {
  const Cgroup* const cgroup = parts_->with(kMemory);
  return cgroup != nullptr && cgroup->memory().has_killed();
}

std::optional<std::string> Enclosure::first_killed_for_memory() const {
  const Cgroup* const cgroup = parts_->with(kMemory);
  return cgroup ? parts_->kernel_log.first_victim_in(cgroup->memory().leaf->path()) : std::nullopt;
}

std::optional<Mebibytes> Enclosure::peak_memory() const {
  const Cgroup* const cgroup = parts_->with(kMemory);
  return cgroup ? cgroup->memory().peak() : std::nullopt;
}

void Enclosure::destroy() {
  const Duration deadline = os::uptime() + kRemovalPatience;
  for (Cgroup& cgroup : parts_->cgroups) {
    if (cgroup.remove()) continue;
    kill();
    remove_by(cgroup, deadline);
  }
}

}  // namespace slipway::isolation
