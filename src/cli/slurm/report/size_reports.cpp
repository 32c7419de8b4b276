// The reports on how use is spread over the sizes of jobs.
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>
#include <numeric>
#include <set>

#include "cli/slurm/report/reports.hpp"
#include "model/accounts.hpp"

namespace slipway::cli::slurm::report {
namespace {

constexpr auto kFields = std::to_array<Field>({
    {"Clusters", "Cluster", 9, [](auto& l) { return l.cluster; }},
    {"Accounts", "Account", 9, [](auto& l) { return l.account; }},
    {"Wckey", "Wckey", 9, [](auto& l) { return l.wckey; }},
});

struct Layout {
  std::string_view title;
  std::string_view fields;
  bool by_account = false;
  bool by_wckey = false;
};

// The account on whose line a job of that account counts, if on any.
std::optional<std::string> heading_account(const Task& task, const std::string& account) {
  const Conditions& conditions = task.conditions;
  if (conditions.flat) return conditions.admits_account(account) ? std::optional(account) : std::nullopt;
  const auto is_top = [&](const std::string& name) {
    return conditions.accounts.empty() ? name == kRootAccount : !name.empty() && conditions.admits_account(name);
  };
  for (std::string name = account; !name.empty(); name = parent_of(task.summary, name)) {
    if (is_top(conditions.accounts_as_parents ? parent_of(task.summary, name) : name)) return name;
  }
  return std::nullopt;
}

struct Group {
  std::string account;
  std::string wckey;

  auto operator<=>(const Group&) const = default;
};

// Jobs or TRES-seconds, by the CPUs of each job.
using Spread = std::map<std::uint64_t, double>;

double sum_between(const Spread& spread, std::uint64_t least, std::uint64_t most) {
  return std::accumulate(spread.lower_bound(least), spread.upper_bound(most), 0.0,
                         [](double sum, const auto& entry) { return sum + entry.second; });
}

std::map<Group, Spread> spreads_of(const Task& task, const Layout& layout) {
  const std::string tres = task.shown_tres().front();
  std::map<Group, Spread> spreads;
  for (const UsageRow& row : task.summary.rows) {
    const Charge& charge = row.charge;
    const auto account = heading_account(task, charge.account);
    if (!account || !task.conditions.admits(charge) || (!layout.by_account && charge.wckey.empty())) continue;
    Spread& spread = spreads[{layout.by_account ? *account : "", layout.by_wckey ? charge.wckey : ""}];
    spread[find_tres(charge.tres, kCpuTres).value_or(0)] +=
        task.conditions.count_jobs ? static_cast<double>(row.jobs) : tres_seconds(row, tres);
  }
  return spreads;
}

// As in Slurm, those of accounts that have no line are among them.
std::set<std::uint64_t> sizes_found(const Task& task) {
  std::set<std::uint64_t> sizes;
  for (const UsageRow& row : task.summary.rows) {
    if (task.conditions.admits(row.charge)) sizes.insert(find_tres(row.charge.tres, kCpuTres).value_or(0));
  }
  return sizes;
}

struct SizeClass {
  std::uint64_t least = 0;
  std::uint64_t most = UINT64_MAX;
  std::string label;
};

std::vector<SizeClass> size_classes(const Task& task) {
  const std::string_view unit = task.shown_tres().front() == kCpuTres ? "CPUs" : "TRES";
  std::vector<SizeClass> classes;
  if (task.conditions.size_limits.empty()) {
    for (const std::uint64_t size : sizes_found(task)) {
      classes.push_back({size, size, fmt::format("{} {}", size, unit)});
    }
    return classes;
  }
  std::uint64_t least = 0;
  for (const std::uint64_t limit : task.conditions.size_limits) {
    classes.push_back({least, limit - 1, fmt::format("{}-{} {}", least, limit - 1, unit)});
    least = limit;
  }
  classes.push_back({.least = least, .label = fmt::format(">= {} {}", least, unit)});
  return classes;
}

std::vector<std::string> title_of(const Task& task, const Layout& layout) {
  std::vector<std::string> title{task.headline(layout.title)};
  if (!task.tres.empty()) title.push_back("TRES type is " + task.tres.front());
  title.push_back(task.conditions.count_jobs ? "Units are in number of jobs ran"
                                             : "Time reported in " + task.style.time.title());
  return title;
}

void add_sizes(Sheet& sheet, const Task& task, const std::map<Group, Spread>& spreads) {
  Spread all;
  for (const auto& [group, spread] : spreads) {
    for (const auto& [size, amount] : spread) {
      all[size] += amount;
    }
  }
  const TimeFormat format = task.conditions.count_jobs ? TimeFormat{"Jobs", 1} : task.style.time;
  const auto total = [](const Spread& spread) { return sum_between(spread, 0, UINT64_MAX); };
  const auto add_column = [&](std::string label, int width, const auto& text_of) {
    sheet.columns.push_back({std::move(label), width});
    for (auto row = sheet.rows.begin(); const auto& [group, spread] : spreads) {
      (row++)->push_back(text_of(spread));
    }
  };

  for (const SizeClass& size : size_classes(task)) {
    add_column(size.label, format.shows_both() ? 20 : 13, [&](const Spread& spread) {
      return format.text({sum_between(spread, size.least, size.most), total(spread)});
    });
  }
  constexpr TimeFormat kPercent{"", 1, true};
  add_column("% of cluster", 12, [&](const Spread& spread) { return kPercent.text({total(spread), total(all)}); });
}

Result<Report> size_report(Task& task, const Layout& layout) {
  if (task.tres.size() > 1) {
    return fail(Errc::invalid_input,
                " Job report only supports a single --tres type.\n Generate a separate report for each TRES type.");
  }
  const std::map<Group, Spread> spreads = spreads_of(task, layout);
  std::vector<Line> lines;
  for (const auto& [group, spread] : spreads) {
    const bool paired = layout.by_account && layout.by_wckey;
    lines.push_back({.cluster = task.summary.cluster,
                     .account = paired ? fmt::format("{}:{}", group.account, group.wckey) : group.account,
                     .wckey = group.wckey});
  }
  Report report{title_of(task, layout), task.sheet_of(lines, kFields, layout.fields)};
  add_sizes(report.sheet, task, spreads);
  return report;
}

}  // namespace

Result<Report> sizes_by_account(Task& task) {
  return size_report(task, {.title = "Job Sizes", .fields = "Cluster,Account", .by_account = true});
}

Result<Report> sizes_by_wckey(Task& task) {
  return size_report(task, {.title = "Job Sizes by Wckey", .fields = "Cluster,Wckey", .by_wckey = true});
}

Result<Report> sizes_by_account_and_wckey(Task& task) {
  return size_report(task,
                     {.title = "Job Sizes", .fields = "Cluster,Account%-20", .by_account = true, .by_wckey = true});
}

}  // namespace slipway::cli::slurm::report
