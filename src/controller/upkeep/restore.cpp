#include "controller/upkeep/restore.hpp"

#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include "controller/home.hpp"
#include "controller/upkeep/draft_file.hpp"
#include "controller/upkeep/restoration.hpp"
#include "controller/upkeep/takeover.hpp"
#include "os/files.hpp"
#include "store/copying.hpp"

namespace slipway::controller {
namespace {

// Returns when the file was last written.
Result<Instant> check_backup_file(const std::string& path) {
  struct stat file{};
  if (::stat(path.c_str(), &file) != 0 || ::access(path.c_str(), R_OK) != 0) return fail_errno("cannot read " + path);
  if (!S_ISREG(file.st_mode)) return fail(Errc::invalid_input, path + " is not a plain file");
  if (const Result<> sound = store::check_file(path); !sound) {
    const Error& error = sound.error();
    return fail(error.code, error.problem,
                error.code == Errc::unsupported ? error.remedy : "nothing has been changed; use another backup");
  }
  return Instant(Seconds{file.st_mtime});
}

// Where a backup goes, and what it replaces.
struct Destination {
  store::Location store;
  std::optional<store::Lease> lease;  // Of a server.
  std::string old_file;               // What the store holds now. For a server, a copy, if that could be made.
};

Result<Destination> claim_destination(const RestoreOptions& options) {
  auto location = locate_store(options.dir, options.store);
  TRY(location);
  if (!location->is_server()) return Destination{*std::move(location), std::nullopt, options.dir.store()};
  auto lease = claim_server(*location);
  TRY(lease);
  Destination destination{*location, *std::move(lease), name_for_old_store(options.dir, "replaced")};
  const auto is_in_use = holds_cluster(*location);
  TRY(is_in_use);
  if (!*is_in_use) return destination;

  auto copy = DraftFile::beside(destination.old_file);
  TRY(copy);
  TRY(store::copy_to_file(*location, copy->path()));
  TRY(copy->publish(/*replace=*/false));
  return destination;
}

// Returns where the old store is kept.
Result<std::string> put_in_place(const os::ClusterDir& dir, DraftFile& draft, Destination& destination) {
  if (destination.lease) {
    TRY(destination.lease->mark_moved(""));
    TRY(store::copy_store(store::Location::file(draft.path()), destination.store));
    return destination.old_file;
  }
  auto kept = set_store_aside(dir, "replaced");
  TRY(kept);
  TRY(draft.publish(/*replace=*/false));
  return kept;
}

}  // namespace

Result<std::string> restore(const RestoreOptions& options, const std::string& file) {
  const os::ClusterDir& dir = options.dir;
  const std::string path = os::absolute_path(file, os::current_directory().value_or("."));
  auto old_store_as_found = store::hold_as_found(dir.store());
  const auto written = check_backup_file(path);
  TRY(written);
  const auto lock = claim_folder(dir);
  TRY(lock);
  auto destination = claim_destination(options);
  TRY(destination);

  auto draft = DraftFile::beside(dir.store());
  TRY(draft);
  TRY(store::copy_to_file(store::Location::file(path), draft->path()));
  const auto labelled = store::take_label(draft->path());
  TRY(labelled);
  const store::BackupLabel label = labelled->value_or(store::BackupLabel{.taken = *written});
  const auto restoration =
      prepare_restoration(options, {path, draft->path(), destination->old_file, destination->lease.has_value()}, label);
  TRY(restoration);
  // Closing the last connection empties the log into the file, unless the disk is full.
  if (os::exists(draft->path() + "-wal")) return fail(Errc::system, "cannot write " + draft->path());

  TRY(restoration->marks.save(dir));
  for (const std::string& node : restoration->agents) {
    TRY(os::make_directories(dir.agent(node), 0755));
  }
  old_store_as_found.reset();
  const auto kept = put_in_place(dir, *draft, *destination);
  TRY(kept);
  if (options.store) TRY(remember_store(dir, *options.store));

  std::string account = fmt::format("Restored the backup of {} into {}.\n", format_instant(label.taken),
                                    destination->lease ? destination->store.shown() : dir.root);
  if (os::exists(*kept)) account += fmt::format("The store that it replaces is kept as {}.\n", *kept);
  for (const std::string& note : restoration->notes) {
    account += note + '\n';
  }
  return account + fmt::format("Start the controller again{}.\n",
                               os::exists(dir.local_token()) ? "" : ", with --listen if other machines have joined");
}

}  // namespace slipway::controller
