// What ran on the machines agrees with the records, and ran once.

#include "base/text.hpp"
#include "tests/simulation/checkers/checkers.hpp"
#include "tests/simulation/world/world.hpp"

namespace slipway::simulation {
namespace {

Complaint check_against_record(const Records& records, const Execution& execution) {
  const Job* const job = records.attempt(execution.run);
  if (job == nullptr || !contains(node_names(job->allocation), execution.node)) {
    return fmt::format("{} ran on {}, and no record says so", name_of(execution.run), execution.node);
  }
  const bool is_due_a_script =
      !execution.run.step && job->spec->kind == JobKind::batch && job->allocation.front().node == execution.node;
  if (execution.script == (is_due_a_script ? std::optional(job->spec->comment) : std::nullopt)) return std::nullopt;
  return fmt::format("{} ran the wrong script on {}", name_of(execution.run), execution.node);
}

// The manual names two cases: the node was set down, or the job had ended without the node's word.
bool may_outlive_its_attempt(const Evidence& evidence, const Execution& execution) {
  return evidence.nodes_once_down.contains(execution.node) ||
         evidence.records.attempt(execution.run)->detail.contains("did not confirm");
}

Complaint check_pair(const Evidence& evidence, const Execution& earlier, const Execution& later) {
  if (earlier.run == later.run && earlier.node == later.node) {
    return fmt::format("{} started twice on {}", name_of(later.run), later.node);
  }
  if (!earlier.script || !later.script || earlier.run.job != later.run.job) return std::nullopt;
  if (earlier.ended && earlier.ended <= later.began) return std::nullopt;
  if (may_outlive_its_attempt(evidence, earlier.run < later.run ? earlier : later)) return std::nullopt;
  return fmt::format("{} started on {} while {} ran on {}", name_of(later.run), later.node, name_of(earlier.run),
                     earlier.node);
}

}  // namespace

Complaint check_starts(const Evidence& evidence) {
  const std::span executions(evidence.executions);
  for (std::size_t position = 0; const Execution& execution : executions) {
    if (auto complaint = check_against_record(evidence.records, execution)) return complaint;
    for (const Execution& earlier : executions.first(position++)) {
      if (auto complaint = check_pair(evidence, earlier, execution)) return complaint;
    }
  }
  return std::nullopt;
}

Complaint check_outcomes(const Evidence& evidence) {
  for (const auto& [id, job] : evidence.records.jobs) {
    if (job.state != JobState::completed || job.spec->kind != JobKind::batch) continue;
    const auto succeeded = [run = job.run()](const Execution& execution) {
      return execution.run == run && execution.script && execution.own_exit == ExitStatus{};
    };
    if (std::ranges::none_of(evidence.executions, succeeded)) {
      return fmt::format("job {} is COMPLETED, and its script did not succeed", id);
    }
  }
  return std::nullopt;
}

Complaint check_strays(const Evidence& evidence) {
  for (const Execution& execution : evidence.executions) {
    if (execution.stopping) continue;
    const auto job = evidence.records.jobs.find(execution.run.job);
    const auto is_held = [&](const NodeShare& share) { return share.node == execution.node && !share.released; };
    if (job == evidence.records.jobs.end() || job->second.attempt != execution.run.attempt ||
        std::ranges::none_of(job->second.allocation, is_held)) {
      return fmt::format("{} was given up, and still runs on {}", name_of(execution.run), execution.node);
    }
  }
  return std::nullopt;
}

}  // namespace slipway::simulation
