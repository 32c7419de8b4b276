#include "cli/slurm/queue/sorted_lines.hpp"

#include <algorithm>

namespace slipway::cli::slurm::queue {

SortedLines::SortedLines(const Table<Row>& table, Fields<Row> fields, const std::vector<SortKey>& keys)
    : table_(&table) {
  // Only address space, until it is used. Growing would copy each byte, and fault in twice the pages.
  constexpr std::size_t kUsualLines = 200'000;
  lines_.reserve(kUsualLines);
  text_.reserve(100 * kUsualLines);
  for (const SortKey& key : keys) {
    // The priority as a whole number sorts as its fraction does, and is far quicker to write.
    const Field<Row>* const field = find_field(fields, key.field == "p" ? "Q" : std::string_view(key.field));
    if (field) keys_.push_back({field->value, key.descending});
  }
}

ValueView SortedLines::Key::view(std::uint32_t position) const {
  const Kept& kept = values[position];
  return {kept.rank, kept.first_host.in(texts), kept.text.in(texts)};
}

void SortedLines::Key::add(const Value& value) {
  if (values.empty() || view(positions.back()) != value.view()) {
    const auto keep = [&](std::string_view text) {
      return Extent{texts.append(text).size() - text.size(), text.size()};
    };
    values.push_back({value.rank, keep(value.first_host), keep(value.text)});
  }
  positions.push_back(values.size() - 1);
}

void SortedLines::add_job(const Job& job, const Listing& listing) {
  add_rows(rows_, job, listing);
  take_rows(tie_order(job, listing));
}

void SortedLines::add_steps(const Job& job, const Listing& listing) {
  add_step_rows(rows_, job, listing);
  take_rows({});
}

void SortedLines::take_rows(const TieOrder& order) {
  for (const Row& row : rows_) {
    for (Key& key : keys_) {
      key.add(key.value_of(row));
    }
    const std::size_t start = text_.size();
    table_->append_row(text_, row);
    lines_.push_back({{start, text_.size() - start}, order});
  }
  rows_.clear();
}

bool SortedLines::comes_before(std::uint32_t one, std::uint32_t other) const {
  for (const Key& key : keys_) {
    if (key.positions[one] == key.positions[other]) continue;
    const ValueView first = key.view(key.positions[one]);
    const ValueView second = key.view(key.positions[other]);
    if (first != second) return key.descending ? sorts_before(second, first) : sorts_before(first, second);
  }
  return lines_[one].tie_order < lines_[other].tie_order;
}

void SortedLines::print() {
  std::erase_if(keys_, [](const Key& key) { return key.values.size() < 2; });
  std::vector<std::uint32_t> order(lines_.size());
  std::ranges::generate(order, [next = 0U]() mutable { return next++; });
  const auto in_order = [&](std::uint32_t one, std::uint32_t other) { return comes_before(one, other); };
  if (!std::ranges::is_sorted(order, in_order)) std::ranges::stable_sort(order, in_order);

  constexpr std::size_t kBytesAtOnce = 64 << 10;
  std::string piece;
  for (const std::uint32_t index : order) {
    piece += lines_[index].text.in(text_);
    if (piece.size() < kBytesAtOnce && index != order.back()) continue;
    cli::print(piece);
    piece.clear();
  }
}

}  // namespace slipway::cli::slurm::queue
