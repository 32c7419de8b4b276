#include "store/sqlite/sqlite_database.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sqlite3.h>

#include <algorithm>
#include <cerrno>

#include "base/text.hpp"
#include "os/disks.hpp"
#include "os/files.hpp"
#include "store/damage.hpp"

namespace slipway::store {
namespace {

constexpr int kBusyMilliseconds = 10'000;
constexpr std::uint64_t kRoomForLog = 8 << 20;

// Others cannot take it, so the first commits on a full disk, such as that of cancelling its cause, still succeed.
void set_room_aside(const std::string& log) {
  const auto file = os::open_file(log, O_WRONLY);
  const auto disk = os::disk_space("store", log);
  if (!file || !disk) return;
  ::fallocate(file->get(), FALLOC_FL_KEEP_SIZE, 0, static_cast<off_t>(std::min(kRoomForLog, disk->free_bytes / 4)));
}

void bind(sqlite3_stmt* statement, int position, const Value& value) {
  if (const auto* const number = std::get_if<std::int64_t>(&value)) {
    sqlite3_bind_int64(statement, position, *number);
  } else if (const auto* const bytes = std::get_if<std::string_view>(&value)) {
    sqlite3_bind_blob64(statement, position, bytes->empty() ? "" : bytes->data(), bytes->size(), SQLITE_STATIC);
  }
}

class SqliteRow final : public Row {
 public:
  explicit SqliteRow(sqlite3_stmt* statement) : statement_(statement) {}

  std::int64_t number(int column) const override { return sqlite3_column_int64(statement_, column); }

  std::string_view bytes(int column) const override {
    const auto* const data = static_cast<const char*>(sqlite3_column_blob(statement_, column));
    return {data, static_cast<std::size_t>(sqlite3_column_bytes(statement_, column))};
  }

  Value value(int column) const override {
    const int type = sqlite3_column_type(statement_, column);
    if (type == SQLITE_NULL) return {};
    return type == SQLITE_INTEGER ? Value(number(column)) : Value(bytes(column));
  }

 private:
  sqlite3_stmt* statement_;
};

}  // namespace

void SqliteDatabase::Closer::operator()(sqlite3* connection) const {
  sqlite3_close_v2(connection);
}

void SqliteDatabase::Closer::operator()(sqlite3_stmt* statement) const {
  sqlite3_finalize(statement);
}

Result<std::unique_ptr<SqliteDatabase>> SqliteDatabase::open(const std::string& path) {
  sqlite3* connection = nullptr;
  const int status = sqlite3_open_v2(path.c_str(), &connection,
                                     SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX, nullptr);
  auto database = std::make_unique<SqliteDatabase>(path, connection);
  if (status != SQLITE_OK) return database->last_error();
  sqlite3_busy_timeout(connection, kBusyMilliseconds);
  return database;
}

Failure SqliteDatabase::last_error() const {
  const int code = sqlite3_errcode(connection_.get());
  const std::string& path = location().path;
  const char* const text = sqlite3_errmsg(connection_.get());
  if (code == SQLITE_CORRUPT || code == SQLITE_NOTADB) return damaged(fmt::format("{} is damaged: {}", path, text));

  const int cause = code == SQLITE_IOERR ? sqlite3_system_errno(connection_.get()) : 0;
  if (code == SQLITE_FULL || cause == ENOSPC || cause == EDQUOT) return no_room_for(path);
  return fail(Errc::system, fmt::format("{}: {}", path, text));
}

Result<sqlite3_stmt*> SqliteDatabase::prepare(std::string_view sql) {
  if (const auto known = statements_.find(sql); known != statements_.end()) return known->second.get();
  sqlite3_stmt* statement = nullptr;
  if (sqlite3_prepare_v2(connection_.get(), sql.data(), static_cast<int>(sql.size()), &statement, nullptr) !=
      SQLITE_OK) {
    return last_error();
  }
  statements_.emplace(sql, statement);
  return statement;
}

Result<> SqliteDatabase::run_with(std::string_view sql, std::span<const Value> values, const RowHandler& on_row) {
  const auto statement = prepare(sql);
  TRY(statement);
  return execute(*statement, values, on_row);
}

Result<> SqliteDatabase::put_row(const Table& table, std::span<const Value> row) {
  sqlite3_stmt*& insertion = insertions_[&table];
  if (insertion == nullptr) {
    const std::string places = join(std::vector<std::string>(row.size(), "?"), ", ");
    const auto statement = prepare(
        fmt::format("INSERT INTO {} ({}) VALUES ({}){}", table.name, table.columns, places, on_conflict(table)));
    TRY(statement);
    insertion = *statement;
  }
  return execute(insertion, row, {});
}

Result<> SqliteDatabase::execute(sqlite3_stmt* statement, std::span<const Value> values, const RowHandler& on_row) {
  for (int position = 1; const Value& value : values) {
    bind(statement, position++, value);
  }

  Result<> result;
  for (int status = 0; result && (status = sqlite3_step(statement)) != SQLITE_DONE;) {
    if (status != SQLITE_ROW) {
      result = last_error();
    } else if (on_row) {
      result = on_row(SqliteRow(statement));
      if (!result) result.error().problem.insert(0, location().path + ": ");
    }
  }
  sqlite3_reset(statement);
  sqlite3_clear_bindings(statement);
  return result;
}

Result<> SqliteDatabase::run_script(const char* sql) {
  if (sqlite3_exec(connection_.get(), sql, nullptr, nullptr, nullptr) != SQLITE_OK) return last_error();
  return {};
}

Result<> SqliteDatabase::transaction(Access access, const Work& work) {
  TRY(run(access == Access::read ? "BEGIN" : "BEGIN IMMEDIATE"));
  const bool counts = commits_ && access == Access::write;
  Result<> result = work();
  if (result && counts) result = count_commit();
  if (result) result = run("COMMIT");
  if (!result) {
    (void)run("ROLLBACK");
    // A log that has been copied is written over, and need not grow.
    if (is_want_of_room(result.error())) checkpoint();
    return result;
  }
  if (counts) commits_->confirm();
  if (access == Access::write) checkpointer_.after_commit(*this);
  return {};
}

Result<> SqliteDatabase::safeguard() {
  auto commits = CommitCount::resume(*this);
  TRY(commits);
  commits_ = *std::move(commits);
  set_room_aside(location().path + "-wal");
  return {};
}

// What went into a file that has lost its name would be gone at the next start.
Result<> SqliteDatabase::count_commit() {
  int has_moved = 0;
  sqlite3_file_control(connection_.get(), "main", SQLITE_FCNTL_HAS_MOVED, &has_moved);
  if (has_moved != 0) return damaged(location().path + " has been removed or replaced while in use");
  return commits_->raise(*this);
}

void SqliteDatabase::keep_log() {
  sqlite3_db_config(connection_.get(), SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, nullptr);
  // Reading takes the lock that tells the others.
  (void)run("PRAGMA user_version");
}

Health SqliteDatabase::examine() {
  Health health;
  const Result<> checked = run("PRAGMA quick_check(10)", {}, [&](const Row& row) {
    if (row.bytes(0) != "ok") health.damage.emplace_back(row.bytes(0));
    return Result<>();
  });
  if (!checked) health.damage.push_back(checked.error().problem);
  health.bytes = number("SELECT page_count * page_size FROM pragma_page_count, pragma_page_size").value_or(0);
  return health;
}

// The hook ends SQLite's own copying of the write-ahead log into the file.
void SqliteDatabase::take_over_checkpoints() {
  const auto note_pages = [](void* log_pages, sqlite3* /*connection*/, const char* /*schema*/, int pages) {
    *static_cast<std::int64_t*>(log_pages) = pages;
    return SQLITE_OK;
  };
  sqlite3_wal_hook(connection_.get(), note_pages, &log_pages_);
}

std::int64_t SqliteDatabase::checkpoint() {
  std::int64_t copied = 0;
  (void)run("PRAGMA wal_checkpoint(PASSIVE)", {}, [&](const Row& row) {
    copied = row.number(2);
    return Result<>();
  });
  return copied;
}

}  // namespace slipway::store
