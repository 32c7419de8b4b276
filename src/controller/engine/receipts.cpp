#include "controller/engine/receipts.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <ranges>

#include "base/checksum.hpp"

namespace slipway::controller {
namespace {

constexpr std::size_t kMaxReceipts = 1'000'000;

// The first change after a flood does not pay for it all.
constexpr std::size_t kMostDroppedAtOnce = 100;

std::uint64_t fingerprint_of(Uid user, Key key) {
  const std::array<std::uint64_t, 3> words{key.high, key.low, std::to_underlying(user)};
  const auto bytes = std::bit_cast<std::array<char, sizeof words>>(words);
  return checksum({bytes.data(), bytes.size()});
}

}  // namespace

Receipts::Receipts(const std::vector<store::Receipt>& stored, Duration now) {
  for (const store::Receipt& receipt : stored) {
    remember(receipt, now);
  }
}

bool Receipts::has(Uid user, Key key) const {
  return fingerprints_.contains(fingerprint_of(user, key));
}

Result<std::string> Receipts::reply_to(Uid user, Key key, const store::Writes& pending, Archive& archive) const {
  const auto newest_first = std::views::reverse(oldest_first_);
  const std::int64_t sequence =
      last_sequence_ - (std::ranges::find(newest_first, fingerprint_of(user, key)) - newest_first.begin());

  const auto unwritten = std::ranges::find(pending.receipts, sequence, &store::Receipt::sequence);
  const auto receipt = unwritten == pending.receipts.end() ? archive.receipt(sequence).value_or(std::nullopt)
                                                           : std::optional(*unwritten);
  if (!receipt) return fail(Errc::outcome_unknown, "the controller is still recording this request");
  if (receipt->user != user || receipt->key != key) {
    return fail(Errc::invalid_input, "the key of this request is taken", "run the command again");
  }
  return receipt->reply;
}

void Receipts::add(Uid user, Key key, std::string reply, Duration now, store::Writes& writes) {
  for (std::size_t dropped = 0; dropped < kMostDroppedAtOnce && !cohorts_.empty(); ++dropped) {
    const bool is_old = cohorts_.front().added + (2 * kLongestRetry) < now;
    if (!is_old && oldest_first_.size() < kMaxReceipts) break;
    forget_oldest(writes);
  }
  remember(writes.receipts.emplace_back(last_sequence_ + 1, user, key, std::move(reply)), now);
}

void Receipts::remember(const store::Receipt& receipt, Duration now) {
  last_sequence_ = receipt.sequence;
  fingerprints_.insert(oldest_first_.emplace_back(fingerprint_of(receipt.user, receipt.key)));
  const auto second = std::chrono::ceil<Seconds>(now);
  if (cohorts_.empty() || cohorts_.back().added != second) cohorts_.push_back({second});
  ++cohorts_.back().count;
}

void Receipts::forget_oldest(store::Writes& writes) {
  writes.drop_receipts_through = last_sequence_ + 1 - std::ssize(oldest_first_);
  fingerprints_.erase(oldest_first_.front());
  oldest_first_.pop_front();
  if (--cohorts_.front().count == 0) cohorts_.pop_front();
}

}  // namespace slipway::controller
