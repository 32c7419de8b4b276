#include "cli/slurm/queue/options.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "cli/slurm/queue/fields.hpp"
#include "os/host.hpp"
#include "os/users.hpp"

namespace slipway::cli::slurm::queue {
namespace {

constexpr std::string_view kAllJobFields =
    "%a|%b|%c|%d|%e|%f|%g|%h|%i|%j|%k|%l|%m|%n|%o|%p|%q|%r|%s|%t|%u|%v|%w|%x|%y|%z|"
    "%A|%B|%C|%D|%E|%F|%G|%H|%I|%J|%K|%L|%M|%N|%O|%P|%Q|%R|%S|%T|%U|%V|%W|%X|%Y|%Z";
constexpr std::string_view kAllStepFields = "%b|%i|%j|%l|%u|%A|%M|%N|%P|%S|%U|";

Result<> set_jobs(Options& options, std::string_view list) {
  options.by_job = true;
  if (!list.empty()) options.jobs = list;
  return {};
}

Result<> set_steps(Options& options, std::string_view list) {
  options.steps = true;
  if (!list.empty()) options.step_ids = list;
  return {};
}

Result<> set_me(Options& options, std::string_view /*value*/) {
  options.users = fmt::format("{}", os::current_uid());
  return {};
}

Result<> set_hide(Options& options, std::string_view /*value*/) {
  options.show_hidden = false;
  return {};
}

Result<> set_letters(Options& options, std::string_view format) {
  if (options.field_names) return kProgram.error("-o (--format) is incompatible with -O (--Format)");
  options.letters = format;
  return {};
}

Result<> set_field_names(Options& options, std::string_view format) {
  if (options.letters) return kProgram.error("-O (--Format) is incompatible with -o (--format)");
  options.field_names = format;
  return {};
}

Result<> set_interval(Options& options, std::string_view text) {
  options.interval = parse_interval(text);
  if (!options.interval) return kProgram.error(fmt::format("--iterate={}\n", text), "give a number of seconds");
  return {};
}

Result<> refuse_yaml(Options& /*options*/, std::string_view /*value*/) {
  return kProgram.refuse("--yaml", "use --json, which YAML parsers also read");
}

constexpr auto kOptions = std::to_array<Option<Options>>({
    {{"jobs", 'j', "[IDS]", nullptr, "Only these jobs, arrays or tasks"}, set_jobs},
    {{"user", 'u', "USERS", "SQUEUE_USERS", "Only these users' jobs"}, set_text<&Options::users>},
    {{"users", 'U', "USERS"}, set_text<&Options::users>},
    {{"me", 0, nullptr, nullptr, "Only your own jobs"}, set_me},
    {{"states", 't', "STATES", "SQUEUE_STATES", "Only these states, or all"}, set_text<&Options::states>},
    {{"name", 'n', "NAMES", "SQUEUE_NAMES", "Only jobs of these names"}, set_text<&Options::names>},
    {{"partitions", 'p', "NAMES", "SQUEUE_PARTITION", "Only these partitions"}, set_text<&Options::partitions>},
    {{"accounts", 'A', "NAMES", "SQUEUE_ACCOUNT", "Only these accounts"}, set_text<&Options::accounts>},
    {{"qos", 'q', "NAMES", "SQUEUE_QOS", "Only these qualities of service"}, set_text<&Options::qos>},
    {{"reservation", 'R', "NAME", nullptr, "Only this reservation"}, set_text<&Options::reservation>},
    {{"licenses", 'L', "NAMES", "SQUEUE_LICENSES", "Only jobs with these licences"}, set_text<&Options::licenses>},
    {{"nodelist", 'w', "NODES", nullptr, "Only jobs on these nodes"}, set_text<&Options::nodes>},
    {{"nodes", 0, "NODES"}, set_text<&Options::nodes>},
    {{"node", 0, "NODES"}, set_text<&Options::nodes>},
    {{"all", 'a', nullptr, "SQUEUE_ALL", "Include hidden partitions"}, set_flag<&Options::show_hidden>},
    {{"hide", 0, nullptr, nullptr, "Leave hidden partitions out, as by default"}, set_hide},
    {{"clusters", 'M', "NAMES", "SLURM_CLUSTERS", "This cluster's name, or all"}, set_text<&Options::clusters>},
    {{"steps", 's', "[IDS]", nullptr, "List steps, not jobs"}, set_steps},
    {{"start", 0, nullptr, nullptr, "List waiting jobs by their expected start"}, set_flag<&Options::start>},
    {{"array", 'r', nullptr, "SQUEUE_ARRAY", "A line for each task of an array"}, set_flag<&Options::each_task>},
    {{"priority", 'P', nullptr, "SQUEUE_PRIORITY", "A line for each partition that a job waits in"},
     set_flag<&Options::each_partition>},
    {{"format", 'o', "FORMAT", nullptr, "Columns by letter: \"%.10i %j %T\""}, set_letters},
    {{"Format", 'O', "FIELDS", nullptr, "Columns by name: JobID:10,Name,State"}, set_field_names},
    {{"long", 'l', nullptr, nullptr, "Full states, and time limits"}, set_flag<&Options::long_form>},
    {{"only-job-state", 0, nullptr, nullptr, "Only ids and states"}, set_flag<&Options::only_state>},
    {{"json", 0, nullptr, nullptr, "Print JSON"}, set_flag<&Options::json>},
    {{"sort", 'S', "KEYS", "SQUEUE_SORT", "Sort by letters or names; -KEY descends"}, set_text<&Options::sort>},
    {{"noheader", 'h', nullptr, nullptr, "Leave the header out"}, set_flag<&Options::no_header>},
    {{"noconvert", 0, nullptr, nullptr, "Keep sizes in mebibytes"}, set_flag<&Options::no_convert>},
    {{"iterate", 'i', "SECONDS", nullptr, "List again at this interval"}, set_interval},
    {{"array-unique", 0, nullptr, nullptr, "No effect: tasks that differ always have their own lines"}, without_effect},
    {{"federation", 0, nullptr, nullptr, "No effect: there is one cluster"}, without_effect},
    {{"local", 0, nullptr, nullptr, "No effect: there is one cluster"}, without_effect},
    {{"sibling", 0, nullptr, nullptr, "No effect: there is one cluster"}, without_effect},
    {{"verbose", 'v', nullptr, nullptr, "No effect: there is no debugging output"}, without_effect},
    {{"yaml"}, refuse_yaml},
    {{"help", 0, nullptr, nullptr, "Show this text"}, set_flag<&Options::help>},
    {{"usage"}, set_flag<&Options::help>},
    {{"version", 'V', nullptr, nullptr, "Show the version of Slurm that this follows"}, set_flag<&Options::version>},
});

// The values of -j and -s are optional, so getopt_long leaves one that follows a space among the operands.
Result<> take_operands(Options& options, const std::vector<std::string>& operands) {
  for (const std::string& operand : operands) {
    if (options.by_job && !options.jobs) {
      options.jobs = operand;
    } else if (options.steps && !options.step_ids) {
      options.step_ids = operand;
    } else {
      return kProgram.error("Unrecognized option: " + operand, "name jobs with -j, and part them with commas");
    }
  }
  return {};
}

// As when a script's variable is empty, which must not be taken to mean every job.
bool is_empty_job_list(const std::string& argument) {
  return argument.starts_with("--j") && argument.ends_with('=');
}

Layout letters_layout(std::string_view format, bool steps) {
  if (format != "%all") return parse_letters(format);
  return parse_letters(steps ? kAllStepFields : kAllJobFields);
}

bool is_field_name(std::string_view word) {
  return word.size() > 2 && (find_field(job_fields(), word) != nullptr || find_field(step_fields(), word) != nullptr);
}

}  // namespace

Result<Options> parse_arguments(Arguments arguments) {
  Options options;
  const auto operands = read_options(kProgram, kOptions, arguments, options);
  TRY(operands);
  TRY(take_operands(options, *operands));
  if (!options.jobs && std::ranges::any_of(arguments, is_empty_job_list)) options.jobs = "";
  if (options.letters && options.long_form) {
    return kProgram.fatal("Options -o(--format) and -l(--long) are mutually exclusive. Please remove one and retry.");
  }
  return options;
}

std::vector<OptionSyntax> option_syntax() {
  return syntax_of(kOptions);
}

Layout choose_layout(const Options& options) {
  if (options.letters) return letters_layout(*options.letters, options.steps);
  if (options.field_names) return parse_names(*options.field_names);
  if (options.steps) return parse_letters("%.15i %.8j %.9P %.8u %.9M %N");
  if (options.start) return parse_letters("%.18i %.9P %.8j %.8u %.2t %.19S %.6D %20Y %R");
  if (options.long_form) return parse_letters("%.18i %.9P %.8j %.8u %.8T %.10M %.9l %.6D %R");
  if (options.only_state) return parse_letters("%.18i %.2t");
  if (const auto format = os::environment_variable("SQUEUE_FORMAT")) return letters_layout(*format, false);
  if (const auto format = os::environment_variable("SQUEUE_FORMAT2")) return parse_names(*format);
  return parse_letters("%.18i %.9P %.8j %.8u %.2t %.10M %.6D %R");
}

Result<std::vector<SortKey>> choose_sort_keys(const Options& options) {
  const char* const for_jobs = options.start ? "S,i" : "P,t,-p";
  auto keys = parse_sort_keys(options.sort.value_or(options.steps ? "P,i" : for_jobs), is_field_name);
  for (const SortKey& key : keys) {
    if (!find_field(job_fields(), key.field) && !(options.steps && find_field(step_fields(), key.field))) {
      return kProgram.error("Invalid sort specification: " + key.field, "sort by the letters of -o or the names of -O");
    }
  }
  return keys;
}

}  // namespace slipway::cli::slurm::queue
