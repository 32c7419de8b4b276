#include "store/sqlite/commit_count.hpp"

#include <fcntl.h>
#include <fmt/core.h>

#include "base/text.hpp"
#include "os/files.hpp"
#include "os/sealed_file.hpp"
#include "store/damage.hpp"
#include "store/sqlite/sqlite_database.hpp"

namespace slipway::store {
namespace {

Result<std::int64_t> commits_in(SqliteDatabase& database) {
  const auto tables = database.number("SELECT count(*) FROM sqlite_schema WHERE name = 'commits'");
  return tables.value_or(0) == 0 ? tables : database.number("SELECT made FROM commits");
}

}  // namespace

Result<> CommitCount::check(SqliteDatabase& database) {
  const std::string& path = database.location().path;
  // In this order, since a controller may be committing.
  const auto counted = parse_number<std::int64_t>(os::read_sealed(file_beside(path)).value_or(""));
  if (!counted) return {};
  const auto found = commits_in(database);
  TRY(found);
  if (*found >= *counted) return {};

  Error error =
      damaged(fmt::format("{} lacks the last {} of its {} commits: its write-ahead log is damaged or missing, "
                          "or it is an older copy",
                          path, *counted - *found, *counted))
          .error();
  error.remedy += fmt::format(". Without a newer one, 'slipway restore {}' goes on from what is left", path);
  return fail(error);
}

Result<CommitCount> CommitCount::resume(SqliteDatabase& database) {
  TRY(database.run_script("CREATE TABLE IF NOT EXISTS commits AS SELECT 0 AS made"));
  const auto made = commits_in(database);
  TRY(made);
  const std::string path = file_beside(database.location().path);
  auto file = os::open_file(path, O_WRONLY | O_CREAT, 0600);
  TRY(file);
  CommitCount count(*std::move(file), path, *made);
  TRY(count.save());
  return count;
}

Result<> CommitCount::raise(SqliteDatabase& database) const {
  return database.run("UPDATE commits SET made = ?1", {made_ + 1});
}

// A count that lags does no harm.
void CommitCount::confirm() {
  ++made_;
  (void)save();
}

Result<> CommitCount::save() const {
  return os::write_sealed(file_, path_, std::to_string(made_));
}

}  // namespace slipway::store
