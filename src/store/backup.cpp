#include "store/backup.hpp"

#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.hpp"
#include "store/columns.hpp"
#include "store/copying.hpp"
#include "store/sqlite/sqlite_database.hpp"

namespace slipway::store {
namespace {

Result<> run_on_file(const std::string& path, std::string_view sql, const Value& value) {
  auto database = SqliteDatabase::open(path);
  TRY(database);
  return (*database)->run(sql, {value});
}

}  // namespace

Result<> check_file(const std::string& path) {
  auto database = SqliteDatabase::open(path);
  TRY(database);
  const auto format = (*database)->format();
  TRY(format);
  if (*format == 0) return fail(Errc::invalid_input, path + " is empty");
  return (*database)->run("PRAGMA integrity_check(1)", {}, [](const Row& row) -> Result<> {
    if (row.bytes(0) == "ok") return {};
    return fail(Errc::invalid_input, fmt::format("it is damaged: {}", split(row.bytes(0), '\n').back()));
  });
}

Result<> check_nothing_lost(const std::string& path) {
  auto database = SqliteDatabase::open(path);
  TRY(database);
  return CommitCount::check(**database);
}

void forget_commits(const std::string& path) {
  ::unlink(CommitCount::file_beside(path).c_str());
}

std::unique_ptr<Database> hold_as_found(const std::string& path) {
  const auto has_content = [](const std::string& name) {
    struct stat file{};
    return ::stat(name.c_str(), &file) == 0 && file.st_size != 0;
  };
  if (!has_content(path) || !has_content(path + "-wal")) return nullptr;
  auto database = SqliteDatabase::open(path);
  if (!database) return nullptr;
  (*database)->keep_log();
  return *std::move(database);
}

Result<> copy_to_file(const Location& from, const std::string& to) {
  if (!from.is_server()) return run_on_file(from.path, "VACUUM INTO CAST(? AS TEXT)", to);
  TRY(copy_store(from, Location::file(to)));
  // So that the one file is all of it, and can be read from a medium that cannot be written.
  auto copy = SqliteDatabase::open(to);
  TRY(copy);
  return (*copy)->run_script("PRAGMA journal_mode = DELETE");
}

bool has_newest_format(const std::string& path) {
  auto database = SqliteDatabase::open(path);
  return database && (*database)->format().value_or(0) == kNewestFormat;
}

Result<> put_label(const std::string& path, const BackupLabel& label) {
  auto database = SqliteDatabase::open(path);
  TRY(database);
  TRY((*database)->run_script("DROP TABLE IF EXISTS backup; CREATE TABLE backup (taken, host, folder, agents)"));
  return (*database)->run("INSERT INTO backup VALUES (?, ?, ?, ?)",
                          {column(label.taken), label.host, label.folder, join(label.agents, ",")});
}

Result<std::optional<BackupLabel>> take_label(const std::string& path) {
  auto database = SqliteDatabase::open(path);
  TRY(database);
  const auto labels = (*database)->number("SELECT count(*) FROM sqlite_schema WHERE name = 'backup'");
  TRY(labels);
  std::optional<BackupLabel> label;
  if (*labels == 0) return label;
  TRY((*database)->run("SELECT taken, host, folder, agents FROM backup", {}, [&](const Row& row) {
    label = {instant_in(row, 0), std::string(row.bytes(1)), std::string(row.bytes(2)), split_list(row.bytes(3))};
    return Result<>();
  }));
  TRY((*database)->run_script("DROP TABLE backup"));
  return label;
}

Result<> carry_over(const std::string& path, const std::string& later) {
  auto database = SqliteDatabase::open(path);
  TRY(database);
  TRY((*database)->run("ATTACH CAST(? AS TEXT) AS later", {later}));
  return (*database)->transaction(Access::load, [&] {
    return (*database)->run_script(R"sql(
      INSERT OR IGNORE INTO main.events SELECT * FROM later.events;
      INSERT OR IGNORE INTO main.configs SELECT * FROM later.configs;
      INSERT OR REPLACE INTO main.members SELECT * FROM later.members;
      DELETE FROM main.tokens;
      INSERT INTO main.tokens SELECT * FROM later.tokens;
      DELETE FROM main.access_tokens;
      INSERT INTO main.access_tokens SELECT * FROM later.access_tokens;
    )sql");
  });
}

Result<> skip_job_ids(const std::string& path, JobId last) {
  return run_on_file(path, "UPDATE last_purged_job SET id = max(id, ?)", column(last));
}

Result<> skip_event_numbers(const std::string& path, std::uint64_t count) {
  return run_on_file(path,
                     "UPDATE events SET sequence = sequence + ? WHERE sequence = (SELECT max(sequence) FROM events)",
                     column(count));
}

}  // namespace slipway::store
