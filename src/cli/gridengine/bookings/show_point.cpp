#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>

#include "base/text.hpp"
#include "cli/common/console.hpp"
#include "cli/common/unicode.hpp"
#include "cli/gridengine/bookings/refusals.hpp"
#include "cli/gridengine/commands.hpp"
#include "cli/gridengine/syntax/switches.hpp"
#include "client/client.hpp"

namespace slipway::cli::gridengine {
namespace {

struct PointOptions {
  std::string group;
  bool help = false;
};

constexpr auto kShowPointSwitches = std::to_array<Option<PointOptions>>({
    {{.name = "g", .value = "group", .help = "show only this group"}, set_text<&PointOptions::group>},
    {{.name = "help", .help = "print this help"}, set_flag<&PointOptions::help>},
    {{.name = "-help"}, set_flag<&PointOptions::help>},
    {{.name = "h"}, set_flag<&PointOptions::help>},
});

// "12,345.6789".
std::string with_commas(Points points) {
  std::string text = format_points(points);
  for (std::size_t place = text.find('.'); place > 3; place -= 3) {
    text.insert(place - 3, 1, ',');
  }
  return text;
}

std::string budget_cell(Points budget) {
  const std::string text = with_commas(budget);
  return budget.units % Points::kOne == 0 ? text.substr(0, text.find('.')) : text;
}

// Rounded down, so that 100 means that nothing is left.
std::string percent_cell(Points used, Points budget) {
  if (budget == Points{}) return "100";
  return fmt::format("{}", static_cast<__int128>(used.units) * 100 / budget.units);
}

std::string point_row(std::string_view name, std::string_view disk, std::string_view cloud, std::string_view used,
                      std::string_view budget, std::string_view percent) {
  return fmt::format("{} {:>5} {:>23} {:>23} {:>15} {:>7}\n", padded_to(name, 20), disk, cloud, used, budget, percent);
}

// Nothing for an account of which the caller is told no use: it is not theirs, or has no budget.
std::string group_rows(const Account& account, std::span<const PointsUse> all) {
  const auto members = std::ranges::equal_range(all, account.name, {}, &PointsUse::account);
  if (members.empty() || !account.budget) return {};
  Points total;
  std::string rows;
  for (const PointsUse& member : members) {
    total.units += member.used.units;
    if (member.user.empty()) continue;
    rows += point_row("  `- " + member.user, "-", "-", with_commas(member.used), "-",
                      percent_cell(member.used, *account.budget));
  }
  return point_row(account.name, "0", format_points({}), with_commas(total), budget_cell(*account.budget),
                   percent_cell(total, *account.budget)) +
         rows;
}

Result<> report_points(Arguments arguments) {
  PointOptions options;
  const auto operands = parse_switches(kShowPointSwitches, arguments, options);
  TRY(operands);
  if (!operands->empty()) return fail(Errc::invalid_input, "too many options", "name a group with -g");
  if (options.help) {
    print(describe_switches("show_point [options]", syntax_of(kShowPointSwitches)));
    return {};
  }
  const auto view = Client().call(DescribeAccounts{});
  TRY(view);
  std::string rows;
  for (const Account& account : view->accounts.accounts) {
    if (options.group.empty() || equals_ignoring_case(account.name, options.group)) {
      rows += group_rows(account, view->points);
    }
  }
  if (rows.empty() && !options.group.empty()) {
    return fail(Errc::invalid_account, fmt::format("you have no group \"{}\" with points", options.group));
  }
  print(point_row("Group", "Disk", "CloudStorage", "Used", "Point", "Used%") + rows);
  return {};
}

}  // namespace

int show_point(Arguments arguments) {
  const auto reported = report_points(arguments);
  return reported ? 0 : complain("show_point", reported.error());
}

}  // namespace slipway::cli::gridengine
