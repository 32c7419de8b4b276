#pragma once

#include <optional>
#include <string>

#include "model/ids.hpp"
#include "os/cluster_dir.hpp"

namespace slipway::controller {

struct RestoreOptions {
  os::ClusterDir dir;
  std::optional<JobId> next_job;
  std::optional<std::string> store;  // As for locate_store().
};

// Puts a backup in the place of the store, which is kept. Returns an account of what was done.
Result<std::string> restore(const RestoreOptions& options, const std::string& file);

}  // namespace slipway::controller
