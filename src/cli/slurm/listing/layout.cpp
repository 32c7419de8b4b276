#include "cli/slurm/listing/layout.hpp"

#include <algorithm>
#include <utility>

#include "base/text.hpp"
#include "cli/common/bounds.hpp"

namespace slipway::cli::slurm {
namespace {

constexpr std::size_t kDefaultWidth = 20;
constexpr std::size_t kMaxWidth = 65'535;

// Reads "[.][WIDTH]" and returns what follows.
std::string_view read_width(std::string_view text, ColumnSpec& column) {
  if (text.starts_with('.')) {
    column.align = Align::right;
    text.remove_prefix(1);
  }
  const std::string_view digits = text.substr(0, text.find_first_not_of("0123456789"));
  column.width = digits.empty() ? 0 : std::min(parse_number<std::size_t>(digits).value_or(kMaxWidth), kMaxWidth);
  return text.substr(digits.size());
}

}  // namespace

Layout parse_letters(std::string_view format) {
  Layout layout{.prefix = std::string(format.substr(0, format.find('%')))};
  for (const std::string& piece : split_list(format.substr(layout.prefix.size()), '%')) {
    ColumnSpec column{.if_unknown = '%' + piece};
    const std::string_view rest = read_width(piece, column);
    column.field = rest.substr(0, 1);
    column.suffix = rest.substr(column.field.size());
    layout.columns.push_back(std::move(column));
  }
  return layout;
}

Layout parse_names(std::string_view format) {
  Layout layout{.by_letter = false};
  for (const std::string& piece : split_list(format)) {
    const std::size_t colon = piece.find(':');
    ColumnSpec column{.field = piece.substr(0, colon), .width = kDefaultWidth};
    if (colon != std::string::npos) column.suffix = read_width(std::string_view(piece).substr(colon + 1), column);
    column.if_unknown = column.suffix;
    layout.columns.push_back(std::move(column));
  }
  return layout;
}

Result<> check_layout(const Layout& layout, std::string_view program) {
  Result<> checked = check_column_count(layout.columns.size());
  if (!checked) checked.error().problem = std::string(program) + ": error: " + checked.error().problem;
  return checked;
}

std::vector<SortKey> parse_sort_keys(std::string_view list, bool (*is_name)(std::string_view word)) {
  std::vector<SortKey> keys;
  bool descending = false;
  while (!list.empty()) {
    const std::string_view word = list.substr(0, list.find(','));
    const std::string_view field = is_name(word) ? word : list.substr(0, 1);
    if (field == "-") {
      descending = true;
    } else if (field != "+" && field != ",") {
      const SortKey key{std::string(field), std::exchange(descending, false)};
      if (std::ranges::find(keys, key.field, &SortKey::field) == keys.end()) keys.push_back(key);
    }
    list.remove_prefix(field.size());
  }
  return keys;
}

}  // namespace slipway::cli::slurm
