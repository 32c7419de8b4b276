#include "base/saved_text.hpp"

#include <algorithm>
#include <array>
#include <utility>

namespace slipway {
namespace {

constexpr std::string_view kByteOrderMark = "\uFEFF";
constexpr std::string_view kFullWidthSpace = "\u3000";

using PlainForm = std::pair<std::string_view, std::string_view>;

constexpr auto kPlainSpaces = std::to_array<PlainForm>({
    {kByteOrderMark, ""},
    {"\u200B", ""},   // Zero-width space.
    {"\u00A0", " "},  // No-break space.
    {"\u202F", " "},  // Narrow no-break space.
    {kFullWidthSpace, " "},
});

bool is_beyond_ascii(unsigned char byte) {
  return byte >= 0x80;
}

bool continues_name(std::string_view before, std::string_view rest) {
  if (!rest.starts_with(kFullWidthSpace) || before.empty() || !is_beyond_ascii(before.back())) return false;
  rest.remove_prefix(kFullWidthSpace.size());
  return !rest.empty() && is_beyond_ascii(rest.front()) && !rest.starts_with(kFullWidthSpace);
}

}  // namespace

bool is_utf16(std::string_view text) {
  return text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF");
}

Result<> check_is_text(std::string_view text) {
  if (is_utf16(text)) return fail(Errc::invalid_input, "the file is in UTF-16", "save it as UTF-8");
  if (text.contains('\0')) return fail(Errc::invalid_input, "this is not a plain text file", "save it as UTF-8");
  return {};
}

std::string_view without_byte_order_mark(std::string_view text) {
  return text.substr(text.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0);
}

std::string with_plain_spaces(std::string_view text) {
  std::string plain;
  while (true) {
    const auto ascii = static_cast<std::size_t>(std::ranges::find_if(text, is_beyond_ascii) - text.begin());
    plain += text.substr(0, ascii);
    text.remove_prefix(ascii);
    if (text.empty()) return plain;

    const auto* const form =
        std::ranges::find_if(kPlainSpaces, [&](auto& each) { return text.starts_with(each.first); });
    const bool stays = form == kPlainSpaces.end() || continues_name(plain, text);
    plain += stays ? text.substr(0, 1) : form->second;
    text.remove_prefix(stays ? 1 : form->first.size());
  }
}

std::string plain_text(std::string_view text) {
  constexpr char kEndOfDosFile = '\x1A';
  std::string plain = with_plain_spaces(text);
  if (!plain.contains('\r') && !plain.contains(kEndOfDosFile)) return plain;

  // Converting a file twice leaves two returns before each line feed.
  std::string lines;
  std::size_t returns = 0;
  for (const char letter : plain) {
    if (letter == '\r') {
      ++returns;
    } else if (letter != kEndOfDosFile) {
      lines.append(letter == '\n' ? 0 : returns, '\n').push_back(letter);
      returns = 0;
    }
  }
  return lines.append(returns, '\n');
}

}  // namespace slipway
