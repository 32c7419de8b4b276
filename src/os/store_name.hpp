// A store as people name it: by a database's URL, the path of a slurmdbd.conf, or the word for the folder's own file.
#pragma once

#include <string>
#include <string_view>

#include "os/cluster_dir.hpp"

namespace slipway::os {

constexpr std::string_view kOwnStore = "sqlite";

bool is_store_url(std::string_view name);

// The same store, from any working folder.
std::string lasting_store_name(const std::string& name);

Result<std::string> remembered_store(const ClusterDir& dir);

}  // namespace slipway::os
