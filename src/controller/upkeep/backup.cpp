#include "controller/upkeep/backup.hpp"

#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>

#include "controller/home.hpp"
#include "controller/upkeep/draft_file.hpp"
#include "controller/upkeep/takeover.hpp"
#include "os/files.hpp"
#include "os/host.hpp"
#include "os/users.hpp"
#include "store/backup.hpp"
#include "store/store.hpp"

namespace slipway::controller {
namespace {

Result<> check_backup_source(const os::ClusterDir& dir, const store::Location& live) {
  if (live.is_server()) return check_holds_cluster(live);
  if (::access(dir.store().c_str(), R_OK | W_OK) == 0) return {};
  if (errno == ENOENT) {
    return fail(Errc::invalid_input, fmt::format("there is no store in {}", dir.root),
                "run this on the controller's machine, and name its folder with --dir");
  }
  Error error = fail_errno("cannot open " + dir.store()).error();
  error.remedy = "run this as root, or as the controller's user";
  return fail(error);
}

bool is_same_folder(const std::string& a, const std::string& b) {
  struct stat first{};
  struct stat second{};
  return ::stat(a.c_str(), &first) == 0 && ::stat(b.c_str(), &second) == 0 && first.st_dev == second.st_dev &&
         first.st_ino == second.st_ino;
}

Result<> check_backup_target(const BackupOptions& options, const std::string& path) {
  if (is_same_folder(os::parent_of(path), options.dir.controller())) {
    return fail(Errc::invalid_input, fmt::format("{} is among the controller's own files", path),
                "put it elsewhere, best on another disk");
  }
  struct stat target{};
  if (::lstat(path.c_str(), &target) != 0) return {};
  if (!S_ISREG(target.st_mode)) return fail(Errc::invalid_input, path + " is not a plain file", "name a new file");
  if (options.replace) return {};
  return fail(Errc::invalid_input, path + " already exists", "choose another name, or replace it with --force");
}

// The copy holds the cluster's key, so the audit trail should know of it.
Result<> record_backup(const store::Location& location, const std::string& path) {
  if (!location.is_server() && !store::has_newest_format(location.path))
    return fail(Errc::unsupported, "the store is of another build");
  auto live = store::Store::open(location);
  TRY(live);
  const Event event{.at = os::now(),
                    .actor = os::user_name(os::current_uid()),
                    .host = os::host_name(),
                    .kind = "store.backup",
                    .subject = path};
  return live->commit({.events = {event}});
}

}  // namespace

Result<std::string> back_up(const BackupOptions& options, const std::string& file) {
  const os::ClusterDir& dir = options.dir;
  const std::string path = os::absolute_path(file, os::current_directory().value_or("."));
  const auto live = locate_store(dir);
  TRY(live);
  TRY(check_backup_source(dir, *live));
  TRY(check_backup_target(options, path));

  const auto as_found = live->is_server() ? nullptr : store::hold_as_found(live->path);
  auto draft = DraftFile::beside(path);
  TRY(draft);
  const store::BackupLabel label{os::now(), os::host_name(), dir.root, os::list_directory(dir.agents())};
  if (const Result<> copied = store::copy_to_file(*live, draft->path()); !copied) {
    return fail(copied.error().code, fmt::format("cannot copy to {}: {}", path, copied.error().problem));
  }
  TRY(store::check_file(draft->path()));
  TRY(store::put_label(draft->path(), label));
  TRY(draft->publish(options.replace));

  std::string account = fmt::format("Backed up to {}. It holds the cluster's private key, so keep it safe.\n", path);
  if (const Result<> recorded = record_backup(*live, path); !recorded) {
    account += fmt::format("The audit trail has no entry for this: {}.\n", recorded.error().problem);
  }
  return account;
}

}  // namespace slipway::controller
