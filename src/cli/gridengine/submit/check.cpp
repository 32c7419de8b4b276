// `slipway check`: reads a script as qsub would, with no cluster.
#include <fmt/core.h>

#include <algorithm>

#include "base/saved_text.hpp"
#include "base/text.hpp"
#include "cli/common/script_check.hpp"
#include "cli/gridengine/commands.hpp"
#include "cli/gridengine/submit/names.hpp"
#include "cli/gridengine/submit/reading.hpp"
#include "cli/gridengine/submit/summary.hpp"
#include "cli/gridengine/syntax/values.hpp"
#include "grid/resources.hpp"
#include "os/files.hpp"

namespace slipway::cli::gridengine {
namespace {

using Findings = std::vector<Finding>;

Finding refused_by_qsub(const Error& error, std::size_t line) {
  return {line, fmt::format("qsub will refuse the job: {}", error.problem), error.remedy};
}

void check_resources(Findings& findings, const Choice& choice) {
  for (const auto& [name, value] : parse_resource_list(choice.value).value_or(std::vector<NamedValue>{})) {
    const grid::Resource* const resource = grid::find_resource(grid::standard_resources(), name);
    if (resource == nullptr) {
      findings.push_back({choice.place.line, fmt::format("the site must define the resource \"{}\"", name),
                          "'qconf -sc' lists those of a cluster"});
    } else if (const auto checked = grid::check_value(*resource, value); !checked) {
      findings.push_back(refused_by_qsub(checked.error(), choice.place.line));
    }
  }
}

void check_choice(Findings& findings, const Choice& choice) {
  const std::size_t line = choice.place.line;
  const std::string_view word = split(choice.value, ' ').front();
  if (choice.name() == "l") check_resources(findings, choice);
  if (choice.name() == "pe" && word != "smp" && word != "mpi") {
    findings.push_back({line, fmt::format("the site must define the parallel environment \"{}\"", word),
                        "smp and mpi exist by default, and 'qconf -spl' lists those of a cluster"});
  }
  if (choice.name() == "C") findings.push_back({line, "-C has no effect in a directive", "give it to qsub itself"});
}

void check_lone_soft(Findings& findings, std::span<const Choice> choices) {
  for (std::size_t i = 0; i < choices.size(); ++i) {
    if (choices[i].name() != "soft" || (i + 1 < choices.size() && choices[i + 1].is_soft)) continue;
    findings.push_back({choices[i].place.line, "-soft lasts only to the end of its line", "write -soft -l NAME=VALUE"});
  }
}

bool starts_with_option(std::string_view text) {
  return trim(text).starts_with('-');
}

// "# $ -cwd", and "#$ -cwd" that is indented.
void check_near_misses(Findings& findings, std::string_view script) {
  std::size_t number = 0;
  for (const std::string_view line : split(text_part(script), '\n')) {
    ++number;
    if (line.starts_with(kDirectivePrefix) || !trim(line).starts_with('#')) continue;
    const std::string_view comment = trim(trim(line).substr(1));
    if (!comment.starts_with('$') || !starts_with_option(comment.substr(1))) continue;
    findings.push_back({number, "this line is a comment", "a directive has #$ as its first two characters"});
  }
}

Result<> check_whole_job(Draft& draft, const JobScript& script) {
  TRY(settle_options(draft));
  if (!draft.spec().name.empty()) return check_job_name(draft.spec().name);
  return script.path.empty() ? Result<>() : check_job_name(os::name_of(script.path));
}

UnderstoodDirective understood(const Choice& choice, std::string_view script) {
  const std::string help = choice.option->syntax.help ? choice.option->syntax.help : "";
  return {choice.place.line, to_string(choice), choice.place.file == script ? "" : choice.place.file,
          help.starts_with("no effect") ? help : ""};
}

void add_request(ScriptReport& report, Draft draft) {
  // -V would fill the page.
  if (draft.exports_all) draft.request.environment = {"(all of the submitter's)"};
  for (const auto& [name, value] : facts_of(draft)) {
    report.request.emplace_back(name, value);
  }
}

}  // namespace

bool has_directives(std::string_view script) {
  const std::string text = with_plain_spaces(text_part(script));
  return std::ranges::any_of(split(text, '\n'), [](std::string_view line) {
    return line.starts_with(kDirectivePrefix) && starts_with_option(line.substr(kDirectivePrefix.size()));
  });
}

ScriptReport check_script(const JobScript& script) {
  if (is_utf16(script.text)) {
    const Error error = check_is_text(script.text).error();
    return {.errors = {{.problem = error.problem, .remedy = error.remedy}}};
  }
  const Reading directives = read_directives(Submitter::qsub, script, kDirectivePrefix);
  Draft draft = blank_draft(Submitter::qsub);
  ScriptReport report{.name_width = 30};
  Findings& findings = report.warnings;
  for (Refusal& refusal : apply_readings({&directives, 1}, draft)) {
    if (refusal.fault == Fault::request) {
      findings.push_back(refused_by_qsub(refusal.error, refusal.place.line));
    } else {
      auto& [error, fault, place] = refusal;
      std::ranges::replace(error.problem, '\n', ' ');
      report.errors.push_back({place.line, std::string(trim(error.problem)), error.remedy, place.file});
    }
  }
  if (const auto sound = check_whole_job(draft, script); !sound) findings.push_back(refused_by_qsub(sound.error(), 0));
  report.directives.emplace();
  for (const Choice& choice : directives.choices) {
    report.directives->push_back(understood(choice, script.name()));
    check_choice(findings, choice);
  }
  check_lone_soft(findings, directives.choices);
  check_near_misses(findings, with_plain_spaces(script.text));
  check_spaces_in_commands(findings, script.text);
  std::ranges::stable_sort(findings, {}, &Finding::line);
  if (report.errors.empty()) add_request(report, draft);
  return report;
}

}  // namespace slipway::cli::gridengine
