#include "cli/common/script_check.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/text.hpp"
#include "cli/common/console.hpp"
#include "cli/common/json.hpp"
#include "cli/common/printable.hpp"
#include "cli/common/subcommand.hpp"

namespace slipway::cli {
namespace {

constexpr About kAboutCheck{
    "slipway check",
    "Shows how the directives of a job script are understood, and points out those that would be ignored or refused.\n"
    "A script with #$ lines and no #SBATCH lines is read as by qsub, and any other as by sbatch, unless --as says.\n"
    "It needs no cluster. The exit status is 0 if the directives parse. The script - is standard input.",
    "SCRIPT...", "slipway check job.sh\nslipway check --as=qsub scripts/*.sh"};

struct CheckOptions {
  std::span<const ScriptDialect> all;
  std::span<const ScriptDialect> chosen;
  bool json = false;
};

Result<> choose_dialect(CheckOptions& options, std::string_view command) {
  const auto named = std::ranges::find(options.all, command, &ScriptDialect::command);
  if (named == options.all.end()) {
    return fail(Errc::invalid_input, fmt::format("'{}' submits no scripts", command), "choose sbatch or qsub");
  }
  options.chosen = {named, 1};
  return {};
}

constexpr auto kCheckOptions = std::to_array<Option<CheckOptions>>({
    {{.name = "as", .value = "COMMAND", .help = "Read it as sbatch or as qsub would"}, choose_dialect},
    {{.name = "json", .help = "Print JSON"}, set_flag<&CheckOptions::json>},
});

struct CheckedScript {
  std::string name;
  std::string_view command;
  ScriptReport report;
};

CheckedScript check_one_script(std::span<const ScriptDialect> dialects, const std::string& path) {
  const auto script = read_job_script(path == "-" ? "" : path);
  if (!script) return {path, "", {.errors = {{.problem = script.error().problem, .remedy = script.error().remedy}}}};
  const auto found = std::ranges::find_if(dialects, [&](auto& each) { return each.has_directives(script->text); });
  const ScriptDialect& dialect = found == dialects.end() ? dialects.front() : *found;
  return {std::string(script->name()), dialect.command, dialect.check(*script)};
}

std::string format_finding(const std::string& script, std::string_view severity, const Finding& finding) {
  std::string place = finding.file.empty() ? script : finding.file;
  if (finding.line != 0) place += fmt::format(":{}", finding.line);
  std::string text = without_controls(fmt::format("{}: {}: {}", place, severity, finding.problem));
  if (!finding.remedy.empty()) text += "\n  hint: " + without_controls(finding.remedy);
  return text;
}

void print_understood(const std::string& script, const std::vector<UnderstoodDirective>& directives) {
  print(fmt::format("{}: {}\n", printable(script), directives.empty() ? "no directives" : "directives"));
  for (const UnderstoodDirective& directive : directives) {
    std::string text = directive.text;
    if (!directive.file.empty()) text += fmt::format("  (in {})", directive.file);
    if (!directive.note.empty()) text += fmt::format("  ({})", directive.note);
    print(fmt::format("  line {:<4}{}\n", directive.line, printable(text)));
  }
}

void print_checked(const CheckedScript& script) {
  const ScriptReport& report = script.report;
  if (report.directives) print_understood(script.name, *report.directives);
  if (!report.request.empty()) print("The job asks for\n");
  for (const auto& [name, value] : report.request) {
    print(fmt::format("  {:{}}{}\n", name, report.name_width, printable(value)));
  }
  for (const Finding& finding : report.warnings) {
    print(format_finding(script.name, "warning", finding) + '\n');
  }
  for (const Finding& finding : report.errors) {
    print_error(format_finding(script.name, "error", finding));
  }
}

void add_findings(JsonWriter& json, const std::string& script, const std::vector<Finding>& findings) {
  json.begin_array();
  for (const auto& [line, problem, remedy, file] : findings) {
    json.begin_object().field("file", file.empty() ? script : file).field("line", line);
    json.field("problem", problem).field("remedy", remedy).end();
  }
  json.end();
}

void add_checked(JsonWriter& json, const CheckedScript& script) {
  const ScriptReport& report = script.report;
  json.begin_object().field("script", script.name).field("command", script.command);
  json.field("sound", report.errors.empty()).key("directives").begin_array();
  for (const auto& [line, text, file, note] : report.directives.value_or(std::vector<UnderstoodDirective>())) {
    json.begin_object().field("file", file.empty() ? script.name : file).field("line", line);
    json.field("text", text).field("note", note).end();
  }
  json.end().key("request").begin_object();
  for (const auto& [name, value] : report.request) {
    json.field(name, value);
  }
  add_findings(json.end().key("warnings"), script.name, report.warnings);
  add_findings(json.key("errors"), script.name, report.errors);
  json.end();
}

}  // namespace

void check_spaces_in_commands(std::vector<Finding>& findings, std::string_view script) {
  std::size_t number = 0;
  for (const std::string_view line : split(text_part(script), '\n')) {
    ++number;
    if (trim(line).starts_with('#') || !line.contains("\u00A0")) continue;
    findings.push_back(
        {number, "this line holds a non-breaking space, which a shell takes for a letter", "type a plain space"});
  }
}

int check_scripts(std::span<const ScriptDialect> dialects, Arguments arguments) {
  if (show_help(kAboutCheck, syntax_of(kCheckOptions), arguments)) return 0;
  CheckOptions options{dialects, dialects};
  const auto paths = parse_options(kCheckOptions, arguments, options);
  if (!paths) return report_failure(kAboutCheck, paths.error(), 2);
  if (paths->empty()) return report_failure(kAboutCheck, {.problem = "name a job script"}, 2);

  JsonWriter json;
  json.begin_object().key("scripts").begin_array();
  bool all_sound = true;
  for (const std::string& path : *paths) {
    const CheckedScript script = check_one_script(options.chosen, path);
    all_sound = all_sound && script.report.errors.empty();
    options.json ? add_checked(json, script) : print_checked(script);
  }
  if (options.json) print(json.end().end().text());
  return all_sound ? 0 : 1;
}

}  // namespace slipway::cli
