#include "base/index_set.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/text.hpp"

namespace slipway {
namespace {

std::optional<IndexSet::Run> parse_run(std::string_view text) {
  const auto parts = split(text, ':');
  const auto ends = split(parts.front(), '-');
  if (parts.size() > 2 || ends.size() > 2 || parts.size() > ends.size()) return std::nullopt;

  const auto first = parse_number<std::uint32_t>(ends.front());
  const auto last = parse_number<std::uint32_t>(ends.back());
  const auto step = parse_number<std::uint32_t>(parts.size() == 2 ? parts.back() : "1");
  if (!first || !last || !step || *step == 0 || *first > *last || *last > IndexSet::kMaxIndex) return std::nullopt;
  return IndexSet::Run{*first, *last - (*last - *first) % *step, std::min(*step, IndexSet::kMaxIndex)};
}

void append_members(const IndexSet::Run& run, std::vector<std::uint32_t>& indices) {
  for (std::uint32_t index = run.first; index <= run.last; index += run.step) {
    indices.push_back(index);
  }
}

// The index is above all that the runs have.
void append_index(std::vector<IndexSet::Run>& runs, std::uint32_t index) {
  IndexSet::Run* const run = runs.empty() ? nullptr : &runs.back();
  if (run && (run->size() == 1 || index - run->last == run->step)) {
    run->step = index - std::exchange(run->last, index);
  } else {
    runs.push_back({index, index, 1});
  }
}

// As if its members were appended one by one. After three of them, the last run has its step.
void append_run(std::vector<IndexSet::Run>& runs, const IndexSet::Run& run) {
  for (std::uint32_t count = 0; count < std::min(run.size(), 3U); ++count) {
    append_index(runs, run.first + (count * run.step));
  }
  runs.back().last = run.last;
}

// Runs that overlap are gone through member by member, so there is a bound on how many they may have.
std::optional<IndexSet> union_of(std::span<const IndexSet::Run> overlapping) {
  std::uint64_t members = 0;
  for (const IndexSet::Run& run : overlapping) {
    members += run.size();
  }
  if (members > std::uint64_t{4} * IndexSet::kMaxIndex) return std::nullopt;

  std::vector<bool> is_member(std::ranges::max(overlapping, {}, &IndexSet::Run::last).last + 1);
  for (const IndexSet::Run& run : overlapping) {
    for (std::uint32_t index = run.first; index <= run.last; index += run.step) {
      is_member[index] = true;
    }
  }
  std::vector<IndexSet::Run> runs;
  for (std::uint32_t index = 0; index < is_member.size(); ++index) {
    if (is_member[index]) append_index(runs, index);
  }
  return IndexSet::from_runs(std::move(runs));
}

}  // namespace

std::optional<IndexSet> IndexSet::parse(std::string_view text) {
  if (text.starts_with('[') && text.ends_with(']')) text = text.substr(1, text.size() - 2);

  std::vector<Run> runs;
  for (const std::string_view piece : split(text, ',')) {
    const auto run = parse_run(piece);
    if (!run) return std::nullopt;
    runs.push_back(*run);
  }
  if (runs.size() == 1) return from_runs(std::move(runs));

  std::ranges::sort(runs, {}, &Run::first);
  IndexSet set;
  for (const Run& run : runs) {
    if (!set.empty() && run.first <= set.back()) return union_of(runs);
    append_run(set.runs_, run);
  }
  return set;
}

std::optional<IndexSet> IndexSet::from_runs(std::vector<Run> runs) {
  std::uint32_t lowest_free = 0;
  for (const Run& run : runs) {
    if (run.first < lowest_free || run.last < run.first || run.last > kMaxIndex) return std::nullopt;
    if (run.step == 0 || run.step > kMaxIndex || (run.last - run.first) % run.step != 0) return std::nullopt;
    lowest_free = run.last + 1;
  }
  IndexSet set;
  set.runs_ = std::move(runs);
  return set;
}

IndexSet IndexSet::from_sorted(std::span<const std::uint32_t> indices) {
  IndexSet set;
  for (const std::uint32_t index : indices) {
    append_index(set.runs_, index);
  }
  return set;
}

std::uint32_t IndexSet::size() const {
  std::uint32_t total = 0;
  for (const Run& run : runs_) {
    total += run.size();
  }
  return total;
}

std::size_t IndexSet::find_run(std::uint32_t index) const {
  return std::ranges::lower_bound(runs_, index, {}, &Run::last) - runs_.begin();
}

bool IndexSet::contains(std::uint32_t index) const {
  const std::size_t at = find_run(index);
  return at < runs_.size() && index >= runs_[at].first && (index - runs_[at].first) % runs_[at].step == 0;
}

std::vector<std::uint32_t> IndexSet::to_vector() const {
  std::vector<std::uint32_t> indices;
  for (const Run& run : runs_) {
    append_members(run, indices);
  }
  return indices;
}

IndexSet IndexSet::intersection(const IndexSet& other) const {
  const bool smaller = size() <= other.size();
  const IndexSet& large = smaller ? other : *this;
  std::vector<std::uint32_t> indices = (smaller ? *this : other).to_vector();
  std::erase_if(indices, [&](std::uint32_t index) { return !large.contains(index); });
  return from_sorted(indices);
}

void IndexSet::erase(const IndexSet& other) {
  if (other.size() == 1) {
    erase_one(other.front());
    return;
  }
  std::vector<std::uint32_t> indices = to_vector();
  std::erase_if(indices, [&](std::uint32_t index) { return other.contains(index); });
  *this = from_sorted(indices);
}

void IndexSet::erase_one(std::uint32_t index) {
  if (!contains(index)) return;
  auto at = runs_.begin() + static_cast<std::ptrdiff_t>(find_run(index));
  const Run run = *at;
  at = runs_.erase(at);
  if (index < run.last) at = runs_.insert(at, {index + run.step, run.last, run.step});
  if (index > run.first) runs_.insert(at, {run.first, index - run.step, run.step});
}

std::string IndexSet::to_string() const {
  if (runs_.size() == 1 && runs_.front().step > 1 && size() > 5 && back() - front() > 10) {
    return fmt::format("{}-{}:{}", front(), back(), runs_.front().step);
  }

  std::vector<Run> unbroken;
  const auto add = [&](std::uint32_t first, std::uint32_t last) {
    if (unbroken.empty() || unbroken.back().last + 1 != first) unbroken.push_back({first, last, 1});
    unbroken.back().last = last;
  };
  for (const Run& run : runs_) {
    if (run.step == 1) {
      add(run.first, run.last);
      continue;
    }
    for (std::uint32_t index = run.first; index <= run.last; index += run.step) {
      add(index, index);
    }
  }

  std::string text;
  for (const Run& run : unbroken) {
    if (!text.empty()) text += ',';
    text += run.size() == 1 ? std::to_string(run.first) : fmt::format("{}-{}", run.first, run.last);
  }
  return text;
}

}  // namespace slipway
