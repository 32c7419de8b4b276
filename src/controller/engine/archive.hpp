#pragma once

#include <memory>
#include <vector>

#include "store/store.hpp"

namespace slipway::controller {

// What the engine reads of the committed records. Each call is as the Store's of the same name.
class Archive {
 public:
  using Scope = store::Store::Scope;

  virtual ~Archive() = default;

  virtual Result<std::vector<wire::SharedPack>> load_live_jobs(Instant ended_after) = 0;
  virtual Result<std::vector<Job>> load_latest_finished(std::uint32_t count) = 0;
  virtual Result<std::vector<Job>> find_jobs(JobId id, Scope scope) = 0;
  virtual Result<std::vector<JobId>> oldest_jobs(Instant ended_before, std::uint32_t limit) = 0;
  virtual Result<StoredConfig> config(std::uint64_t version) = 0;
  virtual Result<std::optional<store::Receipt>> receipt(std::int64_t sequence) = 0;
};

std::unique_ptr<Archive> archive_in(store::Store store);

}  // namespace slipway::controller
