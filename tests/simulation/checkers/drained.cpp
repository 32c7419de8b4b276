// Once the faults stop, everything ends and is forgotten.

#include "tests/simulation/checkers/checkers.hpp"
#include "tests/simulation/world/world.hpp"

namespace slipway::simulation {

Complaint check_drained(const Evidence& evidence) {
  for (const auto& [id, job] : evidence.records.jobs) {
    if (job.finished()) continue;
    return fmt::format("job {} is still {}, with reason {}", id, state_name(job.shown_state()),
                       std::to_underlying(job.reason));
  }
  for (const auto& [run, step] : evidence.records.steps) {
    if (!step.finished()) return fmt::format("step {} is still {}", name_of(run), state_name(step.state));
  }
  for (const auto& [node, runs] : evidence.held_by_agents) {
    if (!runs.empty()) return fmt::format("{} still holds {}", node, name_of(runs.front()));
  }
  for (const Execution& execution : evidence.executions) {
    if (!execution.ended) return fmt::format("{} still runs on {}", name_of(execution.run), execution.node);
  }
  return std::nullopt;
}

}  // namespace slipway::simulation
