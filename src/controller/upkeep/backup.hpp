#pragma once

#include <string>

#include "os/cluster_dir.hpp"

namespace slipway::controller {

struct BackupOptions {
  os::ClusterDir dir;
  bool replace = false;
};

// The controller may be running. Returns an account of what was done.
Result<std::string> back_up(const BackupOptions& options, const std::string& file);

}  // namespace slipway::controller
