#pragma once

#include "controller/marks.hpp"
#include "controller/upkeep/restore.hpp"
#include "store/backup.hpp"

namespace slipway::controller {

// A copy of a backup, made fit to be the cluster's store.
struct Restoration {
  Marks marks;
  std::vector<std::string> agents;  // The nodes whose agents should run from this folder.
  std::vector<std::string> notes;   // What the admin must know, in sentences.
};

struct RestoreFiles {
  std::string backup;
  std::string copy;  // Of the backup.
  std::string old_store;
  bool old_store_is_shared = false;  // So other controllers may have done what this folder knows nothing of.
};

// Changes only the copy, and records in it what was done.
Result<Restoration> prepare_restoration(const RestoreOptions& options, const RestoreFiles& files,
                                        const store::BackupLabel& label);

}  // namespace slipway::controller
