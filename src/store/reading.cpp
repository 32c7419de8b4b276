#include <algorithm>
#include <future>

#include "store/columns.hpp"
#include "store/store.hpp"
#include "wire/codec.hpp"

namespace slipway::store {
namespace {

// Collects the jobs in the first column. Neighbours with the same description, as an array's tasks have, share it.
RowHandler collect(std::vector<Job>& jobs) {
  return [&jobs](const Row& row) -> Result<> {
    auto job = decode_record<Job>(row.bytes(0));
    TRY(job);
    if (job->array && !jobs.empty() && wire::encode(*jobs.back().spec) == wire::encode(*job->spec)) {
      job->spec = jobs.back().spec;
    }
    jobs.push_back(*std::move(job));
    return {};
  };
}

struct LiveJobs {
  std::vector<wire::SharedPack> jobs;
  std::set<std::int64_t> arrays;
  wire::JobPacker packer;

  Result<> add(Database& database, std::string_view condition, std::initializer_list<Value> values) {
    const std::string sql = "SELECT record, array_id FROM jobs WHERE " + std::string(condition);
    return database.run(sql, values, [&](const Row& row) -> Result<> {
      auto job = packer.pack_record(row.bytes(0));
      if (!job) return damaged_record();
      if ((*job)->likeness().array) arrays.insert(row.number(1));
      jobs.push_back(*std::move(job));
      return {};
    });
  }

  void take(LiveJobs other) {
    arrays.merge(other.arrays);
    const auto taken =
        jobs.insert(jobs.end(), std::make_move_iterator(other.jobs.begin()), std::make_move_iterator(other.jobs.end()));
    std::ranges::inplace_merge(jobs, taken, {}, &wire::PackedJob::id);
  }

  // Mostly they are in order already, and a sort would chase each pointer twenty times.
  void sort() {
    if (!std::ranges::is_sorted(jobs, {}, &wire::PackedJob::id)) std::ranges::sort(jobs, {}, &wire::PackedJob::id);
  }
};

Result<LiveJobs> read_unfinished(const Location& location, std::string_view condition, std::int64_t submitted) {
  auto database = Database::open(location);
  TRY(database);
  LiveJobs found;
  TRY(found.add(**database, "ended IS NULL AND " + std::string(condition), {submitted}));
  found.sort();
  return found;
}

Result<> for_each_row(Database& database, std::string_view sql, const std::function<void(const Row&)>& take) {
  return database.run(sql, {}, [&](const Row& row) {
    take(row);
    return Result<>();
  });
}

Receipt receipt_in(const Row& row) {
  return {row.number(0), static_cast<Uid>(row.number(1)), key_in(row, 2), std::string(row.bytes(4))};
}

}  // namespace

Result<Foundation> Store::load_trust() {
  Foundation found;
  TRY(for_each_row(*database_, "SELECT private_key, certificate FROM authority",
                   [&](const Row& row) { found.authority = {std::string(row.bytes(0)), std::string(row.bytes(1))}; }));
  TRY(for_each_row(*database_, "SELECT high, low, role, expires, issued, issuer FROM tokens", [&](const Row& row) {
    found.tokens.push_back({key_in(row, 0), static_cast<HostRole>(row.number(2)), instant_in(row, 3),
                            instant_in(row, 4), std::string(row.bytes(5))});
  }));
  return found;
}

Result<Foundation> Store::load_foundation() {
  auto trust = load_trust();
  TRY(trust);
  Foundation found = *std::move(trust);
  const auto each = std::bind_front(for_each_row, std::ref(*database_));
  TRY(each("SELECT sequence, uid, high, low, reply FROM receipts ORDER BY sequence",
           [&](const Row& row) { found.receipts.push_back(receipt_in(row)); }));
  TRY(each("SELECT high, low FROM payloads", [&](const Row& row) { found.payloads.insert(key_in(row, 0)); }));
  TRY(each("SELECT max(id) FROM jobs UNION ALL SELECT id FROM last_purged_job",
           [&](const Row& row) { found.last_job = std::max(found.last_job, static_cast<JobId>(row.number(0))); }));
  TRY(each("SELECT id FROM last_reservation",
           [&](const Row& row) { found.last_reservation = static_cast<std::uint32_t>(row.number(0)); }));
  TRY(each("SELECT account, user_name, used FROM points ORDER BY 1, 2", [&](const Row& row) {
    found.points.push_back({std::string(row.bytes(0)), std::string(row.bytes(1)), {row.number(2)}});
  }));

  TRY(database_->run("SELECT record FROM nodes", {}, append_to(found.nodes)));
  TRY(database_->run("SELECT record FROM steps WHERE live = 1 ORDER BY job, attempt, step", {},
                     append_to(found.live_steps)));
  TRY(database_->run("SELECT record FROM reservations", {}, append_to(found.reservations)));
  std::ranges::stable_sort(found.reservations, {}, &Reservation::id);
  TRY(database_->run("SELECT record FROM usage", {}, append_to(found.usage)));
  std::vector<Accounts> accounts;
  TRY(database_->run("SELECT record FROM accounts", {}, append_to(accounts)));
  if (!accounts.empty()) found.accounts = std::move(accounts.front());
  TRY(database_->run("SELECT record FROM members", {}, append_to(found.members)));
  TRY(database_->run("SELECT record FROM access_tokens", {}, append_to(found.access_tokens)));

  auto revisions = config_revisions();
  TRY(revisions);
  found.revisions = *std::move(revisions);
  if (found.revisions.empty()) return found;
  auto newest = config(std::nullopt);
  TRY(newest);
  found.config = *std::move(newest);
  return found;
}

Result<std::vector<wire::SharedPack>> Store::load_live_jobs(Instant ended_after) {
  // A long queue takes most of a restart, so two threads read half each. Nobody writes meanwhile.
  const auto count = database_->number("SELECT count(*) FROM jobs WHERE ended IS NULL");
  TRY(count);
  const auto middle = database_->number(
      "SELECT submitted FROM jobs WHERE ended IS NULL ORDER BY ended, submitted LIMIT 1 OFFSET ?1", {*count / 2});
  TRY(middle);
  auto later_half = std::async(std::launch::async, read_unfinished, database_->location(), "submitted >= ?1", *middle);
  auto live = read_unfinished(database_->location(), "submitted < ?1", *middle);
  TRY(live);
  auto later = later_half.get();
  TRY(later);
  live->take(*std::move(later));

  LiveJobs finished{.arrays = live->arrays};
  TRY(finished.add(*database_, "ended > ?1", {column(ended_after)}));
  for (const std::int64_t lead : std::set(finished.arrays)) {
    TRY(finished.add(*database_, "id = ?1 AND ended <= ?2", {lead, column(ended_after)}));
  }
  finished.sort();
  live->take(std::move(finished));
  return std::move(live->jobs);
}

Result<std::vector<Job>> Store::load_latest_finished(std::uint32_t count) {
  std::vector<Job> jobs;
  TRY(database_->run("SELECT record FROM jobs WHERE ended IS NOT NULL ORDER BY ended DESC LIMIT ?1", {column(count)},
                     collect(jobs)));
  std::ranges::reverse(jobs);
  return jobs;
}

Result<std::optional<Receipt>> Store::receipt(std::int64_t sequence) {
  std::optional<Receipt> found;
  TRY(database_->run("SELECT sequence, uid, high, low, reply FROM receipts WHERE sequence = ?1", {sequence},
                     [&](const Row& row) -> Result<> {
                       found = receipt_in(row);
                       return {};
                     }));
  return found;
}

Result<std::optional<std::string>> Store::payload(Key key) {
  std::optional<std::string> content;
  TRY(database_->run("SELECT content FROM payloads WHERE high = ?1 AND low = ?2", {column(key.high), column(key.low)},
                     [&](const Row& row) {
                       content = row.bytes(0);
                       return Result<>();
                     }));
  return content;
}

Result<std::vector<Job>> Store::find_jobs(JobId id, Scope scope) {
  std::vector<Job> jobs;
  const char* const sql = scope == Scope::record ? "SELECT record FROM jobs WHERE id = ?1"
                                                 : "SELECT record FROM jobs WHERE id = ?1 OR array_id = ?1 ORDER BY id";
  TRY(database_->run(sql, {column(id)}, collect(jobs)));
  return jobs;
}

Result<std::vector<Step>> Store::find_steps(RunId run) {
  std::vector<Step> steps;
  TRY(database_->run(
      "SELECT record FROM steps WHERE job = ?1 AND attempt = ?2 AND step BETWEEN ?3 AND ?4 ORDER BY step",
      {column(run.job), column(run.attempt), column(run.step.value_or(StepId{})),
       column(run.step.value_or(kFirstVisit))},
      append_to(steps)));
  return steps;
}

}  // namespace slipway::store
