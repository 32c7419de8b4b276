#include "cli/gridengine/syntax/switches.hpp"

#include <fmt/core.h>

#include "base/text.hpp"
#include "cli/common/bounds.hpp"

namespace slipway::cli::gridengine {
namespace {

bool is_switch(std::string_view word) {
  return word.size() > 1 && word.starts_with('-');
}

Failure refuse_unknown_switch(std::span<const OptionSyntax> table, std::string_view word) {
  std::vector<std::string_view> names;
  for (const OptionSyntax& row : table) {
    if (row.help != nullptr) names.emplace_back(row.name);
  }
  const auto meant = closest_word(word.substr(word.starts_with("--") ? 2 : 1), names);
  return fail(Errc::unsupported, fmt::format("invalid option argument \"{}\"", word),
              meant ? fmt::format("did you mean -{}?", *meant) : "-help lists the options");
}

// How many of the words that follow a switch are its value.
Result<std::size_t> count_value_words(const OptionSyntax& row, Arguments following) {
  if (row.value == nullptr) return 0;
  const std::string_view value = row.value;
  const std::string_view next = following.empty() ? std::string_view() : following.front();
  const auto words = split(value, ' ');
  std::size_t count = words.size();
  if (value.starts_with('[')) {
    if (!value.contains("] ")) return following.empty() || is_switch(next) ? 0 : 1;
    if (!contains(split(words.front().substr(1, words.front().size() - 2), '|'), next)) --count;
  }
  if (count <= following.size()) return count;
  return fail(Errc::invalid_input, fmt::format("-{} option must have argument", row.name),
              fmt::format("write -{} {}", row.name, value));
}

}  // namespace

Result<ScannedArguments> scan_switches(std::span<const OptionSyntax> table, Arguments arguments, Operands operands) {
  ScannedArguments scanned;
  while (!arguments.empty()) {
    const std::string& word = arguments.front();
    if (!is_switch(word) && operands == Operands::end_options) break;
    arguments = arguments.subspan(1);
    if (word == "--") break;
    if (!is_switch(word)) {
      scanned.operands.push_back(word);
      continue;
    }
    const auto row = std::ranges::find(table, std::string_view(word).substr(1), &OptionSyntax::name);
    if (row == table.end()) return refuse_unknown_switch(table, word);
    const auto count = count_value_words(*row, arguments);
    TRY(count);
    scanned.options.push_back({static_cast<std::size_t>(row - table.begin()), join(arguments.first(*count), " ")});
    TRY(check_option_count(scanned.options.size()));
    arguments = arguments.subspan(*count);
  }
  scanned.operands.insert(scanned.operands.end(), arguments.begin(), arguments.end());
  return scanned;
}

std::string describe_switches(std::string_view usage, std::span<const OptionSyntax> table) {
  std::string text = fmt::format("{}\nusage: {}\n", kVersionLine, usage);
  for (const OptionSyntax& row : table) {
    if (row.help == nullptr) continue;
    const std::string form =
        row.value == nullptr ? fmt::format("[-{}]", row.name) : fmt::format("[-{} {}]", row.name, row.value);
    text += fmt::format("   {:40} {}\n", form, row.help);
  }
  return text;
}

}  // namespace slipway::cli::gridengine
