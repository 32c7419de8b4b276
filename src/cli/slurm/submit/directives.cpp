#include "cli/slurm/submit/directives.hpp"

#include <fmt/core.h>

#include "cli/common/bounds.hpp"
#include "cli/slurm/submit/foreign_directives.hpp"

namespace slipway::cli::slurm {
namespace {

using Words = std::vector<std::string>;

constexpr std::array<std::string_view, 4> kOnlyOnCommandLine{"wrap", "help", "usage", "version"};

bool is_blank(char letter) {
  return letter == ' ' || letter == '\t';
}

// Reads one word from the front of `text`, which starts with neither a blank nor a comment.
Result<std::string> take_word(std::string_view& text) {
  std::string word;
  char quote = 0;
  bool escaped = false;
  for (; !text.empty(); text.remove_prefix(1)) {
    const char letter = text.front();
    if (quote == 0 && (is_blank(letter) || (letter == '#' && !escaped))) break;
    const bool is_plain = std::exchange(escaped, false);
    const bool is_quote = quote == 0 ? letter == '"' || letter == '\'' : letter == quote;
    if (!is_plain && letter == '\\') {
      escaped = true;
    } else if (!is_plain && is_quote) {
      quote = quote == 0 ? letter : '\0';
    } else {
      word += letter;
    }
  }
  if (quote != 0) return fail(Errc::invalid_input, fmt::format("Unmatched `{}`", quote), "close the quotes");
  return word;
}

Refusal refuse_operand(const std::string& word, std::size_t line) {
  if (word == ":" || equals_ignoring_case(word, "hetjob") || equals_ignoring_case(word, "packjob")) {
    return {.error = heterogeneous_jobs_unsupported(), .line = line};
  }
  return {.error = {.problem = fmt::format("Invalid directive found in batch script: {}", word),
                    .remedy = "start an option with plain dashes, put quotes around a value with spaces, and put no "
                              "space around '='"},
          .manner = Manner::bad_value,
          .line = line};
}

void add_options(Directives& directives, const Words& words, std::size_t line) {
  auto scanned = scan_choices(batch_options(), words, Source::directive, line);
  if (!scanned) {
    directives.refusals.push_back({.error = scanned.error(), .manner = Manner::usage, .line = line});
  } else if (!scanned->operands.empty()) {
    // Slurm judges the values first, so that "--time = 5" is a bad time.
    BatchDraft trial;
    const auto bad_values = apply_choices(scanned->choices, trial);
    Refusal refusal = refuse_operand(scanned->operands.front(), line);
    if (!bad_values.empty() && !is_found_by_controller(bad_values.front().error)) {
      const std::string remedy =
          bad_values.front().value == "=" ? refusal.error.remedy : bad_values.front().error.remedy;
      refusal = bad_values.front();
      refusal.error.remedy = remedy;
    }
    directives.refusals.push_back(std::move(refusal));
  } else {
    for (Choice& choice : scanned->choices) {
      const bool is_misplaced = contains(kOnlyOnCommandLine, choice.option->name());
      (is_misplaced ? directives.misplaced : directives.choices).push_back(std::move(choice));
    }
  }
}

// If so, it adds a refusal that says so.
bool has_too_many(Directives& directives, std::size_t unread_words = 0) {
  const Result<> checked = check_option_count(directives.choices.size() + directives.misplaced.size() +
                                              directives.refusals.size() + unread_words);
  if (!checked) directives.refusals.push_back({checked.error()});
  return !checked;
}

bool lacks_last_value(Arguments words) {
  const auto scanned = scan_choices(batch_options(), words, Source::directive);
  return !scanned && scanned.error().problem.contains("requires an argument");
}

// Tells whether it has read them all.
bool add_own(Directives& directives, std::span<const std::string_view> header, std::string_view script_name) {
  Words words;  // As in Slurm, an option that ends a line takes its value from the next directive.
  std::size_t first_line = 0;
  for (std::size_t line = 1; line <= header.size(); ++line) {
    if (!header[line - 1].starts_with(kDirectiveMarker)) continue;
    if (has_too_many(directives, words.size())) return false;
    auto more = split_directive(header[line - 1].substr(kDirectiveMarker.size()));
    if (!more) {
      more.error().problem = fmt::format("{}: line {}: {}", script_name, line, more.error().problem);
      directives.refusals.push_back({.error = more.error(), .manner = Manner::fatal, .line = line});
      continue;
    }
    if (words.empty()) first_line = line;
    const std::size_t last_option = words.empty() ? 0 : words.size() - 1;
    std::ranges::move(*more, std::back_inserter(words));
    if (!lacks_last_value(Arguments(words).subspan(last_option))) {
      add_options(directives, std::exchange(words, {}), first_line);
    }
  }
  add_options(directives, words, first_line);
  return !has_too_many(directives);
}

void add_foreign(Directives& directives, std::span<const std::string_view> header) {
  for (std::size_t line = 1; line <= header.size(); ++line) {
    const auto words = translate_foreign_directive(header[line - 1]);
    if (!words) {
      directives.refusals.push_back({.error = words.error(), .line = line});
    } else if (!words->empty()) {
      add_options(directives, *words, line);
    }
    if (has_too_many(directives)) return;
  }
}

}  // namespace

Result<Words> split_directive(std::string_view text) {
  Words words;
  while (true) {
    const std::string_view rest = text;
    text = trim(text);
    if (text.empty() || text.starts_with('#') || text == "\\") return words;
    auto word = take_word(text);
    if (!word) word.error().problem += fmt::format(" in [{}]", rest);
    TRY(word);
    words.push_back(*std::move(word));
  }
}

Directives read_directives(const JobScript& script, bool ignore_foreign) {
  const auto header = split(header_of(text_part(script.text)), '\n');
  Directives directives;
  if (!add_own(directives, header, script.name())) return directives;
  const auto says_ignore = [](const Choice& choice) { return choice.option->name() == "ignore-pbs"; };
  if (!ignore_foreign && std::ranges::none_of(directives.choices, says_ignore)) add_foreign(directives, header);
  return directives;
}

}  // namespace slipway::cli::slurm
