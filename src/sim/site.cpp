#include "sim/site.hpp"

namespace slipway::sim {
namespace {

void set_fifo(Settings& settings) {
  settings.priority.policy = PriorityPolicy::basic;
  settings.backfill.enabled = false;
}

// As published, it looks at the whole queue.
void set_easy(Settings& settings) {
  settings.priority.policy = PriorityPolicy::basic;
  settings.backfill.max_tested = UINT32_MAX;
  settings.backfill.max_planned = 1;
}

void set_backfill(Settings& settings) {
  settings.priority.policy = PriorityPolicy::basic;
}

// With all weights zero, as they are by default, it would be the same as backfill.
void set_multifactor(Settings& settings) {
  settings.priority.policy = PriorityPolicy::multifactor;
  PriorityWeights& weights = settings.priority.weights;
  if (weights.age == 0 && weights.fair_share == 0) weights.age = weights.fair_share = 100'000;
}

void set_adaptive(Settings& settings) {
  settings.priority.policy = PriorityPolicy::adaptive;
  settings.priority.weights = {};
}

}  // namespace

constexpr std::array<Policy, 5> kPolicies{{
    {"fifo", "In order of arrival, with no backfill", set_fifo},
    {"easy", "In order of arrival; backfill may not delay the first waiting job", set_easy},
    {"backfill", "In order of arrival; backfill may delay no job ahead (priority/basic)", set_backfill},
    {"multifactor", "By age and fair share, with that backfill (priority/multifactor)", set_multifactor},
    {"adaptive", "By predicted run time, size and fair share, until a job has aged", set_adaptive},
}};

Site flat_machine(std::uint32_t processors) {
  const std::string name = "machine";
  Site site;
  site.settings.nodes = {
      {.name = name, .hardware = {.cpus = processors, .cores_per_socket = processors, .memory = {1}}}};
  site.settings.partitions = {{.name = "all", .nodes = {name}, .is_default = true}};
  site.settings.memory_is_consumable = false;
  return site;
}

Site with_policy(Site site, const Policy& policy) {
  site.name = policy.name;
  site.settings.backfill = {};
  policy.set(site.settings);
  return site;
}

}  // namespace slipway::sim
