#include "core/answers/alternatives.hpp"

#include <algorithm>
#include <optional>

#include "base/text.hpp"
#include "core/asks.hpp"
#include "core/dispatch.hpp"
#include "core/policy.hpp"

namespace slipway::core {
namespace {

constexpr std::uint64_t kMinute = 60;

GresRequest* gpus_in(ResourceRequest& request) {
  const auto found = std::ranges::find(request.gres, kGpu, [](const GresRequest& wanted) { return wanted.gres.name; });
  return found == request.gres.end() ? nullptr : &*found;
}

// With the default filled in, and all of a node's memory as an amount. Memory for each GPU cannot be changed.
MemoryRequest memory_of(const Job& job) {
  const JobSize& size = job.size;
  if (size.memory.scope == MemoryScope::gpu) return {};
  if (size.memory.amount.count != 0) return size.memory;
  return {MemoryScope::node, {size.total_memory.count / std::max(size.nodes, 1U)}};
}

// A time counts in minutes here. Zero if the job leaves it open.
std::uint64_t setting_of(Knob knob, const Job& job) {
  ResourceRequest request = job.spec->resources;
  switch (knob) {
    case Knob::time_limit:
      return divide_up(job.time_limit.count(), kMinute);
    case Knob::nodes:
      return request.min_nodes;
    case Knob::tasks:
      return request.tasks;
    case Knob::cpus_per_task:
      return request.cpus_per_task;
    case Knob::memory:
      return memory_of(job).amount.count;
    default:
      return gpus_in(request) ? gpus_in(request)->gres.count : 0;
  }
}

// Below this the request makes no sense, or is of no use.
std::uint64_t least_setting(Knob knob, const Job& job) {
  const ResourceRequest& request = job.spec->resources;
  std::uint64_t least = 1;
  if (knob == Knob::nodes) least = request.required_nodes.size();
  if (knob == Knob::tasks) least = request.min_nodes;
  if (knob == Knob::memory) least = memory_of(job).amount.count / 10;
  return std::max<std::uint64_t>(least, 1);
}

JobSpec with_setting(const Job& job, Knob knob, std::uint64_t value) {
  JobSpec spec = *job.spec;
  ResourceRequest& request = spec.resources;
  const auto count = static_cast<std::uint32_t>(value);
  if (knob == Knob::time_limit) spec.time_limit = Seconds{value * kMinute};
  if (knob == Knob::nodes) request.min_nodes = request.max_nodes = count;
  if (knob == Knob::tasks) request.tasks = count;
  if (knob == Knob::cpus_per_task) request.cpus_per_task = count;
  if (knob == Knob::memory) request.memory = {memory_of(job).scope, {value}};
  if (knob == Knob::gpus) gpus_in(request)->gres.count = value;
  return spec;
}

bool starts_now(State& state, const Caller& caller, const Job& job, JobSpec spec) {
  if (!admit(state, caller, spec, 0)) return false;
  return std::ranges::any_of(partitions_of(spec, *state.settings), [&](const Partition* partition) {
    const auto line = line_for(state, spec, *partition, spec.reservation);
    if (!line || obstacle_to(state, spec, (*line)->ask).reason != Reason::none) return false;
    const sched::Ask& ask = (*line)->ask;
    // What would not start even at the head of the queue is spared the planning of the jobs ahead.
    if (!sched::Admission(state.nodes, state.calendar, *state.settings, state.now).judge(ask).start) return false;
    sched::Pass pass = pass_up_to(state, state.ranker->rank(ask, state.ranker->place_of(job, 0), state.now));
    return pass.admission().judge(ask).start.has_value();
  });
}

std::optional<std::uint64_t> largest_that_starts(State& state, const Caller& caller, const Job& job, Knob knob) {
  const auto starts = [&](std::uint64_t value) {
    return starts_now(state, caller, job, with_setting(job, knob, value));
  };
  std::uint64_t enough = least_setting(knob, job);
  std::uint64_t too_much = setting_of(knob, job);
  if (too_much <= enough || !starts(enough)) return std::nullopt;
  while (too_much - enough > 1) {
    const std::uint64_t middle = enough + ((too_much - enough) / 2);
    (starts(middle) ? enough : too_much) = middle;
  }
  return enough;
}

// A gap shrinks while its user reads about it, so a little of it is left over.
std::uint64_t time_to_suggest(std::uint64_t minutes, const Job& job) {
  constexpr std::uint64_t kMostSpare = 5;
  const bool is_limit = job.reason == Reason::accounting_limit || job.reason == Reason::partition_time_limit;
  return (minutes - (is_limit ? 0 : std::min(minutes / 10, kMostSpare))) * kMinute;
}

}  // namespace

std::vector<Alternative> find_alternatives(State& state, const Caller& caller, const Job& job) {
  if (job.reason == Reason::reservation || job.reason == Reason::array_task_limit) return {};
  std::vector<Alternative> alternatives;
  for (const Knob knob : {Knob::time_limit, Knob::nodes, Knob::tasks, Knob::cpus_per_task, Knob::memory, Knob::gpus}) {
    if (const auto value = largest_that_starts(state, caller, job, knob)) {
      alternatives.push_back({knob, knob == Knob::time_limit ? time_to_suggest(*value, job) : *value});
    }
  }
  for (const Partition& partition : state.settings->partitions) {
    if (partition.hidden || contains(job.spec->partitions, partition.name)) continue;
    JobSpec spec = *job.spec;
    spec.partitions = {partition.name};
    if (starts_now(state, caller, job, std::move(spec))) alternatives.push_back({Knob::partition, 0, partition.name});
  }
  return alternatives;
}

}  // namespace slipway::core
