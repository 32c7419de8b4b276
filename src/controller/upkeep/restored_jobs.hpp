// What becomes of the jobs that were unfinished when a backup was taken, so that none runs again unnoticed.
#pragma once

#include "store/store.hpp"

namespace slipway::controller {

struct RestoredJobs {
  std::vector<std::string> held;       // They waited, and may have run since.
  std::vector<std::string> in_doubt;   // They ran, and may have ended since.
  std::vector<std::string> forgotten;  // They run, and the backup does not know it.
};

// `later` is the store that is being replaced, if it can tell what has happened since.
Result<RestoredJobs> secure_jobs(store::Store& restored, const std::vector<NodeStatus>& nodes, store::Store* later,
                                 store::Writes& writes);

}  // namespace slipway::controller
