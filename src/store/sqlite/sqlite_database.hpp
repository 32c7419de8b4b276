// A thin layer over SQLite's C API.
#pragma once

#include <map>
#include <optional>

#include "store/database.hpp"
#include "store/sqlite/checkpointer.hpp"
#include "store/sqlite/commit_count.hpp"

struct sqlite3;
struct sqlite3_stmt;

namespace slipway::store {

class SqliteDatabase final : public Database {
 public:
  static Result<std::unique_ptr<SqliteDatabase>> open(const std::string& path);

  SqliteDatabase(const std::string& path, sqlite3* connection)
      : Database(Location::file(path)), connection_(connection) {}

  Result<> prepare_tables(const Completion& complete) override;
  Result<> put_row(const Table& table, std::span<const Value> row) override;
  Result<> transaction(Access access, const Work& work) override;
  std::string by_index(std::string_view index) const override { return "INDEXED BY " + std::string(index); }
  Result<> safeguard() override;
  Health examine() override;
  std::vector<std::string> risks() override { return {}; }

  Result<> run_script(const char* sql);

  // Zero for an empty file. One of a newer format, or of another program, is refused.
  Result<std::int64_t> format();

  // While this connection is open, and when it closes, no other's closing copies the log into the file or removes it.
  void keep_log();

  // As of this connection's last commit.
  std::int64_t log_pages() const { return log_pages_; }

  // Copies what it can without waiting for anybody, and returns how many of the log's pages have been.
  std::int64_t checkpoint();

 private:
  struct Closer {
    void operator()(sqlite3* connection) const;
    void operator()(sqlite3_stmt* statement) const;
  };

  Result<> run_with(std::string_view sql, std::span<const Value> values, const RowHandler& on_row) override;
  Result<> execute(sqlite3_stmt* statement, std::span<const Value> values, const RowHandler& on_row);
  Result<sqlite3_stmt*> prepare(std::string_view sql);
  void take_over_checkpoints();
  Result<> count_commit();
  Failure last_error() const;

  std::unique_ptr<sqlite3, Closer> connection_;
  std::map<std::string, std::unique_ptr<sqlite3_stmt, Closer>, std::less<>> statements_;
  std::map<const Table*, sqlite3_stmt*> insertions_;
  std::int64_t log_pages_ = 0;
  std::optional<CommitCount> commits_;
  Checkpointer checkpointer_;
};

}  // namespace slipway::store
