#include "cli/slurm/info/options.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/host_list.hpp"
#include "cli/slurm/info/fields.hpp"
#include "os/host.hpp"

namespace slipway::cli::slurm::info {
namespace {

constexpr std::string_view kAllFields =
    "%a|%b|%c|%d|%e|%f|%g|%h|%l|%m|%n|%o|%p|%r|%s|%t|%u|%v|%w|%z|"
    "%A |%B |%C |%D |%E |%F |%G |%H |%I |%L |%M |%N |%O |%P |%R |%S |%T |%U |%V |%X |%Y |%Z ";

Result<> set_partitions(Options& options, std::string_view list) {
  options.partitions = split_list(list);
  return {};
}

Result<> set_nodes(Options& options, std::string_view list) {
  auto names = expand_hosts(list);
  if (!names) return kProgram.error(fmt::format("'{}' invalid entry for --nodes", list), names.error().problem);
  std::ranges::sort(*names);
  options.nodes = *std::move(names);
  return {};
}

Result<> set_states(Options& options, std::string_view list) {
  auto filter = StateFilter::parse(list);
  if (!filter) {
    return kProgram.error(fmt::format("{}\nsinfo: error: valid states: {}", filter.error().problem, kStatesAsListed));
  }
  options.states = *std::move(filter);
  return {};
}

Result<> set_hide(Options& options, std::string_view /*value*/) {
  options.show_hidden = false;
  return {};
}

Result<> set_letters(Options& options, std::string_view format) {
  options.layout = parse_letters(format == "%all" ? kAllFields : format);
  return check_layout(*options.layout, kProgram.name);
}

Result<> set_field_names(Options& options, std::string_view format) {
  options.layout = equals_ignoring_case(format, "all") ? parse_letters(kAllFields) : parse_names(format);
  return check_layout(*options.layout, kProgram.name);
}

Result<> set_interval(Options& options, std::string_view text) {
  options.interval = parse_interval(text);
  if (options.interval) return {};
  return kProgram.error(fmt::format("Error: invalid entry for --iterate={}", text), "give a number of seconds");
}

Result<> refuse_yaml(Options& /*options*/, std::string_view /*value*/) {
  return kProgram.refuse("--yaml", "use --json, which YAML parsers also read");
}

constexpr auto kOptions = std::to_array<Option<Options>>({
    {{"partition", 'p', "NAMES", "SINFO_PARTITION", "Only these partitions"}, set_partitions},
    {{"nodes", 'n', "NODES", nullptr, "Only these nodes"}, set_nodes},
    {{"states", 't', "STATES", nullptr, "Only nodes in any of A,B or in all of A&B"}, set_states},
    {{"dead", 'd', nullptr, nullptr, "Only nodes that do not respond"}, set_flag<&Options::dead>},
    {{"responding", 'r', nullptr, nullptr, "Only nodes that respond"}, set_flag<&Options::responding>},
    {{"all", 'a', nullptr, "SINFO_ALL", "Include hidden partitions"}, set_flag<&Options::show_hidden>},
    {{"hide", 0, nullptr, nullptr, "Leave hidden partitions out, as by default"}, set_hide},
    {{"clusters", 'M', "NAMES", "SLURM_CLUSTERS", "This cluster's name, or all"}, set_text<&Options::clusters>},
    {{"Node", 'N', nullptr, nullptr, "A line for each node of each partition"}, set_flag<&Options::each_node>},
    {{"summarize", 's', nullptr, nullptr, "A line for each partition"}, set_flag<&Options::summary>},
    {{"list-reasons", 'R', nullptr, nullptr, "Why nodes are down or drained"}, set_flag<&Options::reasons>},
    {{"reservation", 'T', nullptr, nullptr, "List reservations"}, set_flag<&Options::reservations>},
    {{"exact", 'e', nullptr, nullptr, "Keep nodes of different sizes apart"}, set_flag<&Options::exact>},
    {{"format", 'o', "FORMAT", nullptr, "Columns by letter: \"%P %.6D %N\""}, set_letters},
    {{"Format", 'O', "FIELDS", nullptr, "Columns by name: NodeList:10,Gres"}, set_field_names},
    {{"long", 'l', nullptr, nullptr, "More columns"}, set_flag<&Options::long_form>},
    {{"json", 0, nullptr, nullptr, "Print the nodes as JSON"}, set_flag<&Options::json>},
    {{"sort", 'S', "KEYS", "SINFO_SORT", "Sort by letters or names; -KEY descends"}, set_text<&Options::sort>},
    {{"noheader", 'h', nullptr, nullptr, "Leave the header out"}, set_flag<&Options::no_header>},
    {{"iterate", 'i', "SECONDS", nullptr, "List again at this interval"}, set_interval},
    {{"noconvert", 0, nullptr, nullptr, "No effect: sizes are always in mebibytes"}, without_effect},
    {{"federation", 0, nullptr, nullptr, "No effect: there is one cluster"}, without_effect},
    {{"local", 0, nullptr, nullptr, "No effect: there is one cluster"}, without_effect},
    {{"verbose", 'v', nullptr, nullptr, "No effect: there is no debugging output"}, without_effect},
    {{"yaml"}, refuse_yaml},
    {{"help", 0, nullptr, nullptr, "Show this text"}, set_flag<&Options::help>},
    {{"usage"}, set_flag<&Options::help>},
    {{"version", 'V', nullptr, nullptr, "Show the version of Slurm that this follows"}, set_flag<&Options::version>},
});

std::string_view standard_format(const Options& options) {
  if (options.summary) return "%9P %.5a %.10l %.16F %N";
  if (options.each_node && options.long_form) return "%9N %.6D %.9P %.11T %4c %.8z %.6m %.8d %.6w %.8f %20E";
  if (options.each_node) return "%9N %.6D %.9P %6t";
  if (options.reasons) return options.long_form ? "%20E %12U %19H %6t %N" : "%20E %9u %19H %N";
  if (options.long_form) return "%9P %.5a %.10l %.10s %.4r %.8h %.10g %.6D %.11T %N";
  return "%9P %.5a %.10l %.6D %.6t %N";
}

bool is_field_name(std::string_view word) {
  return word == kConfiguredOrder || (word.size() > 2 && find_field(fields(), word) != nullptr);
}

}  // namespace

Result<Options> parse_arguments(Arguments arguments) {
  Options options;
  TRY(read_options(kProgram, kOptions, arguments, options));
  if (options.layout && options.long_form) {
    return kProgram.fatal("Options -o(--format) and -l(--long) are mutually exclusive. Please remove one and retry.");
  }
  if (options.reasons && !options.states) TRY(set_states(options, "down,drain"));

  const auto format = os::environment_variable("SINFO_FORMAT");
  if (format && !options.layout && !options.summary && !options.each_node && !options.reasons) {
    TRY(set_letters(options, *format));
  }
  return options;
}

std::vector<OptionSyntax> option_syntax() {
  return syntax_of(kOptions);
}

Layout standard_layout(const Options& options) {
  return parse_letters(standard_format(options));
}

std::vector<SortKey> choose_sort_keys(const Options& options) {
  return parse_sort_keys(options.sort.value_or(options.each_node ? "N" : "#P,-t"), is_field_name);
}

}  // namespace slipway::cli::slurm::info
