// Files that people write, which base/saved_text.hpp makes plain.
#pragma once

#include <string>

#include "base/error.hpp"

namespace slipway::os {

// Fails with Errc::invalid_input for one that is not text.
Result<std::string> read_text_file(const std::string& path, std::size_t limit = std::size_t{64} << 20);

// Any character may be part of a secret, so only a byte order mark and the last line end are taken off.
Result<std::string> read_secret_file(const std::string& path, std::size_t limit);

}  // namespace slipway::os
