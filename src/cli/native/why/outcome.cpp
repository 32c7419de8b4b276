#include <fmt/core.h>

#include "base/host_list.hpp"
#include "cli/native/why/cause.hpp"
#include "cli/native/why/words.hpp"

namespace slipway::cli::native::explaining {
namespace {

std::string nodes_text(const Job& job) {
  return fold_hosts(node_names(job.allocation));
}

Cause running(const Job& job, Instant now) {
  Cause cause{"running", "is running on " + nodes_text(job)};
  const Instant started = job.started.value_or(now);
  cause.details.push_back(fmt::format("It started at {}, after a wait of {}.", moment_text(started, now),
                                      span_text(started - job.submitted)));
  if (job.preemption) {
    cause.details.push_back(
        fmt::format("It must make room for a more important job by {}.", moment_text(job.preemption->grace_ends, now)));
  } else if (job.time_limit != kUnlimited) {
    cause.details.push_back(
        fmt::format("Its time runs out at {}.", moment_text(started + job.time_limit + job.suspended_before, now)));
  }
  return cause;
}

Cause suspended(const Job& job, Instant now) {
  Cause cause{"suspended", fmt::format("has been suspended on {} since {}", nodes_text(job),
                                       moment_text(job.suspended_since.value_or(now), now))};
  if (job.preemption) {
    cause.details = {"It has made room for a more important job, and goes on when that has ended."};
  } else {
    cause.advice = {{"Ask an admin to resume it", "scontrol resume " + command_id(job)}};
  }
  return cause;
}

Cause completing(const Job& job) {
  std::vector<std::string> nodes;
  for (const NodeShare& share : job.allocation) {
    if (!share.released) nodes.push_back(share.node);
  }
  return {"completing",
          job.state == JobState::pending ? "has been requeued" : "has ended",
          {fmt::format("It is waiting for its processes to be gone from {}.", fold_hosts(nodes))}};
}

Cause ended(const Job& job, Instant now) {
  Cause cause{"ended", state_text(job)};
  const std::string end = moment_text(job.ended.value_or(now), now);
  if (job.allocation.empty()) {
    cause.details = {fmt::format("It ended at {}, without having started.", end)};
    return cause;
  }
  cause.details = {fmt::format("It ran on {} for {}, until {}.", nodes_text(job), span_text(job.elapsed(now)), end)};
  if (!job.detail.empty()) cause.details.push_back(fmt::format("The cause was: {}.", job.detail));
  if (job.state == JobState::timeout) cause.details.emplace_back("Ask for more time with --time.");
  if (job.state == JobState::out_of_memory) cause.details.emplace_back("Ask for more memory with --mem.");
  const bool has_output = job.spec->kind == JobKind::batch && job.reason != Reason::launch_failed;
  if (has_output && job.state != JobState::completed) {
    cause.advice = {{"Read its output", "slipway logs " + display_id(job)}};
  }
  return cause;
}

}  // namespace

Cause outcome_of(const Job& job, Instant now) {
  switch (job.shown_state()) {
    case JobState::running:
      return running(job, now);
    case JobState::suspended:
      return suspended(job, now);
    case JobState::completing:
      return completing(job);
    default:
      return ended(job, now);
  }
}

}  // namespace slipway::cli::native::explaining
