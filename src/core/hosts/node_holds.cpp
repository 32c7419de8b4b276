#include "core/hosts/node_holds.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "core/asks.hpp"
#include "sched/placement.hpp"

namespace slipway::core {
namespace {

// One that has been removed is not coming back, and is no reason to hold anything.
bool is_out_of_service(const State& state, const std::string& name) {
  const auto index = state.nodes.find(name);
  return index && (state.nodes[*index].node.status.drain || state.nodes[*index].node.status.down);
}

// Nothing if the shape can do without them.
std::optional<std::vector<std::string>> nodes_missed(const State& state, const sched::Shape& shape,
                                                     const std::set<sched::NodeIndex>& drained) {
  std::vector<std::string> missed;
  std::vector<sched::NodeIndex> others;
  for (const sched::NodeIndex index : shape.candidates()) {
    const std::string& name = state.nodes[index].node.settings.name;
    if (drained.contains(index)) missed.push_back(name);
    if (!is_out_of_service(state, name)) others.push_back(index);
  }
  if (sched::place(shape.demand, others, state.nodes, sched::Load::none)) return std::nullopt;
  return missed;
}

}  // namespace

void hold_jobs_for(State& state, std::span<const sched::NodeIndex> drained) {
  const std::set<sched::NodeIndex> out(drained.begin(), drained.end());
  std::map<const sched::Shape*, std::optional<std::vector<std::string>>> missed_by_shape;
  const auto nodes_awaited = [&](const JobSpec& spec) {
    std::vector<std::string> awaited;
    for (const Partition* partition : partitions_of(spec, *state.settings)) {
      const auto line = line_for(state, spec, *partition, spec.reservation);
      if (!line) continue;
      const sched::Shape& shape = *(*line)->ask.shape;
      const auto [known, is_new] = missed_by_shape.try_emplace(&shape);
      if (is_new) known->second = nodes_missed(state, shape, out);
      if (!known->second) return std::vector<std::string>();
      std::ranges::copy(*known->second, std::back_inserter(awaited));
    }
    return awaited;
  };

  const auto could_start = [](const Job& likeness) {
    return likeness.state == JobState::pending && (likeness.hold == Hold::none || !likeness.held_for.empty());
  };
  for (const JobId id :
       state.jobs.select(could_start, [&](const Job& job) { return !nodes_awaited(*job.spec).empty(); })) {
    for (std::string& node : nodes_awaited(*state.jobs.at(id).spec)) {
      Job& held = state.jobs.edit(id);
      held.hold = Hold::admin;
      if (!contains(held.held_for, node)) held.held_for.push_back(std::move(node));
      state.wake(id);
    }
  }
}

// The return of any one may be enough, and a job that it is not enough for only waits.
void release_jobs_for_returned_nodes(State& state) {
  const auto is_out = [&](const std::string& name) { return is_out_of_service(state, name); };
  const auto is_held = [](const Job& likeness) { return !likeness.held_for.empty(); };
  for (const JobId id :
       state.jobs.select(is_held, [&](const Job& job) { return !std::ranges::all_of(job.held_for, is_out); })) {
    Job& job = state.jobs.edit(id);
    job.held_for.clear();
    job.hold = Hold::none;
    state.wake(id);
  }
}

}  // namespace slipway::core
