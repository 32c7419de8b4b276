#include "cli/slurm/control/dialogue.hpp"

#include <unistd.h>

#include <cctype>
#include <cstdio>
#include <vector>

#include "base/text.hpp"
#include "cli/common/console.hpp"

namespace slipway::cli::slurm::control {
namespace {

// Quotes keep spaces in a word, and are dropped.
std::vector<std::string> split_words(std::string_view line) {
  std::vector<std::string> words(1);
  char quote = 0;
  for (const char c : line) {
    if (c == quote) {
      quote = 0;
    } else if (quote == 0 && (c == '"' || c == '\'')) {
      quote = c;
    } else if (quote == 0 && std::isspace(static_cast<unsigned char>(c)) != 0) {
      words.emplace_back();
    } else {
      words.back() += c;
    }
  }
  std::erase(words, "");
  return words;
}

}  // namespace

std::optional<std::string> read_line() {
  std::string line;
  for (int c = std::getchar(); c != '\n'; c = std::getchar()) {
    if (c == EOF) return line.empty() ? std::nullopt : std::optional(line);
    line += static_cast<char>(c);
  }
  return line;
}

void hold_dialogue(std::string_view program, const std::function<bool(Arguments words)>& obey) {
  // Slurm's output reads like a dialogue even where no terminal echoes the commands.
  const bool echo = ::isatty(STDIN_FILENO) == 0;
  std::vector<std::string> previous;
  while (true) {
    print(std::string(program) + ": ");
    std::fflush(stdout);
    const auto line = read_line();
    if (echo || !line) print(line.value_or("") + '\n');
    if (!line) return;
    if (trim(*line) != "!!") previous = split_words(*line);
    if (!previous.empty() && !obey(previous)) return;
  }
}

}  // namespace slipway::cli::slurm::control
