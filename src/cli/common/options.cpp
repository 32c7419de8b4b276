#include "cli/common/options.hpp"

#include <fmt/core.h>
#include <getopt.h>

#include <algorithm>

#include "base/text.hpp"
#include "cli/common/bounds.hpp"
#include "os/host.hpp"

namespace slipway::cli {
namespace {

// getopt_long returns this plus the row for a long option, which keeps rows apart from letters.
constexpr int kFirstRow = 256;
constexpr std::size_t kHelpColumn = 32;

int argument_kind(const OptionSyntax& row) {
  if (!row.value) return no_argument;
  return row.value[0] == '[' ? optional_argument : required_argument;
}

Failure unknown_long_option(std::span<const OptionSyntax> table, std::string_view word) {
  const std::string_view name = word.substr(2, word.find('=') - 2);
  std::vector<std::string_view> names;
  std::string possibilities;
  for (const OptionSyntax& row : table) {
    if (!row.name) continue;
    names.emplace_back(row.name);
    if (names.back().starts_with(name)) possibilities += fmt::format(" '--{}'", row.name);
  }
  if (!possibilities.empty()) {
    return fail(Errc::invalid_input, fmt::format("option '{}' is ambiguous; possibilities:{}", word, possibilities));
  }
  const auto meant = closest_word(name, names);
  return fail(Errc::invalid_input, fmt::format("unrecognized option '{}'", word),
              meant ? fmt::format("did you mean --{}?", *meant) : "");
}

Failure explain(std::span<const OptionSyntax> table, bool value_missing, std::string_view word) {
  if (optopt == 0) return unknown_long_option(table, word);
  if (optopt >= kFirstRow) {
    const char* const fault = value_missing ? "requires an argument" : "doesn't allow an argument";
    return fail(Errc::invalid_input, fmt::format("option '--{}' {}", table[optopt - kFirstRow].name, fault));
  }
  const char* const fault = value_missing ? "option requires an argument" : "invalid option";
  return fail(Errc::invalid_input, fmt::format("{} -- '{}'", fault, static_cast<char>(optopt)));
}

std::string spelling(const OptionSyntax& row) {
  std::string text = row.letter != 0 ? fmt::format("  -{}{}", row.letter, row.name ? ", " : "") : "      ";
  if (row.name) text += fmt::format("--{}", row.name);
  if (argument_kind(row) == required_argument) text += fmt::format("{}{}", row.name ? '=' : ' ', row.value);
  if (argument_kind(row) == optional_argument) text += fmt::format("[={}", row.value + 1);
  return text;
}

}  // namespace

Result<ScannedArguments> scan_arguments(std::span<const OptionSyntax> table, Arguments arguments, Operands operands) {
  std::string letters = operands == Operands::end_options ? "+:" : ":";
  std::vector<option> names;
  for (int row = 0; const OptionSyntax& syntax : table) {
    if (syntax.letter != 0) letters += syntax.letter + std::string(argument_kind(syntax), ':');
    if (syntax.name) names.push_back({syntax.name, argument_kind(syntax), nullptr, kFirstRow + row});
    ++row;
  }
  names.push_back({});

  // getopt_long reorders the pointers, and leaves the text alone.
  std::vector<char*> argv{const_cast<char*>("")};
  for (const std::string& argument : arguments) {
    argv.push_back(const_cast<char*>(argument.c_str()));
  }
  const int argc = static_cast<int>(argv.size());
  argv.push_back(nullptr);

  ScannedArguments scanned;
  optind = 0;
  for (int found = 0; (found = ::getopt_long(argc, argv.data(), letters.c_str(), names.data(), nullptr)) != -1;) {
    if (found == '?' || found == ':') return explain(table, found == ':', argv[optind - 1]);
    const auto row =
        found >= kFirstRow ? found - kFirstRow : std::ranges::find(table, found, &OptionSyntax::letter) - table.begin();
    scanned.options.push_back({static_cast<std::size_t>(row), optarg ? optarg : ""});
    TRY(check_option_count(scanned.options.size()));
  }
  scanned.operands.assign(argv.begin() + optind, argv.begin() + argc);
  return scanned;
}

std::vector<ScannedOption> scan_environment(std::span<const OptionSyntax> table) {
  std::vector<ScannedOption> options;
  for (std::size_t row = 0; row < table.size(); ++row) {
    if (!table[row].env) continue;
    if (auto value = os::environment_variable(table[row].env)) options.push_back({row, *std::move(value)});
  }
  return options;
}

std::string describe_options(std::span<const OptionSyntax> table) {
  std::string text;
  for (const OptionSyntax& row : table) {
    if (!row.help) continue;
    const std::string left = spelling(row);
    const bool fits = left.size() + 2 <= kHelpColumn;
    if (!fits) text += fmt::format("{}\n", left);
    text += fmt::format("{:{}}{}\n", fits ? left : std::string(), kHelpColumn, row.help);
  }
  return text;
}

}  // namespace slipway::cli
