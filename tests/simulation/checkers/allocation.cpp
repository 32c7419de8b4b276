// Nothing is given out twice, in the records or on the machines.

#include "base/text.hpp"
#include "tests/simulation/checkers/checkers.hpp"
#include "tests/simulation/world/scenario.hpp"
#include "tests/simulation/world/world.hpp"

namespace slipway::simulation {
namespace {

const NodeShare* share_on(const Job& job, const std::string& node) {
  const auto share = std::ranges::find(job.allocation, node, &NodeShare::node);
  return share == job.allocation.end() ? nullptr : &*share;
}

// A suspended job has given up its CPUs. An admin may resume or end it without regard to who has them by then.
bool claims_cpus(const Job& job, const News& news) {
  const bool may_have_ended_suspended = job.completing && job.suspended_before != 0s;
  return !job.suspended_since && !news.resumed.contains(job.id) && !may_have_ended_suspended;
}

NodeUse use_of(const Evidence& evidence, const std::string& node) {
  NodeUse use;
  for (const auto& [id, job] : evidence.records.jobs) {
    const NodeShare* const share = job.holds_resources() ? share_on(job, node) : nullptr;
    if (share == nullptr || share->released) continue;
    if (claims_cpus(job, evidence.news)) use.cpus += share->cpus;
    use.memory = use.memory + share->memory;
    std::ranges::copy(share->gpus, std::back_inserter(use.gpus));
  }
  std::ranges::sort(use.gpus);
  return use;
}

// A node may hold more than it has been cut to, but then it takes no more. A transient one is as large as it says.
bool has_room(const Settings& settings, const NodeUse& use, const NodeShare& newcomer) {
  const auto node = std::ranges::find(settings.nodes, newcomer.node, &NodeSettings::name);
  if (node == settings.nodes.end()) return false;
  const Hardware size =
      node->hardware.cpus != 0 ? node->hardware : Hardware{.cpus = kLeastCpus, .memory = {kLeastMemory}};
  const auto exists = [&](std::uint32_t gpu) { return gpu < count_gres(node->gres, kGpu); };
  return use.cpus <= size.cpus && use.memory <= size.memory && std::ranges::all_of(newcomer.gpus, exists);
}

Complaint check_nodes_of(const Evidence& evidence, const Job& newcomer) {
  const auto versions = std::span(evidence.records.settings).subspan(evidence.news.first_settings);
  for (const NodeShare& share : newcomer.allocation) {
    if (share.released) continue;
    const NodeUse use = use_of(evidence, share.node);
    if (const auto twice = std::ranges::adjacent_find(use.gpus); twice != use.gpus.end()) {
      return fmt::format("GPU {} of {} is given to two jobs", *twice, share.node);
    }
    if (std::ranges::none_of(versions, [&](const Settings& settings) { return has_room(settings, use, share); })) {
      return fmt::format("job {} takes {} to {} CPUs and {} MiB", newcomer.id, share.node, use.cpus, use.memory.count);
    }
  }
  return std::nullopt;
}

Complaint check_counts(const Records& records, const Job& newcomer) {
  std::uint64_t licenses = 0;
  std::uint32_t tasks = 0;
  for (const auto& [id, job] : records.jobs) {
    if (!job.holds_resources()) continue;
    if (!job.spec->licenses.empty()) licenses += parse_licenses(job.spec->licenses)->front().count;
    if (job.family() == newcomer.family()) ++tasks;
  }
  if (licenses > kLicenses) return fmt::format("{} licences are in use", licenses);
  if (!newcomer.array || newcomer.array->throttle == 0 || tasks <= newcomer.array->throttle) return std::nullopt;
  return fmt::format("array {} runs {} tasks at once", newcomer.family(), tasks);
}

Complaint check_steps(const Records& records) {
  std::map<std::pair<JobId, std::string>, std::uint32_t> cpus;
  for (const auto& [run, step] : records.steps) {
    if (step.finished()) continue;
    const Job& job = records.jobs.at(run.job);
    if (job.run() != run.whole() || !job.holds_resources()) return fmt::format("{} outlives its job", name_of(run));
    for (const StepShare& share : step.shares) {
      if (share.released) continue;
      const NodeShare* const whole = share_on(job, share.node);
      std::uint32_t& used = cpus[{run.job, share.node}];
      if (!step.spec.overlap) used += share.cpus;
      if (whole == nullptr || whole->released || used > whole->cpus) {
        return fmt::format("{} has more of {} than its job has left", name_of(run), share.node);
      }
    }
  }
  return std::nullopt;
}

}  // namespace

Complaint check_allocation(const Evidence& evidence) {
  for (const JobId id : evidence.news.started) {
    const Job& job = evidence.records.jobs.at(id);
    if (auto complaint = check_nodes_of(evidence, job)) return complaint;
    if (auto complaint = check_counts(evidence.records, job)) return complaint;
  }
  return check_steps(evidence.records);
}

// Unlike the records, this sees a run that the controller has given up and its node has not.
Complaint check_machines(const Evidence& evidence) {
  std::map<std::pair<std::string, std::uint32_t>, const Execution*> last_user;
  for (const Execution& execution : evidence.executions) {
    const Job* const job = execution.run.step ? nullptr : evidence.records.attempt(execution.run);
    const NodeShare* const share = job ? share_on(*job, execution.node) : nullptr;
    if (share == nullptr) continue;
    for (const std::uint32_t gpu : share->gpus) {
      const Execution* const before = std::exchange(last_user[{execution.node, gpu}], &execution);
      if (before == nullptr || (before->stopping && before->stopping <= execution.began)) continue;
      return fmt::format("{} began on GPU {} of {} while {} ran there", name_of(execution.run), gpu, execution.node,
                         name_of(before->run));
    }
  }
  return std::nullopt;
}

}  // namespace slipway::simulation
