#pragma once

#include <string>

#include "base/error.hpp"

namespace slipway::cli::native {

// Undoes gzip or xz, which it knows by their first bytes. Anything else is returned as it is.
Result<std::string> unpack(std::string bytes, std::size_t limit);

}  // namespace slipway::cli::native
