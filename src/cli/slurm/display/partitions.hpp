#pragma once

#include <array>
#include <string>
#include <utility>

#include "model/settings.hpp"

namespace slipway::cli::slurm {

// Its own, or else the cluster's, where Slurm always has GANG beside SUSPEND.
inline std::string preempt_mode_text(const Partition& partition, PreemptMode of_cluster) {
  constexpr std::array kModes{"OFF", "CANCEL", "REQUEUE", "SUSPEND"};
  if (!partition.preempt_mode && of_cluster == PreemptMode::suspend) return "GANG,SUSPEND";
  return kModes.at(std::to_underlying(partition.preempt_mode.value_or(of_cluster)));
}

}  // namespace slipway::cli::slurm
