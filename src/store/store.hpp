#pragma once

#include "store/lease.hpp"
#include "store/ledger.hpp"
#include "store/records.hpp"

namespace slipway::store {

// With the tables of the newest format, which it makes or migrates.
Result<std::unique_ptr<Database>> open_with_tables(const Location& location);

// One connection to the cluster's records. Each thread that needs them opens its own.
class Store {
 public:
  // With an epoch, a commit fails with Errc::stale once that is over.
  static Result<Store> open(const Location& location, std::optional<Epoch> epoch = {});

  // For the one through which a controller commits.
  Result<> safeguard() { return database_->safeguard(); }

  // Durable when it returns. After a failure the outcome is unknown.
  Result<> commit(const Writes& writes);

  Result<Foundation> load_foundation();

  // Only its authority and its join tokens.
  Result<Foundation> load_trust();

  // Those that have not finished or did so after `ended_after`, with the lead of each one's array. Ascending.
  Result<std::vector<wire::SharedPack>> load_live_jobs(Instant ended_after);

  // In the order of their ends.
  Result<std::vector<Job>> load_latest_finished(std::uint32_t count);

  Result<std::optional<std::string>> payload(Key key);
  Result<std::optional<Receipt>> receipt(std::int64_t sequence);

  // Just that record, or with it those of the array that has its id.
  enum class Scope : std::uint8_t { record, family };
  Result<std::vector<Job>> find_jobs(JobId id, Scope scope);

  // One page, with only its jobs, its steps and where the next begins. Ascending by id and attempt.
  Result<JobList> history(const ListHistory& query);

  // Those that may be purged, the oldest first. An array's lead is not, while it has other tasks here.
  Result<std::vector<JobId>> oldest_jobs(Instant ended_before, std::uint32_t limit);

  // Of every job that may have waited or run in the period, even if it has been purged. Charges are numbered from 0 in
  // the order in which they first appear.
  using SpanHandler = std::function<void(const Span& span, std::size_t number, const Charge& charge)>;
  Result<> for_each_span(Period period, Instant now, const SpanHandler& handle);

  // Cut to the period, and in the order of their beginnings.
  Result<std::vector<NodePeriod>> node_periods(Period period);

  // Each occurrence, until it ended or was deleted.
  Result<std::vector<Reservation>> reservations_during(Period period);

  // All of an attempt's steps in order, or just the one that `run` names.
  Result<std::vector<Step>> find_steps(RunId run);

  // Without a version, the newest.
  Result<StoredConfig> config(std::optional<std::uint64_t> version);
  Result<std::vector<ConfigRevision>> config_revisions();

  Result<std::vector<Event>> events(const ListEvents& query);

  // Of a file, it reads every page.
  Result<StoreReport> examine();
  std::vector<std::string> risks() { return database_->risks(); }

 private:
  Store(std::unique_ptr<Database> database, std::optional<Epoch> epoch)
      : database_(std::move(database)), epoch_(epoch) {}

  Result<> add_to_page(JobList& page, JobId id, const ListHistory& query);

  std::unique_ptr<Database> database_;
  std::optional<Epoch> epoch_;
  Ledger ledger_;
  wire::JobViewer viewer_;
};

}  // namespace slipway::store
