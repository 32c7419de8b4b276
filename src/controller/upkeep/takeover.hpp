// For the commands that replace or move a store, which no controller may be using meanwhile.
#pragma once

#include "os/cluster_dir.hpp"
#include "os/fd.hpp"
#include "store/lease.hpp"

namespace slipway::controller {

// Holding the result keeps the folder's controller from starting.
Result<os::Fd> claim_folder(const os::ClusterDir& dir);

// Fails if any controller of the server's store runs, wherever that is.
Result<store::Lease> claim_server(const store::Location& location);

// Moves the folder's file out of the way, and returns where it is now. `why` is one word of the new name.
Result<std::string> set_store_aside(const os::ClusterDir& dir, std::string_view why);
std::string name_for_old_store(const os::ClusterDir& dir, std::string_view why);

Result<bool> holds_cluster(const store::Location& location);
Result<> check_holds_cluster(const store::Location& location);

}  // namespace slipway::controller
