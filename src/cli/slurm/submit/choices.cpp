#include "cli/slurm/submit/choices.hpp"

#include <fmt/core.h>

namespace slipway::cli::slurm {
namespace {

bool turns_flag_on(std::string_view value) {
  return value.empty() || equals_ignoring_case(value, "yes") || parse_number<long>(value).value_or(0) != 0;
}

Refusal refusal_of(const Choice& choice, Error error) {
  Refusal refusal{std::move(error), choice.option->manner, std::string(choice.option->name()), choice.value,
                  choice.line};
  if (refusal.error.code == Errc::unsupported) {
    refusal.error.problem = fmt::format("{} is not supported", to_string(choice));
    refusal.manner = Manner::error;
  }
  return refusal;
}

bool is_memory(const Choice& choice) {
  const std::string_view name = choice.option->name();
  return name == "mem" || name == "mem-per-cpu" || name == "mem-per-gpu";
}

// Variables are often a site's defaults, so they do not conflict with what the user wrote.
std::optional<Refusal> find_memory_conflict(std::span<const Choice> choices) {
  const Choice* written = nullptr;
  const Choice* inherited = nullptr;
  for (const Choice& choice : choices) {
    if (!is_memory(choice)) continue;
    const Choice* const earlier = std::exchange(choice.source == Source::environment ? inherited : written, &choice);
    if (!earlier || earlier->option == choice.option) continue;
    return Refusal{.error = {.problem = "--mem, --mem-per-cpu, and --mem-per-gpu are mutually exclusive.",
                             .remedy = fmt::format("keep either {} or {}", to_string(*earlier), to_string(choice))},
                   .manner = Manner::fatal,
                   .line = std::max(earlier->line, choice.line)};
  }
  return std::nullopt;
}

// A few bytes of these may name a million things, which would take minutes if each of many repeats were read.
bool multiplies_out(const Choice& choice) {
  const std::string_view name = choice.option->name();
  return name == "array" || name == "dependency" || name == "nodelist" || name == "exclude";
}

}  // namespace

Result<ScannedChoices> scan_choices(const OptionTable& table, Arguments words, Source source, std::size_t line) {
  auto scanned = scan_arguments(syntax_of(table.rows()), words, Operands::end_options);
  TRY(scanned);
  ScannedChoices result{.operands = std::move(scanned->operands)};
  for (ScannedOption& option : scanned->options) {
    result.choices.push_back({&table.rows()[option.row], std::move(option.value), source, line});
  }
  return result;
}

std::vector<Choice> choices_from_environment(const OptionTable& table) {
  std::vector<Choice> choices;
  for (ScannedOption& found : scan_environment(syntax_of(table.rows()))) {
    const CommandOption& option = table.rows()[found.row];
    if (option.syntax.value || turns_flag_on(found.value)) {
      choices.push_back({&option, std::move(found.value), Source::environment});
    }
  }
  return choices;
}

const Choice* find_override(std::span<const Choice> choices, const Choice& choice) {
  if (choice.option->name() == "mail-type") return nullptr;
  for (const Choice* later = &choices.back(); later != &choice; --later) {
    if (later->option == choice.option) return later;
  }
  return nullptr;
}

std::string to_string(const Choice& choice) {
  const OptionSyntax& syntax = choice.option->syntax;
  if (!syntax.name) return fmt::format("{}={}", syntax.env, choice.value);
  const bool shows_value = syntax.value != nullptr && (syntax.value[0] != '[' || !choice.value.empty());
  return shows_value ? fmt::format("--{}={}", syntax.name, choice.value) : fmt::format("--{}", syntax.name);
}

std::vector<Refusal> apply_choices(std::span<const Choice> choices, JobDraft& draft) {
  std::vector<Refusal> refusals;
  for (const Choice& choice : choices) {
    if (multiplies_out(choice) && find_override(choices, choice)) continue;
    auto applied = choice.option->set(draft, choice.value);
    if (applied) continue;
    // Slurm's controller never sees an overridden value, so scripts keep placeholders such as --array=1-$N.
    if (is_found_by_controller(applied.error()) && find_override(choices, choice)) continue;
    refusals.push_back(refusal_of(choice, std::move(applied.error())));
  }
  if (auto conflict = find_memory_conflict(choices)) refusals.push_back(*std::move(conflict));
  return refusals;
}

}  // namespace slipway::cli::slurm
