#include "cli/slurm/report/sheet.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/text.hpp"
#include "cli/common/console.hpp"
#include "cli/slurm/control/keywords.hpp"

namespace slipway::cli::slurm::report {
namespace {

constexpr int kPercentWidth = 9;  // "(100.00%)"

struct NamedFormat {
  std::string_view name;
  std::size_t least_letters = 1;
  TimeFormat format;
};

constexpr auto kTimeFormats = std::to_array<NamedFormat>({
    {"Seconds", 1, {"Seconds", 1}},
    {"Minutes", 1, {"Minutes", 60}},
    {"Hours", 1, {"Hours", 3600}},
    {"Percent", 1, {"", 1, true}},
    {"SecPer", 4, {"Seconds", 1, true}},
    {"MinPer", 4, {"Minutes", 60, true}},
    {"HourPer", 5, {"Hours", 3600, true}},
});

// As in Slurm, there is room for the seconds, whatever the unit.
int width_of(const Field& field, const std::vector<Line>& lines, const TimeFormat& time) {
  if (!field.amount) return field.width;
  int width = field.width;
  for (const Line& line : lines) {
    width = std::max(width, static_cast<int>(fmt::formatted_size("{:.0f}", (line.*field.amount).seconds)));
  }
  return width + (time.shows_both() ? kPercentWidth : 0);
}

}  // namespace

bool shortens(std::string_view word, std::string_view name, std::size_t least) {
  return control::Keyword{name, least}.matches(word);
}

std::optional<TimeFormat> TimeFormat::parse(std::string_view name) {
  const auto* const found = std::ranges::find_if(
      kTimeFormats, [&](const NamedFormat& known) { return shortens(name, known.name, known.least_letters); });
  return found == kTimeFormats.end() ? std::nullopt : std::optional(found->format);
}

std::string TimeFormat::title() const {
  return fmt::format("{}{}{}", unit, shows_both() ? "/" : "", with_percent ? "Percentage of Total" : "");
}

std::string TimeFormat::text(Amount amount) const {
  std::string count = fmt::format("{:.0f}", amount.seconds / seconds_per_unit);
  if (!with_percent) return count;
  std::string percent = fmt::format("{:.2f}%", amount.whole == 0 ? 0 : 100 * amount.seconds / amount.whole);
  return unit.empty() ? percent : fmt::format("{}({})", count, percent);
}

Sheet lay_out(const std::vector<Line>& lines, std::span<const Field> fields, const std::vector<std::string>& entries,
              const TimeFormat& time, std::vector<std::string>& unknown) {
  Sheet sheet;
  sheet.rows.resize(lines.size());
  for (const std::string& entry : entries) {
    const std::vector<std::string_view> parts = split(entry, '%');
    const auto field =
        std::ranges::find_if(fields, [&](const Field& known) { return shortens(parts.front(), known.name); });
    if (field == fields.end()) {
      unknown.emplace_back(parts.front());
      continue;
    }
    const int width = parts.size() > 1 ? parse_number<std::int16_t>(parts[1]).value_or(0) : 0;
    sheet.columns.push_back({std::string(field->label), width != 0 ? width : width_of(*field, lines, time)});
    for (std::size_t row = 0; row < lines.size(); ++row) {
      sheet.rows[row].push_back(field->amount ? time.text(lines[row].*field->amount) : field->text(lines[row]));
    }
  }
  return sheet;
}

Result<> print_sheet(const Sheet& sheet, const std::vector<std::string>& title, const Style& style) {
  std::vector<Heading> headings(sheet.columns.size());
  std::ranges::transform(sheet.columns, headings.begin(),
                         [](const Sheet::Column& column) { return Heading{column.label, column.width}; });
  const auto columns = Columns::parse("all", headings, style.delimiter);
  TRY(columns);
  if (!style.no_header) print(fmt::format("{0:-<80}\n{1}\n{0:-<80}\n{2}", "", join(title, "\n"), columns->header()));
  for (const std::vector<std::string>& row : sheet.rows) {
    print(columns->line([&](std::size_t column) { return row[column]; }));
  }
  return {};
}

}  // namespace slipway::cli::slurm::report
