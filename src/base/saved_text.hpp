// Text as editors, word processors and web pages leave it. Every reader of a file that people write goes through here.
#pragma once

#include <string>
#include <string_view>

#include "base/error.hpp"

namespace slipway {

// Refuses UTF-16, and anything else that holds a null byte. The problem names the cause, and not the file.
Result<> check_is_text(std::string_view text);

bool is_utf16(std::string_view text);

std::string_view without_byte_order_mark(std::string_view text);

// With a plain space for each non-breaking one, and without the characters that take no room. A full-width space stays
// only between two letters that are not ASCII, where it is part of a name.
std::string with_plain_spaces(std::string_view text);

// That, and with Unix's line ends.
std::string plain_text(std::string_view text);

}  // namespace slipway
