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

constexpr Program kProgram{"sprio", "Show what the priorities of waiting jobs are made of."};

struct Options : ListingOptions {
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

Result<> set_jobs(Options& options, std::string_view list) {
  options.by_job = true;
  options.jobs = list;
  return {};
}

constexpr auto kOptions = std::to_array<Option<Options>>({
    {{"jobs", 'j', "[IDS]", nullptr, "Only these jobs"}, set_jobs},
    {{"user", 'u', "USERS", nullptr, "Only these users' jobs"}, set_text<&Options::users>},
    {{"users", 0, "USERS"}, set_text<&Options::users>},
    {{"partition", 'p', "NAMES", nullptr, "Only these partitions"}, set_text<&Options::partitions>},
    {{"clusters", 'M', "NAME", "SLURM_CLUSTERS", "This cluster's name"}, set_text<&Options::clusters>},
    {{"cluster", 0, "NAME"}, set_text<&Options::clusters>},
    {{"weights", 'w', nullptr, nullptr, "Show the weights, and no jobs"}, set_flag<&Options::weights>},
    {{"norm", 'n', nullptr, nullptr, "Show the factors before their weights"}, set_flag<&Options::normalized>},
    {{"long", 'l', nullptr, nullptr, "Show every factor, the user and the nice value"}, set_flag<&Options::long_form>},
    {{"format", 'o', "FORMAT", nullptr, "Columns by letter: \"%.10i %.10Y %.10F\""}, set_text<&Options::format>},
    {{"sort", 'S', "KEYS", nullptr, "Sort by letters; -y is the highest priority first"}, set_text<&Options::sort>},
    {{"noheader", 'h', nullptr, nullptr, "Leave the header out"}, set_flag<&Options::no_header>},
    {{"sibling", 0, nullptr, "SPRIO_SIBLING", "Add the column of a federation"}, set_flag<&Options::siblings>},
    {{"federation", 0, nullptr, nullptr, "No effect: there is one cluster"}, without_effect},
    {{"local", 0, nullptr, nullptr, "No effect: there is one cluster"}, without_effect},
    {{"verbose", 'v', nullptr, nullptr, "No effect: there is no debugging output"}, without_effect},
    {{"help", 0, nullptr, nullptr, "Show this text"}, set_flag<&Options::help>},
    {{"usage"}, set_flag<&Options::help>},
    {{"version", 'V', nullptr, nullptr, "Show the version of Slurm that this follows"}, set_flag<&Options::version>},
});

Result<Options> parse_arguments(Arguments arguments) {
  Options options;
  const auto operands = read_options(kProgram, kOptions, arguments, options);
  TRY(operands);
  for (const std::string& operand : *operands) {
    if (!options.by_job || !options.jobs.empty()) {
      return kProgram.error("Unrecognized option: " + operand, "name jobs with -j, and part them with commas");
    }
    options.jobs = operand;
  }
  if (!options.format && !options.long_form) options.format = os::environment_variable("SPRIO_FORMAT");
  return options;
}

// The controller is not asked for partitions, since a job is listed once for each of its own.
Result<Priorities> fetch_priorities(const Options& options) {
  auto jobs = parse_job_refs(options.jobs);
  if (!jobs) return kProgram.error(jobs.error().problem, "write 7, or 7_3 for a task of an array");
  const std::vector<Uid> users = kProgram.read_users(options.users.value_or(""));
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

Layout choose_layout(const Options& options, const PrioritySettings& settings) {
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

Result<std::vector<Row>> make_rows(const Options& options, const Priorities& priorities) {
  if (options.weights) return std::vector{Row{&priorities.settings}};
  const auto keys = parse_sort_keys(options.sort, [](std::string_view /*word*/) { return false; });
  for (const SortKey& key : keys) {
    if (!find_field(factor_fields(), key.field)) {
      return kProgram.error("Invalid sort specification: " + key.field, "sort by the letters of -o");
    }
  }
  std::vector<Row> rows(priorities.jobs.size());
  std::ranges::transform(priorities.jobs, rows.begin(), [&](auto& entry) { return Row{&priorities.settings, &entry}; });
  sort_rows(rows, factor_fields(), keys);
  return rows;
}

Result<> run(Arguments arguments) {
  const auto options = parse_arguments(arguments);
  TRY(options);
  if (kProgram.print_about(*options, syntax_of(kOptions))) return {};
  const auto priorities = fetch_priorities(*options);
  TRY(priorities);
  if (!check_clusters(kProgram.name, options->clusters, priorities->cluster)) return fail(Errc::unknown_cluster, "");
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

  const Table table(factor_fields(), choose_layout(*options, priorities->settings),
                    "sprio: error: Invalid job format specification: ");
  if (!options->no_header) table.print_header();
  const auto rows = make_rows(*options, *priorities);
  TRY(rows);
  table.print_rows(*rows);
  return {};
}

}  // namespace
}  // namespace priority

int sprio(Arguments arguments) {
  return exit_status(priority::run(arguments));
}

}  // namespace slipway::cli::slurm
