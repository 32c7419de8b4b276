#pragma once

#include <absl/container/btree_map.h>

#include <deque>

#include "store/records.hpp"

namespace slipway::controller {

// The answers to recent changes. A command that retries with the same key gets the same answer, and changes nothing.
class Receipts {
 public:
  // Times are uptimes, so that neither an outage nor a jump of the clock ages a receipt.
  Receipts(std::vector<store::Receipt> stored, Duration now);

  const std::string* find(Uid user, Key key) const;
  void add(Uid user, Key key, std::string reply, Duration now, store::Writes& writes);

 private:
  struct Entry {
    Key key;
    Uid user{};
    std::uint32_t added = 0;  // In seconds.
    std::string reply;
  };

  void remember(store::Receipt receipt, Duration now);

  std::deque<Entry> oldest_first_;  // Their sequence numbers have no gaps.
  absl::btree_map<std::pair<Key, Uid>, const Entry*> by_key_;
  std::int64_t last_sequence_ = 0;
};

}  // namespace slipway::controller
