#include "cli/slurm/history/efficiency.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/text.hpp"

namespace slipway::cli::slurm::history {
namespace {

constexpr double kHeadroom = 1.25;

// A shorter run is mostly start-up, and says little about the CPUs that the work can use.
constexpr Seconds kTellingRun{60};

std::uint64_t with_headroom(double amount) {
  return static_cast<std::uint64_t>(std::ceil(amount * kHeadroom));
}

std::size_t most_tasks_on_a_node(const Step& step) {
  std::size_t most = 0;
  for (const StepShare& share : step.shares) {
    most = std::max(most, share.ranks.size());
  }
  return most;
}

Mebibytes most_memory_on_a_node(const Job& job) {
  return std::ranges::max(job.allocation, {}, &NodeShare::memory).memory;
}

// A figure that a person would write.
Mebibytes rounded_up(Mebibytes memory) {
  const std::uint64_t step = memory.count > 4000 ? 1024 : 100;
  return {divide_up(memory.count, step) * step};
}

}  // namespace

Efficiency::Efficiency(const Row& job)
    : held(job.allocated()), elapsed(job.elapsed()), cpu_time(job.cpu_time()), gpus(count_gres(held.gres, kGpu)) {
  const Usage& usage = job.job.usage;
  if (usage.gpu_percent && gpus != 0) gpu_share = *usage.gpu_percent / 100.0 / static_cast<double>(gpus);
  gpu_memory = usage.peak_gpu_memory;

  for (const ShownStep& step : steps_of(job.report.list, job.job)) {
    const auto peak = static_cast<double>(Row{job.report, job.job, step}.usage().peak_memory_kib);
    if (peak * step.tasks() > memory_kib) {
      memory_kib = peak * step.tasks();
      estimated = step.tasks() > 1;
    }
    if (!step.step) continue;
    node_memory_kib = std::max(node_memory_kib, peak * static_cast<double>(most_tasks_on_a_node(*step.step)));
  }
  node_memory_kib += static_cast<double>(usage.peak_memory_kib);
}

// What a job ran out of is doubled, since nobody knows how much more it needed.
void Advice::consider(const Row& job) {
  const JobState state = job.state();
  if (state != JobState::completed && state != JobState::timeout && state != JobState::out_of_memory) return;
  if (job.job.allocation.empty()) return;
  const Efficiency used(job);
  const auto seconds = static_cast<double>(used.elapsed.count());

  Seconds time = state == JobState::timeout ? 2 * job.job.time_limit : Seconds(with_headroom(seconds + 1));
  Mebibytes memory{with_headroom(used.node_memory_kib / 1024)};
  if (state == JobState::out_of_memory) {
    time = job.job.time_limit;
    memory = most_memory_on_a_node(job.job) * 2;
  }
  time_ = std::max(time_, time);
  memory_ = std::max(memory_, memory);

  const JobSize& size = job.job.size;
  const double busy_cpus = std::chrono::duration<double>(used.cpu_time).count() / std::max(seconds, 1.0);
  const auto needed = static_cast<std::uint32_t>(std::lround(busy_cpus * kHeadroom / std::max(size.tasks, 1U)));
  cpus_per_task_ = std::max({cpus_per_task_, needed, 1U});
  cpus_to_spare_ = cpus_to_spare_ && used.elapsed >= kTellingRun && 2 * cpus_per_task_ <= size.cpus_per_task;
}

std::string Advice::request() const {
  std::vector<std::string> options;
  if (time_ > Seconds{0} && time_ < kUnlimited) {
    options.push_back("--time=" + format_duration(std::chrono::ceil<std::chrono::minutes>(time_)));
  }
  if (memory_.count != 0) options.push_back("--mem=" + format_size(rounded_up(memory_)));
  if (cpus_to_spare_ && cpus_per_task_ != 0) options.push_back(fmt::format("--cpus-per-task={}", cpus_per_task_));
  return join(options, " ");
}

}  // namespace slipway::cli::slurm::history
