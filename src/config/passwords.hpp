#pragma once

#include <string>
#include <string_view>

namespace slipway::config {

// A site's slurm.conf may hold passwords, as in JobCompPass=, also in lines that are commented out. Slipway uses none.
std::string without_passwords(std::string_view text);

}  // namespace slipway::config
