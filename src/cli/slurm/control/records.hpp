// What `scontrol show` prints about one job, step, node or partition.
#pragma once

#include <string>
#include <vector>

#include "cli/slurm/display/steps.hpp"
#include "model/requests.hpp"

namespace slipway::cli::slurm::control {

// Lines of Key=value words. Slurm ends some with a space, and scripts that cut at spaces count on it.
using Record = std::vector<std::string>;

Record job_record(const Job& job, Instant now, bool details);
Record step_record(const ShownStep& shown);
Record node_record(const Node& node, const std::vector<std::string>& partitions, const ClusterView& cluster,
                   bool details);
Record partition_record(const Partition& partition, const ClusterView& cluster);

}  // namespace slipway::cli::slurm::control
