#include <fmt/core.h>

#include <algorithm>

#include "base/host_list.hpp"
#include "cli/common/unicode.hpp"
#include "cli/slurm/commands.hpp"
#include "cli/slurm/display/cells.hpp"
#include "cli/slurm/display/times.hpp"
#include "cli/slurm/info/json.hpp"
#include "cli/slurm/info/options.hpp"
#include "cli/slurm/info/rows.hpp"

namespace slipway::cli::slurm {
namespace info {
namespace {

void print_table(const ClusterView& cluster, const Options& options) {
  const Layout layout = options.layout.value_or(standard_layout(options));
  Table table(
      fields(), layout,
      layout.by_letter ? "Invalid node format specification: " : "sinfo: error: Invalid job format specification: ");
  auto rows = make_rows(cluster, options, table);
  sort_rows(rows, fields(), choose_sort_keys(options));
  if (!options.layout) {
    table.widen('P', rows);
    table.widen('N', rows);
  }
  if (!options.no_header) table.print_header();
  table.print_rows(rows);
}

Result<> print_reservations(const Options& options) {
  const auto reserves = fetch(ListReserves{}, "slurm_load_reservations");
  TRY(reserves);
  if (reserves->reservations.empty()) {
    print("No reservations in the system\n");
    return {};
  }
  // Slurm widens the first column only under a header.
  std::size_t width = std::string_view("RESV_NAME").size();
  for (const ReservationView& view : reserves->reservations) {
    if (!options.no_header) width = std::max(width, display_width(view.reservation.name));
  }
  const auto print_line = [&](std::string_view name, const auto&... rest) {
    print(fmt::format("{}  {:>8}  {:>19}  {:>19}  {:>11}  {}\n", padded_to(name, width), rest...));
  };
  if (!options.no_header) print_line("RESV_NAME", "STATE", "START_TIME", "END_TIME", "DURATION", "NODELIST");
  for (const ReservationView& view : reserves->reservations) {
    const Period& period = view.reservation.period;
    print_line(view.reservation.name, period.contains(reserves->now) ? "ACTIVE" : "INACTIVE", time_text(period.from),
               time_text(period.until), format_duration(whole_seconds(period.until - period.from)),
               or_null(fold_hosts(view.reservation.nodes)));
  }
  return {};
}

Result<> list_once(const Options& options) {
  auto cluster = fetch(DescribeCluster{}, "slurm_load_partitions");
  TRY(cluster);
  TRY(kProgram.print_preamble(options, options.long_form, cluster->name, cluster->now));
  if (options.json) {
    print_json(*cluster, options);
  } else if (options.reservations) {
    return print_reservations(options);
  } else {
    gather_removed_nodes(*cluster);
    print_table(*cluster, options);
  }
  return {};
}

Result<> run(Arguments arguments) {
  const auto options = parse_arguments(arguments);
  TRY(options);
  if (kProgram.print_about(*options, option_syntax())) return {};
  return repeat(options->interval, [&] { return list_once(*options); });
}

}  // namespace
}  // namespace info

int sinfo(Arguments arguments) {
  return exit_status(info::run(arguments));
}

}  // namespace slipway::cli::slurm
