// The lines of a dump, as they are read.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "cli/slurm/accounts/words.hpp"

namespace slipway::cli::slurm::accounts {

// "Title - name:Key=value:Key='text'".
struct Statement {
  std::size_t line = 0;
  std::string title;  // In lower case.
  std::string name;
  std::vector<Word> settings;
};

Result<std::vector<Statement>> parse_statements(std::string_view text);

// The error, with Slurm's lines on where it is.
Failure at_line(std::size_t line, Error error);

}  // namespace slipway::cli::slurm::accounts
