// SQL, whatever the back end. Statements are in what SQLite, PostgreSQL and MariaDB have in common, with ?1, ?2 and so
// on for the values.
#pragma once

#include <cstdint>
#include <functional>
#include <initializer_list>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "store/location.hpp"
#include "store/tables.hpp"

namespace slipway::store {

// Text is kept as bytes, since names and records need not be UTF-8.
using Value = std::variant<std::monostate, std::int64_t, std::string_view>;

// A null reads as zero, or as no bytes.
class Row {
 public:
  virtual std::int64_t number(int column) const = 0;
  virtual std::string_view bytes(int column) const = 0;
  virtual Value value(int column) const = 0;

 protected:
  ~Row() = default;
};

// It may not use the database that calls it.
using RowHandler = std::function<Result<>(const Row& row)>;

enum class Access : std::uint8_t {
  read,   // Of one consistent view.
  write,  // A server gives it up if the writer stalls, so that it cannot keep a successor out.
  load,   // As write, with time to read from elsewhere.
};

struct Health {
  std::uint64_t bytes = 0;
  std::vector<std::string> damage;
};

// One connection, for one thread at a time. Errc::unreachable means that the server is away.
class Database {
 public:
  using Work = std::function<Result<>()>;

  // It looks at no table.
  static Result<std::unique_ptr<Database>> open(const Location& location);

  virtual ~Database() = default;

  const Location& location() const { return location_; }

  // Creates the tables or migrates them. A store of a newer format, or of another program, is refused untouched.
  // `complete` does what SQL cannot for one that had that format, once it has the present tables.
  using Completion = std::function<Result<>(std::int64_t format)>;
  virtual Result<> prepare_tables(const Completion& complete) = 0;

  // `sql` should come from a small set. Within a transaction, a failure of these two may show only at its end.
  Result<> run(std::string_view sql, std::initializer_list<Value> values = {}, const RowHandler& on_row = {}) {
    return run_with(sql, values, on_row);
  }
  Result<> put(const Table& table, std::initializer_list<Value> row) { return put_row(table, row); }
  virtual Result<> put_row(const Table& table, std::span<const Value> row) = 0;

  // Zero if there is no row.
  Result<std::int64_t> number(std::string_view sql, std::initializer_list<Value> values = {});

  // Commits if `work` succeeds.
  virtual Result<> transaction(Access access, const Work& work) = 0;

  // What follows a table's name so that a query goes by that index.
  virtual std::string by_index(std::string_view index) const = 0;

  // For the one connection through which a controller commits. A file needs guards that a server has of its own.
  virtual Result<> safeguard() { return {}; }

  virtual Health examine() = 0;

  // The settings under which an acknowledged commit could be lost.
  virtual std::vector<std::string> risks() = 0;

 protected:
  explicit Database(Location location) : location_(std::move(location)) {}

 private:
  virtual Result<> run_with(std::string_view sql, std::span<const Value> values, const RowHandler& on_row) = 0;

  Location location_;
};

// The same on every back end.
constexpr std::int64_t kNewestFormat = 6;
Result<> check_format(const Location& location, std::int64_t format);

// What follows the rows of an INSERT, as SQLite and PostgreSQL spell it.
std::string on_conflict(const Table& table);

}  // namespace slipway::store
