#pragma once

#include <absl/container/btree_set.h>

#include <deque>

#include "controller/engine/archive.hpp"

namespace slipway::controller {

// The answers to recent changes. A command that retries with the same key gets the same answer, and changes nothing.
// Retries are rare, so the answers stay in the store, and memory holds only a fingerprint of each key.
class Receipts {
 public:
  // Times are uptimes, so that neither an outage nor a jump of the clock ages a receipt.
  Receipts(const std::vector<store::Receipt>& stored, Duration now);

  bool has(Uid user, Key key) const;

  // For a key that it has. While the answer is on its way into the store, this fails so that the command asks again.
  Result<std::string> reply_to(Uid user, Key key, const store::Writes& pending, Archive& archive) const;

  void add(Uid user, Key key, std::string reply, Duration now, store::Writes& writes);

 private:
  // The receipts that were added in one second.
  struct Cohort {
    Seconds added;
    std::size_t count = 0;
  };

  void remember(const store::Receipt& receipt, Duration now);
  void forget_oldest(store::Writes& writes);

  absl::btree_set<std::uint64_t> fingerprints_;
  std::deque<std::uint64_t> oldest_first_;  // Their sequence numbers have no gaps.
  std::deque<Cohort> cohorts_;
  std::int64_t last_sequence_ = 0;
};

}  // namespace slipway::controller
