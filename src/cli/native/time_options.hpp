// Times as the options of `slipway` take them. A failure says what to write.
#pragma once

#include <string_view>

#include "base/error.hpp"
#include "base/time.hpp"

namespace slipway::cli::native {

Result<Instant> parse_past_time(std::string_view text);
Result<Seconds> parse_length_of_time(std::string_view text);

}  // namespace slipway::cli::native
