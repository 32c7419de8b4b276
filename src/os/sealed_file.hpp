// A small file that is overwritten in place, and whose damage shows. It holds a frame, and then the checksum of the
// frame's content in 16 hexadecimal digits.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/error.hpp"
#include "os/fd.hpp"

namespace slipway::os {

// One write, which within a page a kill cannot tear, and which takes no more of the disk than the first did.
Result<> write_sealed(const Fd& file, const std::string& path, std::string_view content);

// Nothing if it is missing or damaged.
std::optional<std::string> read_sealed(const std::string& path);

}  // namespace slipway::os
