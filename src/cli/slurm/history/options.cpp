#include "cli/slurm/history/options.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <iterator>

#include "base/host_list.hpp"
#include "base/text.hpp"
#include "cli/common/instants.hpp"
#include "cli/slurm/syntax/counts.hpp"
#include "cli/slurm/syntax/job_refs.hpp"
#include "cli/slurm/syntax/job_states.hpp"
#include "os/host.hpp"
#include "os/users.hpp"

namespace slipway::cli::slurm::history {
namespace {

constexpr std::string_view kDefaultFields = "JobID,JobName,Partition,Account,AllocCPUS,State,ExitCode";
constexpr std::string_view kBriefFields = "JobID,State,ExitCode";
constexpr std::string_view kLongFields =
    "JobID,JobIDRaw,JobName,Partition,MaxVMSize,MaxVMSizeNode,MaxVMSizeTask,AveVMSize,MaxRSS,MaxRSSNode,MaxRSSTask,"
    "AveRSS,MaxPages,MaxPagesNode,MaxPagesTask,AvePages,MinCPU,MinCPUNode,MinCPUTask,AveCPU,NTasks,AllocCPUS,Elapsed,"
    "State,ExitCode,AveCPUFreq,ReqCPUFreqMin,ReqCPUFreqMax,ReqCPUFreqGov,ReqMem,ConsumedEnergy,MaxDiskRead,"
    "MaxDiskReadNode,MaxDiskReadTask,AveDiskRead,MaxDiskWrite,MaxDiskWriteNode,MaxDiskWriteTask,AveDiskWrite,ReqTRES,"
    "AllocTRES,TRESUsageInAve,TRESUsageInMax,TRESUsageInMaxNode,TRESUsageInMaxTask,TRESUsageInMin,TRESUsageInMinNode,"
    "TRESUsageInMinTask,TRESUsageInTot,TRESUsageOutMax,TRESUsageOutMaxNode,TRESUsageOutMaxTask,TRESUsageOutAve,"
    "TRESUsageOutTot";

// Unlike squeue's, these lists add up when an option is repeated.
template <auto List>
Result<> add_to_filter(Options& options, std::string_view list) {
  std::ranges::move(split_list(list), std::back_inserter(options.selection.filter.*List));
  return {};
}

template <auto List>
Result<> add_to_selection(Options& options, std::string_view list) {
  std::ranges::move(split_list(list), std::back_inserter(options.selection.*List));
  return {};
}

Result<> add_jobs(Options& options, std::string_view list) {
  for (const std::string_view entry : split_job_refs(list)) {
    const std::string_view job = entry.substr(0, entry.find('.'));
    if (!parse_step_ref(job)) {
      return kProgram.fatal(fmt::format("Bad job/step specified: {}", job), "write 7, 7_3 or 7.batch");
    }
    auto ref = parse_step_ref(entry);
    if (!ref) return kProgram.fatal(fmt::format("Bad step specified: {}", job), "a step is a number or batch");
    options.selection.steps.push_back(*std::move(ref));
  }
  return {};
}

Result<> add_users(Options& options, std::string_view list) {
  options.all_users = list == "-1";
  for (const std::string& name : split_list(options.all_users ? "" : list)) {
    const auto uid = os::parse_user(name);
    if (!uid) return kProgram.error("Invalid user id: " + name);
    options.selection.filter.users.push_back(*uid);
  }
  return {};
}

Result<> add_groups(Options& options, std::string_view list) {
  for (const std::string& name : split_list(list)) {
    const auto gid = os::parse_group(name);
    if (!gid) return kProgram.error("Invalid group id: " + name);
    options.selection.groups.push_back(*gid);
  }
  return {};
}

Result<> add_states(Options& options, std::string_view list) {
  auto& wanted = options.selection.states;
  for (const std::string& name : split_list(list)) {
    const auto states = parse_job_states(name);
    if (!states || states->size() > 1) return kProgram.fatal(fmt::format("unrecognized job state value '{}'", name));
    if (contains(*states, JobState::completing)) {
      return kProgram.fatal(fmt::format("job state {} is not supported / accounted", name));
    }
    if (!wanted) wanted.emplace();
    wanted->insert(wanted->end(), states->begin(), states->end());
  }
  return {};
}

Result<> add_flags(Options& options, std::string_view list) {
  for (const std::string& name : split_list(list)) {
    if (!contains(split("schedsubmit schedmain schedbackfill", ' '), to_lower(name))) {
      return kProgram.error("str_2_job_flags: Invalid job flag " + name, "use SchedSubmit, SchedMain or SchedBackfill");
    }
    options.selection.flags.push_back(name);
  }
  return {};
}

Result<> add_associations(Options& options, std::string_view list) {
  for (const std::string& text : split_list(list)) {
    const auto id = parse_number<std::uint32_t>(text);
    if (!id) return kProgram.error("Invalid association id: " + text, "sacctmgr show assoc format=id lists them");
    options.selection.associations.push_back(*id);
  }
  return {};
}

Result<> set_nodes(Options& options, std::string_view list) {
  auto names = expand_hosts(list);
  if (!names) return kProgram.error(names.error().problem, names.error().remedy);
  options.selection.filter.nodes = *std::move(names);
  return {};
}

template <auto End>
Result<> set_instant(Options& options, std::string_view text) {
  const auto instant = parse_instant(text, os::now(), Tense::past);
  TRY(instant);
  options.selection.*End = *instant;
  return {};
}

template <auto Range>
Result<> set_range(Options& options, std::string_view text) {
  const auto count = parse_node_count(text);
  if (!count) {
    const char* const kind = Range == &Selection::cpus ? "cpu" : "node";
    return kProgram.error(fmt::format("Invalid numeric value \"{}\" for requested {} range.", text, kind));
  }
  options.selection.*Range = {count->least, count->most};
  return {};
}

template <auto Limit>
Result<> set_time_limit(Options& options, std::string_view text) {
  options.selection.*Limit = parse_time_limit(text);
  if (!(options.selection.*Limit)) return kProgram.fatal("Invalid time limit specification");
  return {};
}

Result<> set_duplicates(Options& options, std::string_view /*value*/) {
  options.selection.all_attempts = true;
  return {};
}

Result<> add_format(Options& options, std::string_view list) {
  options.format = fmt::format("{},{}", options.format.value_or(""), list);
  return {};
}

template <bool EndsLine>
Result<> set_parsable(Options& options, std::string_view /*value*/) {
  options.delimiter_ends_line = EndsLine;
  return {};
}

Result<> set_unit(Options& options, std::string_view text) {
  const std::size_t index = std::string_view("KMGTP").find(to_upper(text.substr(0, 1)));
  if (text.empty() || index == std::string_view::npos) {
    return kProgram.error(fmt::format(
        "Invalid unit type '{}'. Possible options are 'KMGTP'\nsacct: fatal: Invalid unit type", text.substr(0, 1)));
  }
  options.unit = static_cast<SizeUnit>(std::to_underlying(SizeUnit::kibi) + index);
  return {};
}

constexpr auto kOptions = std::to_array<Option<Options>>({
    {{"jobs", 'j', "IDS", nullptr, "Only these jobs, tasks or steps, of any age"}, add_jobs},
    {{"starttime", 'S', "TIME", nullptr, "Only jobs since then"}, set_instant<&Selection::since>},
    {{"endtime", 'E', "TIME", nullptr, "Only jobs until then"}, set_instant<&Selection::until>},
    {{"state", 's', "STATES", nullptr, "Only jobs that were in these states meanwhile"}, add_states},
    {{"user", 'u', "USERS", nullptr, "Only these users' jobs"}, add_users},
    {{"uid", 0, "USERS"}, add_users},
    {{"allusers", 'a', nullptr, nullptr, "Every user's jobs"}, set_flag<&Options::all_users>},
    {{"group", 'g', "GROUPS", nullptr, "Only these groups' jobs"}, add_groups},
    {{"gid", 0, "GROUPS"}, add_groups},
    {{"name", 0, "NAMES", nullptr, "Only jobs of these names"}, add_to_filter<&JobFilter::names>},
    {{"partition", 'r', "NAMES", nullptr, "Only these partitions"}, add_to_filter<&JobFilter::partitions>},
    {{"accounts", 'A', "NAMES", nullptr, "Only these accounts"}, add_to_filter<&JobFilter::accounts>},
    {{"qos", 'q', "NAMES", nullptr, "Only these qualities of service"}, add_to_filter<&JobFilter::qos>},
    {{"wckeys", 'W', "KEYS", nullptr, "Only these workload keys"}, add_to_filter<&JobFilter::wckeys>},
    {{"nodelist", 'N', "NODES", nullptr, "Only jobs that ran on these nodes"}, set_nodes},
    {{"constraints", 'C', "FEATURES", nullptr, "Only jobs that name all these"},
     add_to_selection<&Selection::features>},
    {{"reason", 'R', "REASONS", nullptr, "Only jobs kept waiting by these"}, add_to_selection<&Selection::reasons>},
    {{"associations", 'x', "IDS", nullptr, "Only these associations"}, add_associations},
    {{"flags", 'F', "FLAGS", nullptr, "Only jobs started by SchedMain, SchedBackfill or SchedSubmit"}, add_flags},
    {{"nnodes", 'i', "N[-M]", nullptr, "Only jobs of so many nodes"}, set_range<&Selection::nodes>},
    {{"ncpus", 'I', "N[-M]", nullptr, "Only jobs of so many CPUs"}, set_range<&Selection::cpus>},
    {{"timelimit-min", 'k', "TIME", nullptr, "Only this time limit"}, set_time_limit<&Selection::min_time_limit>},
    {{"timelimit-max", 'K', "TIME", nullptr, "With -k, limits up to this"}, set_time_limit<&Selection::max_time_limit>},
    {{"clusters", 'M', "NAMES", "SLURM_CLUSTERS", "This cluster's name, or all"}, set_text<&Options::clusters>},
    {{"allclusters", 'L', nullptr, nullptr, "As --clusters=all"}, set_flag<&Options::all_clusters>},
    {{"allocations", 'X', nullptr, nullptr, "Leave steps out"}, set_flag<&Options::allocations_only>},
    {{"duplicates", 'D', nullptr, nullptr, "Every attempt of a requeued job"}, set_duplicates},
    {{"truncate", 'T', nullptr, nullptr, "Clip starts and ends to -S and -E"}, set_flag<&Options::truncate>},
    {{"format", 'o', "FIELDS", nullptr, "Columns: JobID,JobName%30,State%-16"}, add_format},
    {{"fields", 0, "FIELDS"}, add_format},
    {{"helpformat", 'e', nullptr, nullptr, "List the fields"}, set_flag<&Options::list_fields>},
    {{"help-fields"}, set_flag<&Options::list_fields>},
    {{"brief", 'b', nullptr, nullptr, "Id, state and exit code"}, set_flag<&Options::brief>},
    {{"long", 'l', nullptr, nullptr, "Many columns"}, set_flag<&Options::long_form>},
    {{"parsable", 'p', nullptr, nullptr, "End each value with |"}, set_parsable<true>},
    {{"parsable2", 'P', nullptr, nullptr, "Part the values with |"}, set_parsable<false>},
    {{"delimiter", 0, "TEXT", nullptr, "Use this in place of |"}, set_text<&Options::delimiter>},
    {{"noheader", 'n', nullptr, nullptr, "Leave the header out"}, set_flag<&Options::no_header>},
    {{"units", 0, "K|M|G|T|P", nullptr, "Give sizes in this unit"}, set_unit},
    {{"noconvert", 0, nullptr, nullptr, "Give sizes in the units they are kept in"}, set_flag<&Options::no_convert>},
    {{"json", 0, nullptr, nullptr, "Print JSON"}, set_flag<&Options::json>},
    {{"batch-script", 'B', nullptr, nullptr, "Print the scripts of the jobs of -j"}, set_flag<&Options::scripts>},
    {{"federation", 0, nullptr, nullptr, "No effect: there is one cluster"}, without_effect},
    {{"local", 0, nullptr, nullptr, "No effect: there is one cluster"}, without_effect},
    {{"use-local-uid", 0, nullptr, nullptr, "No effect: there is one cluster"}, without_effect},
    {{"whole-hetjob", 0, "[yes|no]", nullptr, "No effect: no job is heterogeneous"}, without_effect},
    {{"verbose", 'v', nullptr, nullptr, "No effect: there is no debugging output"}, without_effect},
    {{"completion", 'c'}, [](auto&, auto) -> Result<> { return kProgram.refuse("--completion", "leave it out"); }},
    {{"file", 'f', "FILE"}, [](auto&, auto) -> Result<> { return kProgram.refuse("--file", "leave it out"); }},
    {{"env-vars"}, [](auto&, auto) -> Result<> { return kProgram.refuse("--env-vars", "run env in the job"); }},
    {{"yaml"}, [](auto&, auto) -> Result<> { return kProgram.refuse("--yaml", "use --json"); }},
    {{"help", 'h', nullptr, nullptr, "Show this text"}, set_flag<&Options::help>},
    {{"usage"}, set_flag<&Options::help>},
    {{"version", 'V', nullptr, nullptr, "Show the version of Slurm that this follows"}, set_flag<&Options::version>},
});

// Root sees every user's jobs by default, and others their own unless they name jobs.
void settle_users(Options& options) {
  std::vector<Uid>& users = options.selection.filter.users;
  if (options.all_users) {
    users.clear();
  } else if (users.empty() && options.selection.steps.empty() && os::current_uid() != Uid::root) {
    users.push_back(os::current_uid());
  }
}

Result<> check_window(const Selection& selection) {
  const auto [since, until] = window_of(selection, os::now());
  if (unix_seconds(since) <= unix_seconds(until)) return {};
  return kProgram.error(
      fmt::format("Start time ({}) requested is after end time ({}).", format_instant(since), format_instant(until)),
      "give both -S and -E");
}

std::string field_list(const Options& options) {
  if (!options.format && !options.brief && !options.long_form) {
    return os::environment_variable("SACCT_FORMAT").value_or(std::string(kDefaultFields));
  }
  return fmt::format("{},{},{}", options.format.value_or(""), options.brief ? kBriefFields : "",
                     options.long_form ? kLongFields : "");
}

}  // namespace

Result<Options> parse_arguments(Arguments arguments) {
  Options options;
  const auto operands = read_options(kProgram, kOptions, arguments, options);
  TRY(operands);
  if (!operands->empty()) {
    return kProgram.error("Unknown arguments:\nsacct: error:  " + join(*operands, "\nsacct: error:  "),
                          "name jobs with -j, and part them with commas");
  }
  if (options.scripts && options.selection.steps.empty()) {
    return kProgram.fatal("When requesting job scripts you must also request specific jobs with the '-j' option.");
  }
  TRY(check_window(options.selection));
  settle_users(options);
  return options;
}

std::vector<OptionSyntax> option_syntax() {
  return syntax_of(kOptions);
}

Result<Columns> choose_columns(const Options& options) {
  std::optional<Delimiter> delimiter;
  if (options.delimiter_ends_line) delimiter = {options.delimiter, *options.delimiter_ends_line};
  auto columns = Columns::parse(field_list(options), headings(), std::move(delimiter));
  if (columns) return columns;
  const Error& error = columns.error();
  if (error.code == Errc::unsupported) return kProgram.fatal(error.problem);
  return kProgram.error(error.problem, "sacct --helpformat lists the fields");
}

}  // namespace slipway::cli::slurm::history
