#include "cli/slurm/report/reports.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "cli/slurm/display/times.hpp"

namespace slipway::cli::slurm::report {

std::vector<std::string> Task::shown_tres() const {
  return tres.empty() ? std::vector{std::string(kCpuTres)} : tres;
}

std::string Task::headline(std::string_view name, bool with_length) const {
  std::string line = fmt::format("{} {} - {}", name, time_text(period.from), time_text(period.until - Seconds{1}));
  if (with_length) line += fmt::format(" ({} secs)", whole_seconds(period.until - period.from).count());
  return line;
}

Sheet Task::sheet_of(const std::vector<Line>& lines, std::span<const Field> fields, std::string_view usual) {
  return lay_out(lines, fields, conditions.format.empty() ? split_list(usual) : conditions.format, style.time,
                 unknown_fields);
}

double tres_seconds(const UsageRow& row, std::string_view tres) {
  return row.seconds * static_cast<double>(find_tres(row.charge.tres, tres).value_or(0));
}

std::string parent_of(const UsageSummary& summary, const std::string& account) {
  const auto place = std::ranges::lower_bound(summary.accounts, account, {}, &AccountPlace::name);
  return place != summary.accounts.end() && place->name == account ? place->parent : "";
}

}  // namespace slipway::cli::slurm::report
