#include "cli/slurm/listing/columns.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "base/text.hpp"
#include "cli/common/bounds.hpp"
#include "cli/common/printable.hpp"
#include "cli/common/unicode.hpp"
#include "cli/slurm/display/cells.hpp"

namespace slipway::cli::slurm {
namespace {

bool abbreviates(std::string_view word, std::string_view name) {
  return !word.empty() && equals_ignoring_case(word, name.substr(0, word.size()));
}

Failure unknown_field(std::string_view name) {
  for (const std::string_view kind : {"Req", "Alloc"}) {
    if (equals_ignoring_case(name, fmt::format("{}GRES", kind))) {
      return fail(Errc::unsupported, fmt::format("{0}GRES has been removed, please use {0}TRES", kind));
    }
  }
  return fail(Errc::invalid_input, fmt::format("Invalid field requested: \"{}\"", name));
}

void append_cell(std::string& line, std::string_view text, int signed_width, Overflow overflow) {
  const auto width = static_cast<std::size_t>(std::abs(signed_width));
  if (display_width(text) <= width || overflow == Overflow::cut) {
    append_fitted(line, start_within(text, width), width, signed_width < 0 ? Align::left : Align::right);
  } else if (overflow == Overflow::spill) {
    line += text;
  } else if (overflow == Overflow::exponent) {
    constexpr std::size_t kUsualPlaces = 6;
    const std::size_t besides_places = std::string_view("1.e+00").size();
    const std::size_t places = width > besides_places ? width - besides_places : kUsualPlaces;
    line += fmt::format("{:.{}e}", parse_number<double>(text).value_or(0), places);
  } else if (width != 0) {
    line.append(fitted_to(text, width - 1)).push_back('+');
  }
}

}  // namespace

Result<Columns> Columns::parse(std::string_view list, std::span<const Heading> known,
                               std::optional<Delimiter> delimiter) {
  Columns columns;
  columns.delimiter_ = std::move(delimiter);
  for (const std::string& entry : split_list(list)) {
    if (!trim(entry).empty()) TRY(columns.add(trim(entry), known));
    TRY(check_column_count(columns.columns_.size()));
  }
  return columns;
}

Result<> Columns::add(std::string_view entry, std::span<const Heading> known) {
  const std::string_view name = entry.substr(0, entry.find('%'));
  std::optional<int> width;
  if (name != entry) width = parse_number<std::int16_t>(entry.substr(name.size() + 1)).value_or(0);

  const bool all = abbreviates(name, "all");
  for (std::size_t field = 0; field < known.size(); ++field) {
    const Heading& heading = known[field];
    if (!all && !abbreviates(name, heading.name)) continue;
    columns_.push_back({{heading.name, width.value_or(heading.width), heading.overflow}, field});
    if (!all) return {};
  }
  if (!all) return unknown_field(name);
  return {};
}

// `overflow` overrides the fields' own.
std::string Columns::make_line(const auto& text_of, std::optional<Overflow> overflow) const {
  std::string line;
  for (const Column& column : columns_) {
    if (delimiter_) {
      line += text_of(column);
      if (delimiter_->ends_line || &column != &columns_.back()) line += delimiter_->text;
    } else {
      append_cell(line, text_of(column), column.width, overflow.value_or(column.overflow));
      line += ' ';
    }
  }
  return line += '\n';
}

std::string Columns::header() const {
  std::string names = make_line([](const Column& column) { return column.name; }, Overflow::cut);
  if (delimiter_) return names;
  return names +
         make_line([](const Column& column) { return std::string(std::abs(column.width), '-'); }, Overflow::cut);
}

std::string Columns::line(const std::function<std::string(std::size_t field)>& text_of) const {
  return make_line([&](const Column& column) { return printable(text_of(column.field)); }, std::nullopt);
}

std::string list_field_names(std::span<const Heading> known, std::size_t width) {
  std::string text;
  for (std::size_t count = 0; const Heading& heading : known) {
    ++count;
    text += fmt::format("{:{}}{}", heading.name, width, count % 4 == 0 || count == known.size() ? '\n' : ' ');
  }
  return text;
}

}  // namespace slipway::cli::slurm
