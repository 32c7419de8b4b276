#pragma once

#include <string>

#include "os/cluster_dir.hpp"

namespace slipway::controller {

struct MoveOptions {
  os::ClusterDir dir;
};

// Copies the folder's cluster to another store, named as for locate_store(), and puts the old one out of use. Returns
// an account of what was done.
Result<std::string> move_store(const MoveOptions& options, const std::string& destination);

}  // namespace slipway::controller
