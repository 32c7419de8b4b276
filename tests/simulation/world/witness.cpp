#include "tests/simulation/world/witness.hpp"

namespace slipway::simulation {
namespace {

std::string describe_record(const Job& job) {
  std::string text =
      fmt::format("job {} ({}) {}{}, reason {} {}", name_of(job.run()), display_id(job), state_name(job.state),
                  job.completing ? " completing" : "", std::to_underlying(job.reason), job.detail);
  for (const NodeShare& share : job.allocation) {
    text += fmt::format(" [{}: {} CPUs, {} MiB, {} GPUs{}]", share.node, share.cpus, share.memory.count,
                        share.gpus.size(), share.released ? ", released" : "");
  }
  if (job.suspended_since) text += " suspended";
  if (job.ended) text += fmt::format(" ran {} s", job.elapsed(*job.ended).count());
  if (job.bill) text += " pays " + format_points(job.bill->taken);
  return text;
}

void witness_start(World& world, const Job& job) {
  if (job.array) world.reach("array task started");
  if (job.allocation.size() > 1) world.reach("job on several nodes");
  if (!job.allocation.front().gpus.empty()) world.reach("job with GPUs");
  if (!job.spec->reservation.empty()) world.reach("job in a reservation");
  if (job.waited_for == Reason::dependency) world.reach("job waited for another");
  if (job.backfilled) world.reach("job backfilled");
  if (job.bill) world.reach("job paid in points");
}

}  // namespace

void witness(World& world, const Job& before, const Job& after, News& news) {
  if (world.is_traced()) world.trace("store: {}", describe_record(after));
  if (after.started && (!before.started || before.attempt != after.attempt)) {
    news.started.insert(after.id);
    witness_start(world, after);
  }
  if (after.suspended_before != before.suspended_before) news.resumed.insert(after.id);

  const auto became = [&](JobState state) { return after.state == state && before.state != state; };
  if (became(JobState::cancelled)) world.reach("job cancelled");
  if (became(JobState::timeout)) world.reach("job timed out");
  if (after.attempt != before.attempt) world.reach("job requeued");
  if (after.hold != Hold::none && before.hold == Hold::none) world.reach("job held");
  if (after.suspended_since && !before.suspended_since) world.reach("job suspended");
  if (after.preemption && !before.preemption) world.reach("job preempted");
  if (after.error && !before.error) world.reach("job in the error state");
}

void witness(World& world, const Step& step) {
  world.trace("store: step {} {}", name_of(step.run), state_name(step.state));
  if (step.state == JobState::pending) world.reach("step waited");
  if (step.state == JobState::completed) world.reach("step ran");
}

void witness(World& world, const Records& before, const NodeStatus& node) {
  const auto known = before.nodes.find(node.name);
  const auto became = [&](auto member) {
    return node.*member && (known == before.nodes.end() || !(known->second.*member));
  };
  const auto is_there = [&](const auto& entry) {
    return entry.second.holds_resources() && contains(node_names(entry.second.allocation), node.name);
  };
  if (became(&NodeStatus::down)) world.trace("store: node {} is down: {}", node.name, node.reason);
  if (became(&NodeStatus::drain)) world.reach("node drained", node.name);
  if (became(&NodeStatus::timed_out)) world.reach("node timed out", node.name);
  if (became(&NodeStatus::removed) && std::ranges::any_of(before.jobs, is_there)) {
    world.reach("node removed with jobs", node.name);
  }
}

void witness(World& world, const Settings& before, const Settings& after) {
  world.reach("configuration changed");
  for (const NodeSettings& node : after.nodes) {
    const auto known = std::ranges::find(before.nodes, node.name, &NodeSettings::name);
    if (known == before.nodes.end()) {
      world.reach("node added", node.name);
    } else if (known->hardware != node.hardware) {
      world.reach("node resized", node.name);
    }
  }
}

}  // namespace slipway::simulation
