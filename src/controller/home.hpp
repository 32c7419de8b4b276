// What a controller keeps in its folder about the cluster that it serves.
#pragma once

#include <optional>

#include "base/address.hpp"
#include "controller/engine/authority.hpp"
#include "os/cluster_dir.hpp"
#include "store/location.hpp"

namespace slipway::controller {

constexpr const char* kStoreVariable = "SLIPWAY_STORE";
constexpr const char* kStorePasswordVariable = "SLIPWAY_STORE_PASSWORD";
constexpr const char* kStorePasswordFileVariable = "SLIPWAY_STORE_PASSWORD_FILE";

// A store is named by a URL, by the path of a slurmdbd.conf, or as "sqlite" for the folder's own file. With no name, it
// is the one that was remembered. A password that the name lacks comes from the environment.
Result<store::Location> locate_store(const os::ClusterDir& dir, const std::optional<std::string>& name = {});
Result<> remember_store(const os::ClusterDir& dir, const std::string& name);

// Tells the controllers of one store apart. It is made at the first call.
Result<std::string> controller_id(const os::ClusterDir& dir);

bool has_had_a_cluster(const os::ClusterDir& dir);
bool belongs_to_another(const os::ClusterDir& dir, const store::Authority& authority);

// Lets the agents of this folder find the controller and join, with nobody's help.
Result<> welcome_local_agents(const os::ClusterDir& dir, const Authority& authority, const Address& listening);

}  // namespace slipway::controller
