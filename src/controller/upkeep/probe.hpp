#pragma once

#include <string>

#include "os/cluster_dir.hpp"

namespace slipway::controller {

// Says whether the folder's controller leads or stands by. Fails if it does neither, as while it waits for its store.
Result<std::string> probe(const os::ClusterDir& dir);

}  // namespace slipway::controller
