// Asks the nodes what running jobs have used so far.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>

#include "model/requests/step.hpp"

namespace slipway::cli::gridengine::watch {

struct Consumption {
  Duration cpu{0};
  std::uint64_t memory_bytes = 0;
  std::uint64_t peak_memory_bytes = 0;
  std::uint64_t io_bytes = 0;

  void add(const Measurement& measured);

  // Grid Engine sums memory over CPU time. Nothing samples it here, so the peak stands for all of that time.
  double gibibyte_seconds() const;
  double io_gibibytes() const;
};

// Nothing is measured for a caller who may not enter the job, or on a node that does not answer.
class Meter {
 public:
  // On all of its nodes together.
  std::optional<Consumption> of_job(const Job& job);

  // Of one step, or with none of the script.
  std::optional<Consumption> of_part(const Job& job, const std::string& node, std::optional<StepId> step);

 private:
  const Measurements& ask_node(const Job& job, const std::string& node);

  std::map<std::pair<JobId, std::string>, Measurements> answers_;
  std::set<std::string> silent_nodes_;
  std::set<Uid> closed_owners_;
};

}  // namespace slipway::cli::gridengine::watch
