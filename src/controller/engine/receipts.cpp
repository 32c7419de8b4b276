#include "controller/engine/receipts.hpp"

namespace slipway::controller {
namespace {

constexpr std::size_t kMaxReceipts = 1'000'000;

// The first change after a flood does not pay for it all.
constexpr std::size_t kMostDroppedAtOnce = 100;

}  // namespace

Receipts::Receipts(std::vector<store::Receipt> stored, Duration now) {
  for (store::Receipt& receipt : stored) {
    remember(std::move(receipt), now);
  }
}

const std::string* Receipts::find(Uid user, Key key) const {
  const auto found = by_key_.find({key, user});
  return found == by_key_.end() ? nullptr : &found->second->reply;
}

void Receipts::add(Uid user, Key key, std::string reply, Duration now, store::Writes& writes) {
  const auto is_old = [&](const Entry& entry) { return Seconds{entry.added} + (2 * kLongestRetry) < now; };
  for (std::size_t dropped = 0; dropped < kMostDroppedAtOnce && !oldest_first_.empty(); ++dropped) {
    const Entry& oldest = oldest_first_.front();
    if (!is_old(oldest) && oldest_first_.size() < kMaxReceipts) break;
    writes.drop_receipts_through = last_sequence_ + 1 - std::ssize(oldest_first_);
    by_key_.erase({oldest.key, oldest.user});
    oldest_first_.pop_front();
  }
  remember(writes.receipts.emplace_back(last_sequence_ + 1, user, key, std::move(reply)), now);
}

void Receipts::remember(store::Receipt receipt, Duration now) {
  last_sequence_ = receipt.sequence;
  const auto added = static_cast<std::uint32_t>(std::chrono::ceil<Seconds>(now).count());
  const Entry& entry = oldest_first_.emplace_back(receipt.key, receipt.user, added, std::move(receipt.reply));
  by_key_.insert({{entry.key, entry.user}, &entry});
}

}  // namespace slipway::controller
