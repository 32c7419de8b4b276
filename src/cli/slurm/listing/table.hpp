// Prints and sorts rows by a table of fields.
#pragma once

#include <unistd.h>

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <ranges>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/text.hpp"
#include "cli/common/console.hpp"
#include "cli/common/printable.hpp"
#include "cli/common/unicode.hpp"
#include "cli/slurm/listing/layout.hpp"
#include "cli/slurm/listing/value.hpp"

namespace slipway::cli::slurm {

// Which differences in a field keep sinfo's nodes on separate rows.
enum class Splits : std::uint8_t { always, if_exact, never };

template <class Row>
struct Field {
  char letter = 0;        // For -o, if it has one.
  std::string_view name;  // For -O.
  std::string_view header;
  Value (*value)(const Row& row) = nullptr;
  Splits splits = Splits::always;
};

template <class Row>
using Fields = std::span<const Field<Row>>;

// A key of one character is a letter, and any other a name.
template <class Row>
const Field<Row>* find_field(Fields<Row> fields, std::string_view key) {
  const auto found = std::ranges::find_if(fields, [&](const Field<Row>& field) {
    return key.size() == 1 ? field.letter == key.front() : equals_ignoring_case(field.name, key);
  });
  return found == fields.end() ? nullptr : &*found;
}

template <class Row>
class Table {
 public:
  struct Column {
    const Field<Row>* field = nullptr;
    ColumnSpec spec;
  };

  // As in Slurm, an unknown field earns a line of `complaint` and its key, and the listing goes on.
  Table(Fields<Row> fields, Layout layout, std::string_view complaint) : prefix_(std::move(layout.prefix)) {
    for (ColumnSpec& spec : layout.columns) {
      const bool well_formed = layout.by_letter == (spec.field.size() == 1) && !spec.field.empty();
      if (const Field<Row>* field = well_formed ? find_field(fields, spec.field) : nullptr) {
        columns_.push_back({field, std::move(spec)});
      } else {
        print_error(std::string(complaint) + spec.field);
        (columns_.empty() ? prefix_ : columns_.back().spec.suffix) += spec.if_unknown;
      }
    }
  }

  const std::vector<Column>& columns() const { return columns_; }

  // Widens the columns of `letter` that have a width, so that they cut no value.
  void widen(char letter, const std::vector<Row>& rows) {
    last_line_.clear();
    for (auto& [field, spec] : columns_) {
      if (field->letter != letter || spec.width == 0) continue;
      for (const Row& row : rows) {
        spec.width = std::max(spec.width, display_width(field->value(row).text));
      }
    }
  }

  void print_header() const {
    std::string line;
    append_line(line, [](const Field<Row>& field) { return as::text(field.header); });
    print(line);
  }

  void append_row(std::string& text, const Row& row) const {
    append_line(text, [&](const Field<Row>& field) { return field.value(row); });
  }

  void print_rows(const std::vector<Row>& rows) const {
    for (const Row& row : rows) {
      std::string line;
      append_row(line, row);
      print(line);
    }
  }

 private:
  // Most cells say what the one above them does, and are not fitted again.
  struct Cell {
    Value value;
    std::string shown;  // With the column's suffix.
  };

  void fit(Cell& cell, const ColumnSpec& spec) const {
    const Value& value = cell.value;
    const bool overflows = value.overflows && spec.align == Align::right && value.text.size() > spec.width;
    const std::size_t width = overflows ? 0 : spec.width;
    cell.shown.clear();
    on_terminal_ ? append_fitted(cell.shown, without_controls(value.text), width, spec.align)
                 : append_fitted(cell.shown, value.text, width, spec.align);
    cell.shown += spec.suffix;
  }

  void append_line(std::string& text, const auto& value_of) const {
    const bool is_first = last_line_.empty();
    last_line_.resize(columns_.size());
    if (!prefix_.empty()) text += prefix_;
    for (std::size_t index = 0; index < columns_.size(); ++index) {
      Cell& cell = last_line_[index];
      Value value = value_of(*columns_[index].field);
      if (is_first || value.text != cell.value.text || value.overflows != cell.value.overflows) {
        cell.value = std::move(value);
        fit(cell, columns_[index].spec);
      }
      text += cell.shown;
    }
    text += '\n';
  }

  bool on_terminal_ = ::isatty(STDOUT_FILENO) != 0;
  std::string prefix_;
  std::vector<Column> columns_;
  mutable std::vector<Cell> last_line_;
};

// Stable. Each row's value is worked out once.
template <class Row>
void sort_rows(std::vector<Row>& rows, Value (*value)(const Row& row), bool descending) {
  std::vector<Value> values(rows.size());
  std::ranges::transform(rows, values.begin(), value);
  std::vector<Row> sorted;
  sorted.reserve(rows.size());
  for (const std::size_t index : sorted_order(values, descending)) {
    sorted.push_back(std::move(rows[index]));
  }
  rows = std::move(sorted);
}

// Passes over the keys that name no field.
template <class Row>
void sort_rows(std::vector<Row>& rows, Fields<Row> fields, const std::vector<SortKey>& keys) {
  for (const SortKey& key : std::views::reverse(keys)) {
    if (const Field<Row>* field = find_field(fields, key.field)) sort_rows(rows, field->value, key.descending);
  }
}

}  // namespace slipway::cli::slurm
