#include "store/server/server_database.hpp"

#include <fmt/format.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>

#include <algorithm>
#include <cctype>
#include <utility>

#include "base/overloaded.hpp"

namespace slipway::store {
namespace {

// The server works on one part of a commit while the next is written. A larger part would also outgrow the memory that
// the server keeps between statements, and cost it a page fault for every few values.
constexpr std::size_t kScriptBytesAtOnce = 64 << 10;

constexpr int kWriterStallSeconds = 2;
constexpr int kLoaderStallSeconds = 600;

// A call to a server that has been cut off fails in some 5 seconds.
void notice_silence(int socket) {
  const auto set = [&](int level, int option, int value) { ::setsockopt(socket, level, option, &value, sizeof value); };
  set(SOL_SOCKET, SO_KEEPALIVE, 1);
  set(IPPROTO_TCP, TCP_KEEPIDLE, 2);
  set(IPPROTO_TCP, TCP_KEEPINTVL, 1);
  set(IPPROTO_TCP, TCP_USER_TIMEOUT, 5000);
}

bool is_table(std::string_view word) {
  return std::ranges::any_of(tables::kAll, [&](const Table* table) { return table->name == word; });
}

bool is_in_word(char c) {
  return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_';
}

void write_hex(std::string& text, std::string_view bytes) {
  constexpr std::string_view kDigits = "0123456789abcdef";
  std::size_t next = text.size();
  text.resize(next + (2 * bytes.size()));
  for (const char c : bytes) {
    const auto byte = static_cast<unsigned char>(c);
    text[next++] = kDigits[byte >> 4];
    text[next++] = kDigits[byte & 15];
  }
}

}  // namespace

ServerDatabase::ServerDatabase(const Location& location)
    : Database(location), driver_(location.back_end == BackEnd::postgres ? &kPostgresDriver : &kMariadbDriver) {}

Result<std::unique_ptr<ServerDatabase>> ServerDatabase::open(const Location& location) {
  auto database = std::make_unique<ServerDatabase>(location);
  if (Result<> connected = database->connect(); !connected) {
    connected.error().problem.insert(0, location.shown() + ": ");
    return fail(connected.error());
  }
  return database;
}

Result<> ServerDatabase::connect() {
  const auto password = location().current_password();
  TRY(password);
  auto connection = driver_->connect(location(), *password);
  TRY(connection);
  notice_silence((*connection)->socket());
  TRY((*connection)->execute(std::string(driver_->settings), {}));
  connection_ = *std::move(connection);
  return {};
}

void ServerDatabase::write_literal(std::string& text, const Value& value) const {
  std::visit(Overloaded{[&](std::monostate /*null*/) { text += "NULL"; },
                        [&](std::int64_t number) { text += fmt::format_int(number).c_str(); },
                        [&](std::string_view bytes) {
                          text += driver_->bytes_prefix;
                          write_hex(text, bytes);
                          text += driver_->bytes_suffix;
                        }},
             value);
}

// With the values in their places, and the tables under their names on the server.
void ServerDatabase::write_statement(std::string_view sql, std::span<const Value> values) {
  write_insertions();
  while (!sql.empty()) {
    const std::string_view word(sql.begin(), std::ranges::find_if_not(sql, is_in_word));
    if (sql.front() == '?') {
      const std::size_t position = sql[1] - '1';
      INVARIANT(position < values.size());
      write_literal(script_, values[position]);
      sql.remove_prefix(2);
      continue;
    }
    if (is_table(word)) script_ += kTablePrefix;
    const std::size_t length = std::max<std::size_t>(word.size(), 1);
    script_ += sql.substr(0, length);
    sql.remove_prefix(length);
  }
  script_ += ';';
}

void ServerDatabase::write_insertions() {
  for (const auto& [table, insertion] : insertions_) {
    script_ += fmt::format("INSERT INTO {}{} ({}) VALUES ", kTablePrefix, table->name, table->columns);
    for (const char* separator = ""; const std::string& row : insertion.rows) {
      script_ += std::exchange(separator, ",");
      script_ += row;
    }
    script_ += driver_->on_duplicate(*table) + ';';
  }
  insertions_.clear();
  inserted_bytes_ = 0;
}

Result<> ServerDatabase::run_with(std::string_view sql, std::span<const Value> values, const RowHandler& on_row) {
  write_statement(sql, values);
  return on_row ? send(on_row) : send_if_due();
}

Result<> ServerDatabase::put_row(const Table& table, std::span<const Value> row) {
  std::string text;
  std::string key;
  for (std::size_t column = 0; column < row.size(); ++column) {
    if (column == table.key_columns) key = text;
    text += column == 0 ? '(' : ',';
    write_literal(text, row[column]);
  }
  text += ')';
  inserted_bytes_ += text.size();

  auto& [rows, by_key] = insertions_[&table];
  const std::size_t place = key.empty() ? rows.size() : by_key.try_emplace(std::move(key), rows.size()).first->second;
  if (place == rows.size()) {
    rows.push_back(std::move(text));
  } else if (table.duplicate == Duplicate::replaces) {
    rows[place] = std::move(text);
  }
  return send_if_due();
}

std::string ServerDatabase::take_script() {
  write_insertions();
  std::string script = std::exchange(script_, {});
  script.pop_back();
  return script;
}

Result<> ServerDatabase::send_if_due() {
  if (!in_transaction_) return send({});
  if (script_.size() + inserted_bytes_ < kScriptBytesAtOnce) return {};
  if (!server_has_begun_ || !connection_) return send({});
  TRY(await_part());
  TRY(noted(connection_->send(take_script())));
  is_part_under_way_ = true;
  return {};
}

Result<> ServerDatabase::await_part() {
  return std::exchange(is_part_under_way_, false) ? noted(connection_->receive({})) : Result<>();
}

Result<> ServerDatabase::send(const RowHandler& on_row) {
  TRY(await_part());
  const std::string script = take_script();
  bool may_repeat = !server_has_begun_;
  server_has_begun_ = in_transaction_;
  const auto execute = [&] {
    return connection_->execute(script, [&](const Row& row) {
      may_repeat = false;
      return on_row ? on_row(row) : Result<>();
    });
  };

  Result<> outcome = connection_ ? execute() : fail(Errc::unreachable, "the connection was lost");
  if (!outcome && outcome.error().code == Errc::unreachable && may_repeat) {
    connection_.reset();
    outcome = connect();
    if (outcome) outcome = execute();
  }
  return noted(std::move(outcome));
}

Result<> ServerDatabase::noted(Result<> outcome) {
  if (outcome) return {};
  if (outcome.error().code == Errc::unreachable) connection_.reset();
  outcome.error().problem.insert(0, location().shown() + ": ");
  return outcome;
}

Result<> ServerDatabase::transaction(Access access, const Work& work) {
  const bool writes = access != Access::read;
  const int stall = access == Access::write ? kWriterStallSeconds : kLoaderStallSeconds;
  script_ = (writes ? fmt::format(fmt::runtime(driver_->begin_write), stall) : std::string(driver_->begin_read)) + ';';
  in_transaction_ = true;
  Result<> outcome = work();
  const std::string_view afterwards = writes ? driver_->after_write : "";
  if (outcome) {
    write_insertions();
    script_ += fmt::format("COMMIT{};", afterwards);
    server_has_begun_ = true;  // A commit whose outcome is unknown must not be repeated.
    outcome = send({});
  }
  if (!outcome) roll_back(afterwards);
  script_.clear();
  insertions_.clear();
  in_transaction_ = server_has_begun_ = false;
  return outcome;
}

void ServerDatabase::roll_back(std::string_view afterwards) {
  std::ignore = await_part();
  if (connection_ && !connection_->execute(fmt::format("ROLLBACK{}", afterwards), {})) connection_.reset();
}

std::string ServerDatabase::by_index(std::string_view index) const {
  return fmt::format(fmt::runtime(driver_->by_index), index);
}

Health ServerDatabase::examine() {
  const auto bytes = number(driver_->total_bytes);
  return bytes ? Health{static_cast<std::uint64_t>(*bytes)} : Health{.damage = {bytes.error().problem}};
}

std::vector<std::string> ServerDatabase::risks() {
  std::vector<std::string> found;
  const Result<> asked = run(driver_->risks, {}, [&](const Row& row) {
    found.emplace_back(row.bytes(0));
    return Result<>();
  });
  if (!asked) found.push_back("its settings cannot be read: " + asked.error().problem);
  return found;
}

}  // namespace slipway::store
