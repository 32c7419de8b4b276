#include <fmt/core.h>

#include <utility>

#include "cli/slurm/commands.hpp"
#include "cli/slurm/queue/fields.hpp"
#include "cli/slurm/queue/json.hpp"
#include "cli/slurm/queue/options.hpp"
#include "cli/slurm/queue/selection.hpp"
#include "cli/slurm/queue/sorted_lines.hpp"

namespace slipway::cli::slurm {
namespace queue {
namespace {

// Most listings need nothing but jobs, and are spared this second request.
Result<ClusterView> fetch_cluster_if_needed(const Options& options) {
  if (!options.nodes && !options.each_partition) return ClusterView{};
  return fetch(DescribeCluster{}, "slurm_load_jobs error");
}

Result<Listing> fetch_listing(const Options& options, const Selection& selection, std::vector<Partition> partitions) {
  auto list = fetch_jobs(selection);
  TRY(list);

  const JobFilter& filter = selection.filter;
  std::erase_if(partitions, [&](const Partition& partition) {
    return !filter.partitions.empty() && !contains(filter.partitions, partition.name);
  });
  return Listing{.list = *std::move(list),
                 .unit = options.no_convert ? std::optional(SizeUnit::mebi) : std::nullopt,
                 .each_task = options.each_task,
                 .each_partition = options.each_partition,
                 .partitions = std::move(partitions),
                 .latest_task_first = filter.jobs.size() == 1,
                 .steps = selection.named_steps,
                 .nodes = filter.nodes};
}

Result<> print_table(const Options& options, const Selection& selection, const Listing& listing,
                     const std::vector<SortKey>& keys) {
  const Fields<Row> fields = options.steps ? step_fields() : job_fields();
  const Layout layout = choose_layout(options);
  TRY(check_layout(layout, kProgram.name));
  const Table table(fields, layout,
                    fmt::format("squeue: error: Invalid job {}format specification: ", options.steps ? "step " : ""));
  SortedLines lines(table, fields, keys);
  const Result<> read = for_each_job(listing.list, [&](const Job& job) {
    if (selection.may_stay_packed && !is_selected(job, selection, listing.list)) return;
    options.steps ? lines.add_steps(job, listing) : lines.add_job(job, listing);
  });
  if (!read) return call_failed("slurm_load_jobs error", read.error());
  if (!options.no_header) table.print_header();
  lines.print();
  return {};
}

Result<> list_once(const Options& options) {
  const auto keys = choose_sort_keys(options);
  TRY(keys);
  auto cluster = fetch_cluster_if_needed(options);
  TRY(cluster);
  const auto selection = select(options, cluster->nodes);
  TRY(selection);
  const auto listing = fetch_listing(options, *selection, std::move(cluster->partitions));
  TRY(listing);
  TRY(kProgram.print_preamble(options, options.long_form, listing->list.cluster, listing->list.now));
  if (!options.json) return print_table(options, *selection, *listing, *keys);
  print_json(listing->list);
  return {};
}

Result<> run(Arguments arguments) {
  const auto options = parse_arguments(arguments);
  TRY(options);
  if (kProgram.print_about(*options, option_syntax())) return {};
  return repeat(options->interval, [&] { return list_once(*options); });
}

}  // namespace
}  // namespace queue

int squeue(Arguments arguments) {
  return exit_status(queue::run(arguments));
}

}  // namespace slipway::cli::slurm
