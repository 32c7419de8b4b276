#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <optional>

#include "cli/slurm/commands.hpp"
#include "cli/slurm/listing/command.hpp"
#include "cli/slurm/priority/factors.hpp"
#include "cli/slurm/syntax/clusters.hpp"
#include "cli/slurm/syntax/job_refs.hpp"
#include "os/host.hpp"

namespace slipway::cli::slurm {
namespace priority {
namespace {

constexpr Program kSprio{"sprio", "Show what the priorities of waiting jobs are made of."};

struct SprioOptions : ListingOptions {
  bool by_job = false;  // -j, whose list may follow as an operand.
  std::string jobs;
  std::optional<std::string> users;
  std::string partitions;
  std::optional<std::string> format;
  std::string sort = "i";
  bool long_form = false;
  bool normalized = false;
  bool siblings = false;
  bool weights = false;
};

Result<> set_jobs(SprioOptions& options, std::string_view list) {
  options.by_job = true;
  options.jobs = list;
  return {};
}

constexpr auto kSprioOptions = std::to_array<Option<SprioOptions>>({
    {{"jobs", 'j', "[IDS]", nullptr, "Only these jobs"}, set_jobs},
    {{"user", 'u', "USERS", nullptr, "Only these users' jobs"}, set_text<&SprioOptions::users>},
    {{"users", 0, "USERS"}, set_text<&SprioOptions::users>},
    {{"partition", 'p', "NAMES", nullptr, "Only these partitions"}, set_text<&SprioOptions::partitions>},
    {{"clusters", 'M', "NAME", "SLURM_CLUSTERS", "This cluster's name"}, set_text<&SprioOptions::clusters>},
    {{"cluster", 0, "NAME"}, set_text<&SprioOptions::clusters>},
    {{"weights", 'w', nullptr, nullptr, "Show the weights, and no jobs"}, set_flag<&SprioOptions::weights>},
    {{"norm", 'n', nullptr, nullptr, "Show the factors before their weights"}, set_flag<&SprioOptions::normalized>},
    {{"long", 'l', nullptr, nullptr, "Show every factor, the user and the nice value"},
     set_flag<&SprioOptions::long_form>},
    {{"format", 'o', "FORMAT", nullptr, "Columns by letter: \"%.10i %.10Y %.10F\""}, set_text<&SprioOptions::format>},
    {{"sort", 'S', "KEYS", nullptr, "Sort by letters; -y is the highest priority first"},
     set_text<&SprioOptions::sort>},
    {{"noheader", 'h', nullptr, nullptr, "Leave the header out"}, set_flag<&SprioOptions::no_header>},
    {{"sibling", 0, nullptr, "SPRIO_SIBLING", "Add the column of a federation"}, set_flag<&SprioOptions::siblings>},
    {{"federation", 0, nullptr, nullptr, "No effect: there is one cluster"}, without_effect},
    {{"local", 0, nullptr, nullptr, "No effect: there is one cluster"}, without_effect},
    {{"verbose", 'v', nullptr, nullptr, "No effect: there is no debugging output"}, without_effect},
    {{"help", 0, nullptr, nullptr, "Show this text"}, set_flag<&SprioOptions::help>},
    {{"usage"}, set_flag<&SprioOptions::help>},
    {{"version", 'V', nullptr, nullptr, "Show the version of Slurm that this follows"},
     set_flag<&SprioOptions::version>},
});

Result<SprioOptions> parse_arguments(Arguments arguments) {
  SprioOptions options;
  const auto operands = read_options(kSprio, kSprioOptions, arguments, options);
  TRY(operands);
  for (const std::string& operand : *operands) {
    if (!options.by_job || !options.jobs.empty()) {
      return kSprio.error("Unrecognized option: " + operand, "name jobs with -j, and part them with commas");
    }
    options.jobs = operand;
  }
  if (!options.format && !options.long_form) options.format = os::environment_variable("SPRIO_FORMAT");
  return options;
}

// The controller is not asked for partitions, since a job is listed once for each of its own.
Result<Priorities> fetch_priorities(const SprioOptions& options) {
  auto jobs = parse_job_refs(options.jobs);
  if (!jobs) return kSprio.error(jobs.error().problem, "write 7, or 7_3 for a task of an array");
  const std::vector<Uid> users = kSprio.read_users(options.users.value_or(""));
  auto reply = fetch(ListPriorities{{.jobs = *std::move(jobs), .users = users}},
                     "Couldn't get priority factors from controller");
  TRY(reply);

  const bool nobody = options.users && users.empty();
  const std::vector<std::string> partitions = split_list(options.partitions);
  std::erase_if(reply->jobs, [&](const JobPriority& entry) {
    return nobody || (!partitions.empty() && !contains(partitions, entry.job.partition));
  });
  return reply;
}

Layout choose_layout(const SprioOptions& options, const PrioritySettings& settings) {
  Layout layout = options.format ? parse_letters(*options.format)
                                 : default_layout(settings, {.normalized = options.normalized,
                                                             .long_form = options.long_form,
                                                             .with_user = options.users.has_value(),
                                                             .with_cluster = options.siblings});
  // Unlike squeue, Slurm's sprio prints nothing in place of an unknown field.
  for (ColumnSpec& column : layout.columns) {
    column.if_unknown.clear();
  }
  return layout;
}

Result<std::vector<Row>> make_rows(const SprioOptions& options, const Priorities& priorities) {
  if (options.weights) return std::vector{Row{&priorities.settings}};
  const auto keys = parse_sort_keys(options.sort, [](std::string_view /*word*/) { return false; });
  for (const SortKey& key : keys) {
    if (!find_field(factor_fields(), key.field)) {
      return kSprio.error("Invalid sort specification: " + key.field, "sort by the letters of -o");
    }
  }
  std::vector<Row> rows(priorities.jobs.size());
  std::ranges::transform(priorities.jobs, rows.begin(), [&](auto& entry) { return Row{&priorities.settings, &entry}; });
  sort_rows(rows, factor_fields(), keys);
  return rows;
}

Result<> run_sprio(Arguments arguments) {
  const auto options = parse_arguments(arguments);
  TRY(options);
  if (kSprio.print_about(*options, syntax_of(kSprioOptions))) return {};
  const auto priorities = fetch_priorities(*options);
  TRY(priorities);
  if (!check_clusters(kSprio.name, options->clusters, priorities->cluster)) return fail(Errc::unknown_cluster, "");
  if (priorities->settings.policy == PriorityPolicy::basic) {
    return fail(Errc::unsupported,
                "You are not running a supported priority plugin\n(priority/basic).\n"
                "Only 'priority/multifactor' is supported.",
                "jobs run in the order of their submission, which 'squeue -t PD' shows");
  }
  if (!options->jobs.empty() && priorities->jobs.empty() && !options->weights) {
    print("Unable to find jobs matching user/id(s) specified\n");
    print_hint("a job that runs, is held or is not yet eligible has no factors; try 'slipway why JOB'");
    return {};
  }

  const Layout layout = choose_layout(*options, priorities->settings);
  TRY(check_layout(layout, kSprio.name));
  const Table table(factor_fields(), layout, "sprio: error: Invalid job format specification: ");
  if (!options->no_header) table.print_header();
  const auto rows = make_rows(*options, *priorities);
  TRY(rows);
  table.print_rows(*rows);
  return {};
}

}  // namespace
}  // namespace priority

int sprio(Arguments arguments) {
  return exit_status(priority::run_sprio(arguments));
}

}  // namespace slipway::cli::slurm
