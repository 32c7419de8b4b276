#include "cli/slurm/submit/pitfalls.hpp"

#include <fmt/core.h>

#include "base/saved_text.hpp"
#include "cli/slurm/syntax/mail_types.hpp"

namespace slipway::cli::slurm {
namespace {

using Findings = std::vector<Finding>;

struct LookAlike {
  std::string_view character;
  std::string_view name;
  std::string_view remedy;
};

constexpr std::string_view kUsePlainDashes = "type plain dashes: - or --";
constexpr std::string_view kUsePlainQuotes = "type plain quotes: \" or '";

// What word processors and web pages put in place of ASCII.
constexpr std::array kLookAlikes{
    LookAlike{"\u2010", "a typographic dash", kUsePlainDashes},
    LookAlike{"\u2011", "a typographic dash", kUsePlainDashes},
    LookAlike{"\u2013", "a typographic dash", kUsePlainDashes},
    LookAlike{"\u2014", "a typographic dash", kUsePlainDashes},
    LookAlike{"\u2212", "a typographic dash", kUsePlainDashes},
    LookAlike{"\u2018", "a typographic quote", kUsePlainQuotes},
    LookAlike{"\u2019", "a typographic quote", kUsePlainQuotes},
    LookAlike{"\u201C", "a typographic quote", kUsePlainQuotes},
    LookAlike{"\u201D", "a typographic quote", kUsePlainQuotes},
};

void check_characters(Findings& findings, std::string_view options, std::size_t line) {
  const std::string text = join(split_directive(options).value_or(std::vector<std::string>{}), " ");
  const auto* const found =
      std::ranges::find_if(kLookAlikes, [&](const LookAlike& entry) { return text.contains(entry.character); });
  if (found == kLookAlikes.end()) return;
  findings.push_back({line, fmt::format("this directive holds {}", found->name), std::string(found->remedy)});
}

// "#SBTACH", "#sbatch", "# SBATCH" or "SBATCH" before an option. "##SBATCH" is switched off on purpose, and a
// lower-case word that is not joined to a # is a command, or a note about one.
std::optional<std::string_view> misspelt_marker(std::string_view text) {
  const std::size_t dash = text.find('-');
  if (dash == std::string_view::npos || text.starts_with("##")) return std::nullopt;
  const std::string_view marker = trim(text.substr(0, dash));
  const std::string_view word = marker.substr(std::min(marker.find_first_not_of("#!$ \t"), marker.size()));
  const bool is_joined = marker.starts_with('#') && marker.size() == word.size() + 1;
  if (!is_joined && word != to_upper(word)) return std::nullopt;

  constexpr std::array<std::string_view, 1> kMeant{"SBATCH"};
  const bool is_word = std::ranges::all_of(word, [](unsigned char letter) { return std::isalpha(letter) != 0; });
  if (is_word && (word == "SLURM" || closest_word(word, kMeant))) return marker;
  return std::nullopt;
}

void check_lines(Findings& findings, std::string_view script) {
  std::size_t first_command = 0;
  std::size_t line = 0;
  for (const std::string_view whole : split(text_part(script), '\n')) {
    ++line;
    const std::string_view text = trim(whole);
    if (!text.starts_with(kDirectiveMarker)) {
      if (const auto marker = misspelt_marker(text)) {
        findings.push_back({line, fmt::format("this line is ignored: it starts with '{}'", *marker),
                            "start it with #SBATCH, or with ##SBATCH to leave it switched off"});
      }
    } else if (first_command != 0) {
      findings.push_back(
          {line, fmt::format("this directive is ignored: it comes after the first command, on line {}", first_command),
           "move it above that line"});
    } else if (!whole.starts_with(kDirectiveMarker)) {
      findings.push_back({line, "this directive is ignored: it is indented", "start it in the first column"});
    } else {
      check_characters(findings, text.substr(kDirectiveMarker.size()), line);
    }
    if (first_command == 0 && is_command(whole)) first_command = line;
  }
}

void check_value(Findings& findings, const Choice& choice) {
  const std::string& value = choice.value;
  const std::string shown = to_string(choice);
  if (value.contains('$') || value.contains('`') || value.starts_with('~')) {
    findings.push_back(
        {choice.line, fmt::format("{} is taken as it stands: no shell expands a directive", shown),
         "write the value out, or give the option on the command line; file names may use %j, %x and %u"});
  }
  if (value.starts_with("--")) {
    findings.push_back({choice.line,
                        fmt::format("--{} has no value, and takes {} for one", choice.option->name(), value),
                        "give it a value, or remove it"});
  }
  if (choice.option->name() != "mail-type" || !parse_mail_types(value)) return;
  for (const std::string& word : split_list(value)) {
    if (parse_mail_types(word)) continue;
    findings.push_back({choice.line, fmt::format("the mail type '{}' is ignored", word),
                        "write BEGIN, END, FAIL, REQUEUE, TIME_LIMIT or ALL"});
  }
}

void check_overrides(Findings& findings, std::vector<Choice> choices, std::span<const Choice> variables) {
  choices.insert(choices.end(), variables.begin(), variables.end());
  for (const Choice& choice : choices) {
    const Choice* const winner = find_override(choices, choice);
    if (!winner || choice.source != Source::directive || winner->value == choice.value) continue;
    if (winner->source == Source::directive) {
      findings.push_back({choice.line,
                          fmt::format("{} is ignored: line {} overrides it", to_string(choice), winner->line),
                          "remove one of the two"});
    } else {
      const char* const variable = winner->option->syntax.env;
      findings.push_back({choice.line, fmt::format("{} is ignored: {} overrides it", to_string(choice), variable),
                          fmt::format("unset {}", variable)});
    }
  }
}

}  // namespace

Findings find_pitfalls(std::string_view script, const Directives& directives, std::span<const Choice> variables) {
  Findings findings;
  check_lines(findings, with_plain_spaces(script));
  check_spaces_in_commands(findings, script);
  for (const Choice& choice : directives.choices) {
    check_value(findings, choice);
  }
  for (const Choice& choice : directives.misplaced) {
    findings.push_back({choice.line, fmt::format("--{} is ignored in a script", choice.option->name()), "remove it"});
  }
  check_overrides(findings, directives.choices, variables);
  std::ranges::sort(findings, {}, &Finding::line);
  return findings;
}

}  // namespace slipway::cli::slurm
