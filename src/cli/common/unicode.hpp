// UTF-8 as a terminal shows it.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace slipway::cli {

// A byte that is not UTF-8 stands for itself, as it would on an 8-bit terminal.
struct Character {
  char32_t code = 0;
  std::size_t bytes = 1;
};

// Of text that is not empty.
Character first_character(std::string_view text);

// In columns: two for a wide character, and none for a combining accent.
std::size_t display_width(std::string_view text);

// The longest start of `text` that takes at most `columns`. Accents stay with their letter.
std::string_view start_within(std::string_view text, std::size_t columns);

// As fmt's {:N} and {:N.N}, which miscount accents and cut by characters and not by columns.
std::string padded_to(std::string_view text, std::size_t columns);
std::string fitted_to(std::string_view text, std::size_t columns);

}  // namespace slipway::cli
