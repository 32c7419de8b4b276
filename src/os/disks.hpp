#pragma once

#include "base/error.hpp"
#include "model/requests/admin.hpp"

namespace slipway::os {

// Of the file system that holds the path, as far as an ordinary user may fill it.
Result<DiskSpace> disk_space(std::string purpose, const std::string& path);

// Whether even a small file may fail to fit.
bool is_full(const std::string& path);

}  // namespace slipway::os
