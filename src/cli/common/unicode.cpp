#include "cli/common/unicode.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <clocale>
#include <cwchar>

namespace slipway::cli {
namespace {

// The C library has Unicode's table of widths. It is loaded only for text that needs it, whatever the user's locale.
std::size_t columns_of(Character character) {
  if (character.bytes == 1) return 1;
  static auto* const unicode = ::newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  auto* const before = ::uselocale(unicode);
  const int columns = ::wcwidth(static_cast<wchar_t>(character.code));
  ::uselocale(before);
  return columns < 0 ? 1 : columns;
}

bool is_ascii(std::string_view text) {
  return std::ranges::all_of(text, [](unsigned char byte) { return byte < 0x80; });
}

}  // namespace

Character first_character(std::string_view text) {
  constexpr std::array<char32_t, 5> kLeastOfLength{0, 0, 0x80, 0x800, 0x10000};
  const auto lead = static_cast<unsigned char>(text.front());
  if (lead < 0x80) return {lead};

  const Character stray{lead};
  const std::size_t bytes = std::countl_one(lead);
  if (bytes < 2 || bytes > 4 || bytes > text.size()) return stray;
  char32_t code = lead & (0x7FU >> bytes);
  for (const unsigned char next : text.substr(1, bytes - 1)) {
    if (std::countl_one(next) != 1) return stray;
    code = (code << 6) | (next & 0x3FU);
  }
  const bool is_surrogate = code >= 0xD800 && code <= 0xDFFF;
  return code < kLeastOfLength.at(bytes) || code > 0x10FFFF || is_surrogate ? stray : Character{code, bytes};
}

std::size_t display_width(std::string_view text) {
  if (is_ascii(text)) return text.size();
  std::size_t columns = 0;
  while (!text.empty()) {
    const Character character = first_character(text);
    columns += columns_of(character);
    text.remove_prefix(character.bytes);
  }
  return columns;
}

std::string_view start_within(std::string_view text, std::size_t columns) {
  if (is_ascii(text)) return text.substr(0, columns);
  std::size_t end = 0;
  for (std::size_t used = 0; end < text.size();) {
    const Character character = first_character(text.substr(end));
    used += columns_of(character);
    if (used > columns) break;
    end += character.bytes;
  }
  return text.substr(0, end);
}

std::string padded_to(std::string_view text, std::size_t columns) {
  return std::string(text).append(columns - std::min(columns, display_width(text)), ' ');
}

std::string fitted_to(std::string_view text, std::size_t columns) {
  return padded_to(start_within(text, columns), columns);
}

}  // namespace slipway::cli
