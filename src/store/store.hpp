#pragma once

#include "store/records.hpp"
#include "store/sqlite.hpp"

namespace slipway::store {

// One connection to the cluster's records. Each thread that needs them opens its own.
class Store {
 public:
  static Result<Store> open(const std::string& path);

  // Durable when it returns. After a failure the outcome is unknown.
  Result<> commit(const Writes& writes);

  Result<Foundation> load_foundation();

  // Those that have not finished or did so after `ended_after`, with the lead of each one's array.
  Result<std::vector<Job>> load_live_jobs(Instant ended_after);

  // In the order of their ends.
  Result<std::vector<Job>> load_latest_finished(std::uint32_t count);

  Result<std::optional<std::string>> payload(Key key);

  // Just that record, or with it those of the array that has its id.
  enum class Scope : std::uint8_t { record, family };
  Result<std::vector<Job>> find_jobs(JobId id, Scope scope);

  // Ascending by id and attempt.
  Result<std::vector<Job>> history(const ListHistory& query);

  // All of an attempt's steps in order, or just the one that `run` names.
  Result<std::vector<Step>> find_steps(RunId run);

 private:
  explicit Store(Database database) : database_(std::move(database)) {}

  Database database_;
};

}  // namespace slipway::store
