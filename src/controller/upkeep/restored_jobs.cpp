#include "controller/upkeep/restored_jobs.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

namespace slipway::controller {
namespace {

using JobsById = std::map<JobId, Job>;

Result<JobsById> unfinished_jobs(store::Store& store) {
  auto jobs = store.load_live_jobs(Instant::max());
  TRY(jobs);
  JobsById unfinished;
  for (const wire::SharedPack& job : *jobs) {
    if (!job->likeness().finished()) unfinished.emplace(job->id, job->unpack());
  }
  return unfinished;
}

// One whose dependency has failed since might be let run by the restored state of the other job.
bool has_only_waited(const Job& then, const Job& now) {
  if (now.reason == Reason::dependency_never_satisfied && then.reason != now.reason) return false;
  return then.state == JobState::pending && now.state == JobState::pending && now.attempt == then.attempt &&
         now.hold == then.hold && now.spec->admin_comment == then.spec->admin_comment &&
         display_tasks(now) == display_tasks(then);
}

bool still_runs(const Job& then, const Job& now) {
  return then.holds_resources() && now.holds_resources() && now.attempt == then.attempt;
}

std::string fate_of(const Job& job, store::Store* later) {
  const auto records = later ? later->find_jobs(job.id, store::Store::Scope::record) : std::vector<Job>();
  if (!records || records->empty() || !records->front().finished()) return "it may have run since the backup";
  return fmt::format("it has ended as {} since the backup", state_name(records->front().state));
}

// A hold leaves a running job alone, and takes effect if it is requeued.
void hold_for_restore(Job job, const std::string& why, store::Writes& writes) {
  JobSpec spec = *job.spec;
  spec.admin_comment = fmt::format("restore: {}{}{}", why, spec.admin_comment.empty() ? "" : "; ", spec.admin_comment);
  job.spec = std::make_shared<const JobSpec>(std::move(spec));
  job.hold = Hold::admin;
  job.held_for.clear();
  writes.jobs.push_back(wire::JobPacker().pack(job));
}

// With the steps that it has started since, which would otherwise be ended as unknown.
Result<> bring_up_to_date(const Job& now, store::Store& later, store::Writes& writes) {
  auto steps = later.find_steps(now.run());
  TRY(steps);
  std::ranges::move(*steps, std::back_inserter(writes.steps));
  writes.jobs.push_back(wire::JobPacker().pack(now));
  return {};
}

// A controller takes a run that its node does not know for one that never arrived, and launches it. Now it may as well
// have ended. A node of another incarnation has such runs counted as lost, and keeps those that it has.
void distrust_nodes(const JobsById& jobs, const std::vector<NodeStatus>& nodes, store::Writes& writes) {
  std::set<std::string> in_use;
  for (const auto& [id, job] : jobs) {
    for (const NodeShare& share : job.allocation) {
      in_use.insert(share.node);
    }
  }
  for (const NodeStatus& node : nodes) {
    if (node.facts && in_use.contains(node.name)) writes.nodes.emplace_back(node).facts->incarnation = "restored";
  }
}

}  // namespace

Result<RestoredJobs> secure_jobs(store::Store& restored, const std::vector<NodeStatus>& nodes, store::Store* later,
                                 store::Writes& writes) {
  const auto then = unfinished_jobs(restored);
  TRY(then);
  auto now = later ? unfinished_jobs(*later) : JobsById();
  TRY(now);

  RestoredJobs outcome;
  for (const auto& [id, job] : *then) {
    const auto found = now->find(id);
    const bool is_known = found != now->end();
    const bool is_over = job.completing && job.state != JobState::pending;
    if (is_known && still_runs(job, found->second)) {
      TRY(bring_up_to_date(now->extract(found).mapped(), *later, writes));
    } else if (!is_over && !(is_known && has_only_waited(job, found->second))) {
      hold_for_restore(job, fate_of(job, later), writes);
      (job.state == JobState::running ? outcome.in_doubt : outcome.held).push_back(display_id(job));
    }
  }
  for (const auto& [id, job] : *now) {
    if (job.state == JobState::running) outcome.forgotten.push_back(display_id(job));
  }
  distrust_nodes(*then, nodes, writes);
  return outcome;
}

}  // namespace slipway::controller
