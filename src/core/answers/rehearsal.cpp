#include "core/answers/rehearsal.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "core/asks.hpp"

namespace slipway::core {
namespace {

constexpr std::size_t kMaxEffectsListed = 1000;

// A job as it would be in the first partition that could run it.
struct Fate {
  const sched::Ask* ask = nullptr;
  std::string obstacle = "its partition is gone";  // Where none could.
};

// Empty for what passes, or is no matter of the settings.
std::string lasting_obstacle(const Obstacle& obstacle, const sched::Ask& ask) {
  const Partition& partition = *ask.partition;
  switch (obstacle.reason) {
    case Reason::partition_config:
      return fmt::format("it is too large for partition {}", partition.name);
    case Reason::partition_node_limit:
      return fmt::format("its number of nodes is outside the limits of partition {}", partition.name);
    case Reason::partition_time_limit:
      return fmt::format("it asks for {}, and partition {} allows {}", format_duration(ask.time_limit), partition.name,
                         format_duration(partition.max_time));
    case Reason::invalid_account:
      return "its owner may not use its account";
    case Reason::invalid_qos:
      return "its owner may not use its QOS";
    case Reason::accounting_limit:
      return describe_limit(*obstacle.limit);
    default:
      return "";
  }
}

std::string missing_licenses(const Settings& settings, const sched::Ask& ask) {
  for (const auto& [name, count] : ask.extras.licenses) {
    const std::uint64_t total = count_licenses(settings.licenses, name);
    if (count > total) return fmt::format("it needs {} of the licence {}, and there are {}", count, name, total);
  }
  return "";
}

Fate fate_of(State& state, const JobSpec& spec) {
  Fate fate;
  for (const Partition* partition : partitions_of(spec, *state.settings)) {
    const auto line = line_for(state, spec, *partition, spec.reservation);
    fate.obstacle =
        line ? lasting_obstacle(obstacle_to(state, spec, (*line)->ask), (*line)->ask) : line.error().problem;
    if (fate.obstacle.empty()) fate.obstacle = missing_licenses(*state.settings, (*line)->ask);
    if (fate.obstacle.empty()) return {&(*line)->ask, ""};
  }
  return fate;
}

std::string differences(const sched::Ask& before, const sched::Ask& after) {
  std::vector<std::string> found;
  const auto note = [&](std::string_view what, const auto& was, const auto& is) {
    if (was != is) found.push_back(fmt::format("{} {} -> {}", what, was, is));
  };
  note("partition", before.partition->name, after.partition->name);
  note("nodes", before.size.nodes, after.size.nodes);
  note("CPUs", before.size.cpus, after.size.cpus);
  note("memory", format_size(before.size.total_memory), format_size(after.size.total_memory));
  note("time limit", format_duration(before.time_limit), format_duration(after.time_limit));
  return join(found, ", ");
}

std::optional<JobEffect> effect_on(State& live, State& other, const Job& job) {
  const Fate before = fate_of(live, *job.spec);
  const Fate after = fate_of(other, *job.spec);
  if (!before.obstacle.empty() && !after.obstacle.empty()) return std::nullopt;
  JobEffect effect{{job.family()}, job.spec->owner.name, !after.obstacle.empty(), after.obstacle};
  if (job.array) effect.job.tasks = job.array->tasks;
  if (after.obstacle.empty()) {
    effect.text =
        before.obstacle.empty() ? differences(*before.ask, *after.ask) : "it could start, which it cannot now";
  }
  return effect.text.empty() ? std::nullopt : std::optional(effect);
}

}  // namespace

void rehearse_settings(State& live, State& other, ConfigApplied& report) {
  std::vector<JobEffect> altered;
  live.jobs.scan(is_pending, [&](const Job& job) {
    auto effect = effect_on(live, other, job);
    if (!effect) return;
    ++report.unlisted_jobs;
    std::vector<JobEffect>& list = effect->could_never_start ? report.jobs : altered;
    if (list.size() < kMaxEffectsListed) list.push_back(*std::move(effect));
  });
  std::ranges::move(altered, std::back_inserter(report.jobs));
  report.jobs.resize(std::min(report.jobs.size(), kMaxEffectsListed));
  report.unlisted_jobs -= report.jobs.size();

  for (const sched::Host& host : live.nodes.hosts()) {
    const NodeStatus& status = host.node.status;
    if (!host.jobs.empty() && !status.removed && !other.nodes.find(status.name))
      report.leaving_nodes.push_back(status.name);
  }
}

}  // namespace slipway::core
