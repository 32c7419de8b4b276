#include "cli/gridengine/history/summary.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <utility>

#include "cli/common/unicode.hpp"
#include "cli/gridengine/history/selection.hpp"
#include "cli/gridengine/syntax/display.hpp"

namespace slipway::cli::gridengine::history {
namespace {

// In the order of Facet.
constexpr std::array<std::string_view, 10> kHeadings{
    "HOST", "CLUSTER QUEUE", "GROUP", "OWNER", "PROJECT", "DEPARTMENT", "PE", "SLOTS", "AR", "ACCOUNT"};

std::string_view heading_of(Facet facet) {
  return kHeadings.at(std::to_underlying(facet));
}

// Numbers are set to the right, which also sorts them by value.
std::string cell_of(const Record& record, Facet facet) {
  const std::string value = value_of(record, facet);
  return facet == Facet::slots || facet == Facet::reservation ? fmt::format("{:>5}", value) : as_one_word(value);
}

double in_seconds(Duration time) {
  return std::chrono::duration<double>(time).count();
}

}  // namespace

Summary::Summary(const Options& options) {
  for (const auto& [facet, wanted] : options.facets) {
    columns_.push_back({facet, std::max(heading_of(facet).size(), facet == Facet::queue ? 0 : wanted.size())});
  }
}

void Summary::add(const Record& record) {
  std::vector<std::string> cells;
  for (Column& column : columns_) {
    column.width = std::max(column.width, display_width(cells.emplace_back(cell_of(record, column.facet))));
  }
  Totals& totals = rows_[cells];
  totals.wallclock += record.wallclock();
  accumulate(totals.usage, record.usage);
}

std::string Summary::text() const {
  std::vector<std::string> headings;
  headings.reserve(columns_.size());
  for (const Column& column : columns_) {
    headings.emplace_back(heading_of(column.facet));
  }
  const std::string header =
      padded(headings) + fmt::format("{:>13} {:>13} {:>13} {:>13} {:>18} {:>18} {:>18}", "WALLCLOCK", "UTIME", "STIME",
                                     "CPU", "MEMORY", "IO", "IOW");
  std::string text = fmt::format("{}{}\n{}\n", columns_.empty() ? "Total System Usage\n" : "", header,
                                 std::string(header.size(), '='));
  for (const auto& [cells, totals] : rows_) {
    const double user = in_seconds(totals.usage.user_cpu);
    const double system = in_seconds(totals.usage.system_cpu);
    text += fmt::format("{0}{1:13.0f} {2:13.3f} {3:13.3f} {4:13.3f} {5:>18} {5:>18} {5:>18}\n", padded(cells),
                        in_seconds(totals.wallclock), user, system, user + system, "0.000");
  }
  return text;
}

std::string Summary::padded(const std::vector<std::string>& cells) const {
  std::string text;
  for (std::size_t at = 0; at < cells.size(); ++at) {
    text += padded_to(cells[at], columns_[at].width) + ' ';
  }
  return text;
}

}  // namespace slipway::cli::gridengine::history
