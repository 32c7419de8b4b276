// Option tables. One row feeds flags, script directives, environment variables and help.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.hpp"

namespace slipway::cli {

using Arguments = std::span<const std::string>;

struct OptionSyntax {
  const char* name = nullptr;
  char letter = 0;
  const char* value = nullptr;  // How help names the value. Null for a flag, and in [brackets] if it may be left out.
  const char* env = nullptr;
  const char* help = nullptr;  // Null keeps the row out of help, as for another spelling.
};

// `set` gets the empty text for a flag.
template <class State>
struct Option {
  OptionSyntax syntax;
  Result<> (*set)(State& state, std::string_view value) = nullptr;
};

enum class Operands : std::uint8_t {
  anywhere,
  end_options,  // All that follows the first operand is an operand, as with a script's arguments.
};

struct ScannedOption {
  std::size_t row = 0;
  std::string value;
};

struct ScannedArguments {
  std::vector<ScannedOption> options;
  std::vector<std::string> operands;
};

// By getopt_long: unique prefixes, bundled letters and glued values. An error has its words, such as
// "unrecognized option '--x'", and the code Errc::invalid_input.
Result<ScannedArguments> scan_arguments(std::span<const OptionSyntax> table, Arguments arguments, Operands operands);

// The rows whose variables are set.
std::vector<ScannedOption> scan_environment(std::span<const OptionSyntax> table);

std::string describe_options(std::span<const OptionSyntax> table);

template <class Table>
std::vector<OptionSyntax> syntax_of(const Table& table) {
  std::vector<OptionSyntax> rows;
  rows.reserve(table.size());
  for (const auto& option : table) {
    rows.push_back(option.syntax);
  }
  return rows;
}

template <class Table, class State>
Result<> apply_options(const Table& table, std::span<const ScannedOption> options, State& state) {
  for (const ScannedOption& option : options) {
    TRY(table[option.row].set(state, option.value));
  }
  return {};
}

// Applies the environment and then the arguments, and returns the operands.
template <class Table, class State>
Result<std::vector<std::string>> parse_options(const Table& table, Arguments arguments, State& state) {
  const auto syntax = syntax_of(table);
  const auto scanned = scan_arguments(syntax, arguments, Operands::anywhere);
  TRY(scanned);
  TRY(apply_options(table, scan_environment(syntax), state));
  TRY(apply_options(table, scanned->options, state));
  return scanned->operands;
}

// Setters for the commonest rows.
template <auto Member, class State>
Result<> set_flag(State& state, std::string_view /*value*/) {
  state.*Member = true;
  return {};
}

template <auto Member, class State>
Result<> set_text(State& state, std::string_view value) {
  state.*Member = value;
  return {};
}

template <auto Member, auto parse, class State>
Result<> set_parsed(State& state, std::string_view value) {
  auto parsed = parse(value);
  TRY(parsed);
  state.*Member = *std::move(parsed);
  return {};
}

// The row's help says why the option cannot matter.
template <class State>
Result<> without_effect(State& /*state*/, std::string_view /*value*/) {
  return {};
}

}  // namespace slipway::cli
