#include "store/ledger.hpp"

#include <algorithm>
#include <unordered_map>

#include "store/columns.hpp"
#include "store/store.hpp"

namespace slipway::store {
namespace {

std::string encoded_charge(const Job& job) {
  const JobSpec& spec = *job.spec;
  return wire::encode(Charge{.uid = spec.owner.uid,
                             .gid = spec.owner.gid,
                             .user = spec.owner.name,
                             .account = spec.account.empty() ? std::string(kRootAccount) : spec.account,
                             .partition = job.partition,
                             .wckey = spec.wckey,
                             .reservation = spec.reservation,
                             .tres = tres_list_of(job)});
}

// As far as it has come by `now`.
Span span_of(const Job& job, Instant now) {
  const Instant ended = job.ended.value_or(now);
  const Instant started = job.started.value_or(ended);
  return {.eligible = std::min(job.eligible.value_or(started), started),
          .started = started,
          .ended = ended,
          .suspended = job.time_suspended(ended),
          .copies = job.array ? job.array->tasks.size() : 1};
}

// Numbers the charges in the order in which they are met, and decodes each once.
class ChargeBook {
 public:
  explicit ChargeBook(Database& database) : database_(database) {}

  const Charge& operator[](std::size_t number) const { return charges_[number]; }

  Result<std::size_t> number_of(std::string_view record) {
    const auto [entry, is_new] = by_record_.try_emplace(std::string(record), charges_.size());
    if (!is_new) return entry->second;
    auto charge = decode_record<Charge>(record);
    TRY(charge);
    charges_.push_back(*std::move(charge));
    return entry->second;
  }

  Result<std::size_t> number_of(std::int64_t id) {
    if (const auto known = by_id_.find(id); known != by_id_.end()) return known->second;
    std::string record;
    TRY(database_.run("SELECT record FROM charges WHERE id = ?", {id}, [&](const Row& row) {
      record = row.bytes(0);
      return Result<>();
    }));
    const auto number = number_of(record);
    TRY(number);
    return by_id_[id] = *number;
  }

 private:
  Database& database_;
  std::vector<Charge> charges_;
  std::unordered_map<std::string, std::size_t> by_record_;
  std::unordered_map<std::int64_t, std::size_t> by_id_;
};

Result<> enter_nodes(Database& database, const TimelineNews& news) {
  const Value now = column(news.at);
  if (news.starts_afresh) TRY(database.run("UPDATE node_periods SET until = ? WHERE until IS NULL", {now}));
  for (const auto& [name, condition] : news.nodes) {
    TRY(database.run("UPDATE node_periods SET until = ? WHERE until IS NULL AND node = ?", {now, name}));
    if (!condition) continue;
    TRY(database.run("INSERT INTO node_periods VALUES (?, ?, NULL, ?, ?)",
                     {name, now, column(condition->down), wire::encode(condition->capacity)}));
  }
  return {};
}

// What has passed stands, and the new list replaces what was yet to come.
Result<> enter_reservations(Database& database, const std::vector<Reservation>& reservations, Instant now) {
  TRY(database.run("DELETE FROM reservation_periods WHERE until > ?1 AND since >= ?1", {column(now)}));
  TRY(database.run("UPDATE reservation_periods SET until = ?1 WHERE until > ?1", {column(now)}));
  for (const Reservation& reservation : reservations) {
    TRY(database.run("INSERT OR REPLACE INTO reservation_periods VALUES (?, ?, ?, ?)",
                     {reservation.name, column(reservation.period.from), column(reservation.period.until),
                      wire::encode(reservation)}));
  }
  return {};
}

}  // namespace

Result<> enter_span(Database& database, const Job& job) {
  if (!job.eligible && !job.started) return {};
  const std::string charge = encoded_charge(job);
  const Span span = span_of(job, *job.ended);
  TRY(database.run("INSERT OR IGNORE INTO charges (record) VALUES (?)", {charge}));
  return database.run("INSERT OR IGNORE INTO spans SELECT ?, ?, ?, ?, ?, ?, ?, id FROM charges WHERE record = ?",
                      {column(span.ended), column(job.id), column(job.attempt), column(span.eligible),
                       column(span.started), span.suspended.count(), column(span.copies), charge});
}

Result<> enter_timeline(Database& database, const TimelineNews& news) {
  TRY(enter_nodes(database, news));
  return news.reservations ? enter_reservations(database, *news.reservations, news.at) : Result<>();
}

Result<> Store::for_each_span(Period period, Instant now, const SpanHandler& handle) {
  ChargeBook charges(database_);
  const auto pass_on = [&](const Span& span, const Result<std::size_t>& number) -> Result<> {
    TRY(number);
    handle(span, *number, charges[*number]);
    return {};
  };
  const auto on_finished = [&](const Row& row) {
    const Span span{instant_in(row, 0), instant_in(row, 1), instant_in(row, 2), Duration(row.number(3)),
                    static_cast<std::uint64_t>(row.number(4))};
    return pass_on(span, charges.number_of(row.number(5)));
  };
  const auto on_unfinished = [&](const Row& row) -> Result<> {
    const auto job = decode_record<Job>(row.bytes(0));
    TRY(job);
    return pass_on(span_of(*job, now), charges.number_of(encoded_charge(*job)));
  };

  return database_.transaction("BEGIN", [&]() -> Result<> {
    TRY(database_.run(
        "SELECT eligible, started, ended, suspended, copies, charge FROM spans WHERE ended > ? AND eligible < ?",
        {column(period.from), column(period.until)}, on_finished));
    return database_.run("SELECT record FROM jobs WHERE ended IS NULL AND submitted < ?", {column(period.until)},
                         on_unfinished);
  });
}

Result<std::vector<NodePeriod>> Store::node_periods(Period period) {
  constexpr std::string_view kClipped = R"sql(
    SELECT node, max(since, ?1), min(ifnull(until, ?2), ?2), down, capacity FROM node_periods
    WHERE (until IS NULL OR until > ?1) AND since < ?2 ORDER BY since)sql";
  std::vector<NodePeriod> periods;
  TRY(database_.run(kClipped, {column(period.from), column(period.until)}, [&](const Row& row) -> Result<> {
    auto capacity = decode_record<TresList>(row.bytes(4));
    TRY(capacity);
    periods.push_back({.node = std::string(row.bytes(0)),
                       .period = {instant_in(row, 1), instant_in(row, 2)},
                       .condition = {.down = row.number(3) != 0, .capacity = *std::move(capacity)}});
    return {};
  }));
  return periods;
}

Result<std::vector<Reservation>> Store::reservations_during(Period period) {
  std::vector<Reservation> reservations;
  TRY(database_.run("SELECT record, until FROM reservation_periods WHERE until > ? AND since < ? ORDER BY name, since",
                    {column(period.from), column(period.until)}, [&](const Row& row) -> Result<> {
                      TRY(append_to(reservations)(row));
                      reservations.back().period.until = instant_in(row, 1);
                      return {};
                    }));
  return reservations;
}

}  // namespace slipway::store
