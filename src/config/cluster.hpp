// The keys that apply to the whole cluster.
#pragma once

#include <optional>

#include "config/statement.hpp"

namespace slipway::config {

struct ClusterDraft : Settings {
  bool disable_root_jobs = false;  // The default for partitions.
  bool uses_job_submit = false;
  // PrologTimeout and EpilogTimeout win over PrologEpilogTimeout, wherever they stand.
  std::optional<Seconds> prolog_timeout;
  std::optional<Seconds> epilog_timeout;
};

// Passes over the lines about nodes and partitions.
ClusterDraft read_cluster(std::span<const Statement> statements, Findings& findings);

}  // namespace slipway::config
