#pragma once

#include <span>
#include <string>
#include <vector>

#include "model/requests/admin.hpp"
#include "os/cluster_dir.hpp"

namespace slipway {

// Asks the agents with these keys, many at once, so that neither their number nor a silent one takes long. The answers
// are in the order of the keys.
std::vector<Result<Examination>> examine_hosts(const os::ClusterDir& dir, std::span<const std::string> keys,
                                               const std::vector<std::string>& users);

}  // namespace slipway
