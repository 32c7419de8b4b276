#include "cli/gridengine/watch/status/qstat_options.hpp"

#include <fmt/core.h>

#include <array>

#include "base/text.hpp"
#include "cli/gridengine/syntax/option_files.hpp"
#include "os/files.hpp"
#include "os/host.hpp"
#include "os/text_files.hpp"

namespace slipway::cli::gridengine::watch {
namespace {

constexpr std::string_view kStatusUsage = "qstat [options]";
constexpr std::size_t kMaxDefaultsBytes = 1 << 20;

Result<> set_grouping(StatusOptions& options, std::string_view letters) {
  if (const std::size_t wrong = letters.find_first_not_of("cdt,"); wrong != std::string_view::npos) {
    return fail(Errc::invalid_input, fmt::format("wrong character '{}' for -g option", letters[wrong]),
                "choose from c, d and t");
  }
  options.summary = options.summary || letters.contains('c');
  options.each_task = options.each_task || letters.contains('d');
  options.each_slot = options.each_slot || letters.contains('t');
  return {};
}

Result<> set_job_states(StatusOptions& options, std::string_view letters) {
  const auto states = parse_wanted_states(letters);
  TRY(states);
  options.job_states = *states;
  return {};
}

Result<> set_jobs(StatusOptions& options, std::string_view list) {
  options.jobs = split_items(list);
  return {};
}

Result<> show_queue_resources(StatusOptions& options, std::string_view list) {
  options.by_queue = true;
  options.shown_resources = split_items(list);
  return {};
}

// Where Grid Engine cannot hear a host it also raises the alarm, so that is the state that people ask about.
Result<> explain_states(StatusOptions& options, std::string_view states) {
  options.by_queue = true;
  options.explained_states += states;
  if (states.contains('a')) options.explained_states += 'u';
  return check_queue_states(states, "acduADE");
}

Result<> show_slot_tasks(StatusOptions& options, std::string_view /*value*/) {
  options.each_slot = true;
  options.slot_tasks = true;
  return {};
}

constexpr auto kStatusSwitches = std::to_array<Option<StatusOptions>>({
    {{"j", 0, "[job_identifier_list]", nullptr, "all about these jobs; with none, why jobs wait"}, set_jobs},
    {{"u", 0, "user_list", nullptr, "the jobs of these users, not your own; '*' is everybody"},
     add_items<&StatusOptions::owners>},
    {{"s", 0, "{p|r|s|z|hu|ho|hs|hd|hj|ha|h|a}", nullptr, "only pending, running, suspended, finished or held jobs"},
     set_job_states},
    {{"r", 0, nullptr, nullptr, "add what each job asked for"}, set_flag<&JobLayout::requests>},
    {{"ncb", 0, nullptr, nullptr, "leave the binding out of that"}, set_flag<&JobLayout::no_binding>},
    {{"ext", 0, nullptr, nullptr, "add the project, the use so far and the fair share"},
     set_flag<&JobLayout::extended>},
    {{"pri", 0, nullptr, nullptr, "add the parts of the priority"}, set_flag<&JobLayout::priority>},
    {{"urg", 0, nullptr, nullptr, "add what size and waiting give to the priority"}, set_flag<&JobLayout::urgency>},
    {{"g", 0, "{c|d|t}", nullptr, "a row for each queue (c), array task (d) or slot (t)"}, set_grouping},
    {{"t", 0, nullptr, nullptr, "as -g t, with the tasks that run in the slots"}, show_slot_tasks},
    {{"f", 0, nullptr, nullptr, "list the queue instances, with their jobs"}, set_flag<&JobLayout::by_queue>},
    {{"F", 0, "[resource_list]", nullptr, "as -f, with their resources"}, show_queue_resources},
    {{"explain", 0, "{a|c|d|u|A|D|E}", nullptr, "as -f, with why they are in these states"}, explain_states},
    {{"ne", 0, nullptr, nullptr, "leave idle queue instances out of -f"}, set_flag<&StatusOptions::hide_empty>},
    {{"xml", 0, nullptr, nullptr, "print XML"}, set_flag<&StatusOptions::xml>},
    {{"help", 0, nullptr, nullptr, "print this text"}, set_flag<&StatusOptions::help>},
});

std::vector<Option<StatusOptions>> status_table() {
  std::vector table(kStatusSwitches.begin(), kStatusSwitches.end());
  std::ranges::copy(kQueueSwitches<StatusOptions>, std::back_inserter(table));
  return table;
}

// The weakest first.
std::vector<std::string> defaults_files() {
  std::vector paths{cluster_option_file("sge_qstat")};
  if (const auto home = os::environment_variable("HOME")) paths.push_back(*home + "/.sge_qstat");
  std::erase_if(paths, [](const std::string& path) { return !os::exists(path); });
  return paths;
}

Result<std::vector<ScannedOption>> scan_defaults(const std::string& path, std::span<const OptionSyntax> table) {
  const auto text = os::read_text_file(path, kMaxDefaultsBytes);
  if (!text) return as_error(text.error());
  std::vector<std::string> words;
  for (const std::string_view line : split(*text, '\n')) {
    std::ranges::move(split_option_line(line), std::back_inserter(words));
  }
  auto options = scan_command(kStatusUsage, table, words);
  if (!options) return fail(options.error().code, fmt::format("{} in {}", options.error().problem, path));
  return options;
}

void lay_over(std::vector<ScannedOption>& options, const std::vector<ScannedOption>& stronger) {
  std::erase_if(options, [&](const ScannedOption& option) {
    return std::ranges::find(stronger, option.row, &ScannedOption::row) != stronger.end();
  });
  options.insert(options.end(), stronger.begin(), stronger.end());
}

}  // namespace

Result<StatusOptions> read_status_options(Arguments arguments) {
  const auto table = status_table();
  const auto syntax = syntax_of(table);
  std::vector<ScannedOption> chosen;
  for (const std::string& path : defaults_files()) {
    const auto defaults = scan_defaults(path, syntax);
    TRY(defaults);
    lay_over(chosen, *defaults);
  }
  const auto typed = scan_command(kStatusUsage, syntax, arguments);
  TRY(typed);
  lay_over(chosen, *typed);

  StatusOptions options;
  TRY(apply_options(table, chosen, options));
  return options;
}

std::string describe_status_options() {
  return describe_switches(kStatusUsage, syntax_of(status_table()));
}

}  // namespace slipway::cli::gridengine::watch
