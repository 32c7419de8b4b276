// What one attempt of a job has used over time, in a bounded number of samples.
#pragma once

#include <map>

#include "model/requests/step.hpp"

namespace slipway::web {

// For all of the job's nodes, over the `seconds` before `at`.
struct UseSample {
  std::uint32_t at = 0;  // In seconds since 1970.
  float seconds = 0;
  float cpus = 0;  // This and the next are means of how many were busy.
  float gpus = 0;
  float memory_mib = 0;  // This and the next are the most that was seen.
  float gpu_memory_mib = 0;
};

// How busy a GPU is that a job holds.
struct GpuActivity {
  std::optional<std::uint32_t> percent;  // Nothing if no driver tells, and then it is idle while the job's CPUs are.
  Duration idle{0};
};

class UseTrack {
 public:
  static constexpr std::size_t kMostSamples = 120;

  explicit UseTrack(Instant started) : last_(started) {}

  // By node.
  void add(Instant now, const std::map<std::string, Measurements>& measured);

  const std::vector<UseSample>& samples() const { return samples_; }
  bool has_gpu_readings() const { return has_gpu_readings_; }
  std::optional<GpuActivity> activity_of(const std::string& node, const std::string& uuid) const;

 private:
  struct OnNode {
    std::map<std::optional<StepId>, Duration> cpu_time;
    Duration cpus_idle{0};
    std::vector<GpuUse> gpus;
  };

  void merge_closest_samples();

  Instant last_;
  std::vector<UseSample> samples_;
  std::map<std::string, OnNode> nodes_;
  bool has_gpu_readings_ = false;
};

}  // namespace slipway::web
