// What jobs used of what they held, and what they might ask for next time.
#pragma once

#include <string>

#include "cli/slurm/history/rows.hpp"

namespace slipway::cli::slurm::history {

// Of one job that has started.
struct Efficiency {
  explicit Efficiency(const Row& job);

  Tres held;
  Seconds elapsed{0};
  Duration cpu_time{0};
  double memory_kib = 0;       // Of its largest step, as if every task were the largest.
  bool estimated = false;      // That step had several tasks.
  double node_memory_kib = 0;  // Likewise on its fullest node, with the script's.
  std::uint64_t gpus = 0;
  std::optional<double> gpu_share;  // From 0 to 1.
  Mebibytes gpu_memory;

  Seconds core_time() const { return elapsed * held.cpus; }
};

// The least that would have done for every job that it has been shown.
class Advice {
 public:
  void consider(const Row& job);

  // As options of sbatch. Empty unless a job has completed, or has run out of time or memory.
  std::string request() const;

 private:
  Seconds time_{0};
  Mebibytes memory_;
  std::uint32_t cpus_per_task_ = 0;
  bool cpus_to_spare_ = true;
};

}  // namespace slipway::cli::slurm::history
