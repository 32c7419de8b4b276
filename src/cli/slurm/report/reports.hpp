// sreport's reports. Each is made from the same summary of the period.
#pragma once

#include <string>
#include <vector>

#include "cli/slurm/report/conditions.hpp"
#include "cli/slurm/report/sheet.hpp"

namespace slipway::cli::slurm::report {

struct Task {
  UsageSummary summary;
  Conditions conditions;
  Period period;
  Style style;
  std::vector<std::string> tres;  // Those of -T. Empty without it.
  std::vector<std::string> unknown_fields;

  std::vector<std::string> shown_tres() const;

  // "NAME FROM - UNTIL", and with the length " (N secs)".
  std::string headline(std::string_view name, bool with_length = true) const;

  // The conditions' format, or else `usual`.
  Sheet sheet_of(const std::vector<Line>& lines, std::span<const Field> fields, std::string_view usual);
};

struct Report {
  std::vector<std::string> title;
  Sheet sheet;
};

double tres_seconds(const UsageRow& row, std::string_view tres);

// Empty for the root.
std::string parent_of(const UsageSummary& summary, const std::string& account);

Result<Report> cluster_utilization(Task& task);
Result<Report> reservation_utilization(Task& task);

Result<Report> accounts_by_user(Task& task);
Result<Report> users_by_account(Task& task);
Result<Report> wckeys_by_user(Task& task);
Result<Report> users_by_wckey(Task& task);
Result<Report> top_users(Task& task);

Result<Report> sizes_by_account(Task& task);
Result<Report> sizes_by_wckey(Task& task);
Result<Report> sizes_by_account_and_wckey(Task& task);

}  // namespace slipway::cli::slurm::report
