// Whole stores as files: copying one, checking it, and mending a copy before it is put back.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "store/database.hpp"
#include "store/records.hpp"

namespace slipway::store {

// Where and when a backup was taken.
struct BackupLabel {
  Instant taken;
  std::string host;
  std::string folder;
  std::vector<std::string> agents;  // The nodes whose agents ran from that folder.
};

// Reads every page, and changes nothing. An older format will do.
Result<> check_file(const std::string& path);

// Fails if a controller has made commits that the file lacks.
Result<> check_nothing_lost(const std::string& path);

// For another store that takes the path.
void forget_commits(const std::string& path);

// SQLite copies the log into the file as its last connection closes. While this is held, a store that turns out to be
// unfit stays as it was found. It is null if there is no log.
std::unique_ptr<Database> hold_as_found(const std::string& path);

// As it is at one moment, while others write to it. `to` must be an empty file.
Result<> copy_to_file(const Location& from, const std::string& to);

// Whether it can be opened without a migration, which a running controller of an older build would not survive.
bool has_newest_format(const std::string& path);

Result<> put_label(const std::string& path, const BackupLabel& label);

// Removes it. A store that was copied by other means has none.
Result<std::optional<BackupLabel>> take_label(const std::string& path);

// Takes the audit trail, the configuration's history, the members and the tokens from a later state of the same store.
Result<> carry_over(const std::string& path, const std::string& later);

// The next job's id is above this one.
Result<> skip_job_ids(const std::string& path, JobId last);

// Numbers the newest event as if that many had come before it.
Result<> skip_event_numbers(const std::string& path, std::uint64_t count);

}  // namespace slipway::store
