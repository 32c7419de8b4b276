#include "controller/engine/archive.hpp"

namespace slipway::controller {
namespace {

class StoreArchive final : public Archive {
 public:
  explicit StoreArchive(store::Store store) : store_(std::move(store)) {}

  Result<std::vector<wire::SharedPack>> load_live_jobs(Instant ended_after) override {
    return store_.load_live_jobs(ended_after);
  }

  Result<std::vector<Job>> load_latest_finished(std::uint32_t count) override {
    return store_.load_latest_finished(count);
  }

  Result<std::vector<Job>> find_jobs(JobId id, Scope scope) override { return store_.find_jobs(id, scope); }

  Result<std::vector<JobId>> oldest_jobs(Instant ended_before, std::uint32_t limit) override {
    return store_.oldest_jobs(ended_before, limit);
  }

  Result<StoredConfig> config(std::uint64_t version) override { return store_.config(version); }

  Result<std::optional<store::Receipt>> receipt(std::int64_t sequence) override { return store_.receipt(sequence); }

 private:
  store::Store store_;
};

}  // namespace

std::unique_ptr<Archive> archive_in(store::Store store) {
  return std::make_unique<StoreArchive>(std::move(store));
}

}  // namespace slipway::controller
