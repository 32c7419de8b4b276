// SQLite takes a log that is damaged or missing for one that a crash cut short, and silently goes back to an earlier
// state. So a controller counts its commits, in the store and then in a file beside it. That file is never synced:
// after a power cut it may lag, but it cannot lead.
#pragma once

#include <cstdint>
#include <string>

#include "base/error.hpp"
#include "os/fd.hpp"

namespace slipway::store {

class SqliteDatabase;

class CommitCount {
 public:
  static std::string file_beside(const std::string& store) { return store + "-commits"; }

  // Fails if the store lacks commits that the file has counted.
  static Result<> check(SqliteDatabase& database);

  static Result<CommitCount> resume(SqliteDatabase& database);

  // Within a transaction, and after it has been committed.
  Result<> raise(SqliteDatabase& database) const;
  void confirm();

 private:
  CommitCount(os::Fd file, std::string path, std::int64_t made)
      : file_(std::move(file)), path_(std::move(path)), made_(made) {}

  Result<> save() const;

  os::Fd file_;
  std::string path_;
  std::int64_t made_;
};

}  // namespace slipway::store
