#include "sched/victims.hpp"

#include <algorithm>
#include <ranges>
#include <set>

namespace slipway::sched {
namespace {

// As an admin's suspension leaves it, with its CPUs free for anyone.
Job without_cpus(Job job) {
  job.suspended_since = job.started;
  job.preemption.reset();
  return job;
}

void take_out(const Victim& victim, Inventory& inventory) {
  inventory.release(*victim.job);
  if (victim.mode == PreemptMode::suspend) inventory.claim(without_cpus(*victim.job));
}

void put_back(const Victim& victim, Inventory& inventory) {
  if (victim.mode == PreemptMode::suspend) inventory.release(without_cpus(*victim.job));
  inventory.claim(*victim.job);
}

bool is_in_the_way(const Job& job, const Ask& ask, const std::set<std::string>& nodes) {
  const auto is_wanted = [&](const NodeShare& share) { return nodes.contains(share.node); };
  return std::ranges::any_of(job.allocation, is_wanted) ||
         (!ask.extras.licenses.empty() && !job.spec->licenses.empty());
}

}  // namespace

std::optional<Eviction> choose_victims(const Ask& ask, std::vector<Victim> candidates, Inventory& inventory,
                                       Admission& admission) {
  // Plans for the jobs ahead must not count on what is only being tried.
  admission.plan_promised();

  std::optional<Start> start;
  std::size_t taken = 0;
  while (!start && taken < candidates.size()) {
    for (const std::size_t end = std::min((2 * taken) + 1, candidates.size()); taken < end; ++taken) {
      take_out(candidates[taken], inventory);
    }
    start = admission.judge(ask).start;
  }
  candidates.resize(taken);

  std::vector<Victim> victims;
  const std::vector<std::string> names = start ? node_names(start->allocation) : std::vector<std::string>();
  const std::set<std::string> nodes(names.begin(), names.end());
  const auto bystanders = std::ranges::stable_partition(
      candidates, [&](const Victim& victim) { return start && is_in_the_way(*victim.job, ask, nodes); });
  for (const Victim& bystander : bystanders) {
    put_back(bystander, inventory);
  }
  candidates.erase(bystanders.begin(), bystanders.end());

  for (const Victim& victim : std::views::reverse(candidates)) {
    put_back(victim, inventory);
    if (auto without = admission.judge(ask).start) {
      start = std::move(without);
    } else {
      take_out(victim, inventory);
      victims.push_back(victim);
    }
  }
  for (const Victim& victim : victims) {
    put_back(victim, inventory);
  }
  return start ? std::optional(Eviction{std::move(victims), *std::move(start)}) : std::nullopt;
}

}  // namespace slipway::sched
