#include "controller/upkeep/takeover.hpp"

#include <fmt/core.h>
#include <sys/stat.h>

#include <cerrno>
#include <cstdio>

#include "base/text.hpp"
#include "os/files.hpp"
#include "os/host.hpp"
#include "os/pid_file.hpp"
#include "os/users.hpp"
#include "store/backup.hpp"
#include "store/store.hpp"

namespace slipway::controller {

Result<os::Fd> claim_folder(const os::ClusterDir& dir) {
  if (struct stat folder{}; ::stat(dir.controller().c_str(), &folder) == 0 && Uid{folder.st_uid} != os::current_uid()) {
    return fail(Errc::permission_denied,
                fmt::format("{} belongs to {}", dir.controller(), os::user_name(Uid{folder.st_uid})),
                "run this as that user, so that the controller can open the store");
  }
  const std::string pid_file = dir.pid_file("controller");
  if (const auto pid = os::pid_file_holder(pid_file)) {
    return fail(Errc::in_use, "the controller is running",
                fmt::format("stop its service, or run 'kill {}'; jobs run on meanwhile", *pid));
  }
  TRY(os::make_directories(dir.run(), 0755));
  TRY(os::make_directories(dir.controller(), 0700));
  return os::claim_pid_file(pid_file);
}

Result<store::Lease> claim_server(const store::Location& location) {
  auto lease = store::Lease::open(location);
  TRY(lease);
  const auto running = lease->running_controllers();
  TRY(running);
  if (running->empty()) return lease;
  return fail(Errc::in_use,
              fmt::format("{} is in use by the controller at {}", location.shown(), join(*running, " and ")),
              "stop every controller; jobs run on meanwhile");
}

std::string name_for_old_store(const os::ClusterDir& dir, std::string_view why) {
  const std::string first_choice = fmt::format("{}.{}-{}", dir.store(), why, unix_seconds(os::now()));
  std::string name = first_choice;
  for (int number = 2; os::exists(name); ++number) {
    name = fmt::format("{}-{}", first_choice, number);
  }
  return name;
}

// SQLite's side files go with it, or they would be applied to its successor.
Result<std::string> set_store_aside(const os::ClusterDir& dir, std::string_view why) {
  std::string kept = name_for_old_store(dir, why);
  for (const char* const suffix : {"", "-wal", "-shm"}) {
    const std::string path = dir.store() + suffix;
    if (std::rename(path.c_str(), (kept + suffix).c_str()) != 0 && errno != ENOENT)
      return fail_errno("cannot move " + path);
  }
  store::forget_commits(dir.store());
  return kept;
}

Result<bool> holds_cluster(const store::Location& location) {
  if (!location.is_server() && !os::exists(location.path)) return false;
  auto store = store::Store::open(location);
  TRY(store);
  const auto trust = store->load_trust();
  TRY(trust);
  return trust->authority.has_value();
}

Result<> check_holds_cluster(const store::Location& location) {
  const auto holds = holds_cluster(location);
  TRY(holds);
  if (*holds) return {};
  return fail(Errc::invalid_input, location.shown() + " holds no cluster",
              "run this on the controller's machine, and name its folder with --dir");
}

}  // namespace slipway::controller
