#pragma once

#include <memory>

#include "controller/engine/archive.hpp"
#include "store/records.hpp"
#include "tests/simulation/world/evidence.hpp"
#include "tests/simulation/world/scenario.hpp"
#include "tests/simulation/world/world.hpp"

namespace slipway::simulation {

// The store as maps. A commit is whole and durable, and a record is what its real encoding gives back.
class Store {
 public:
  Store(World& world, Evidence& evidence, const ConfigText& config, const Accounts& accounts);

  std::uint64_t epoch() const { return epoch_; }
  std::uint64_t begin_epoch() { return ++epoch_; }

  // Fails if the epoch is over.
  [[nodiscard]] bool commit(const store::Writes& writes, std::uint64_t epoch);

  store::Foundation foundation() const;
  std::unique_ptr<controller::Archive> archive() const;
  std::string payload(Key key) const;
  const std::vector<StoredConfig>& configs() const { return configs_; }
  const std::vector<Reservation>& reservations() const { return reservations_; }

  std::function<void()> on_commit;

 private:
  template <class Record>
  Record as_stored(const Record& record);

  void write_jobs(const store::Writes& writes);
  void write_cluster(const store::Writes& writes);
  void write_accounting(const store::Writes& writes);
  void write_engines_own(const store::Writes& writes);

  World* world_;
  Evidence* evidence_;
  Records* records_;
  std::uint64_t epoch_ = 0;
  wire::JobViewer viewer_;
  std::vector<StoredConfig> configs_;
  std::vector<Reservation> reservations_;
  std::uint32_t last_reservation_ = 0;
  std::map<Key, std::string> payloads_;
  std::vector<store::Receipt> receipts_;
  std::map<std::string, Member> members_;
};

}  // namespace slipway::simulation
