#include "sched/habit.hpp"

#include <algorithm>
#include <cmath>

namespace slipway::sched {
namespace {

constexpr std::size_t kSamples = 32;
constexpr double kWeightOfOlder = 7.0 / 8;
constexpr double kWeightOfUnlike = 1.0 / 8;  // For another size, and again for another time limit.

// Shorter runs tell of start-up and chance, and not of the job.
constexpr Duration kShortestRun = Seconds{10};

double log_of(Duration run) {
  return std::log(std::chrono::duration<double>(std::max(run, kShortestRun)).count());
}

}  // namespace

void Habit::add(Likeness likeness, Duration run, Service service) {
  if (samples_.size() == kSamples) samples_.pop_back();
  samples_.push_front({likeness, log_of(run), service});
}

Seconds Habit::predict(Likeness likeness) const {
  if (samples_.empty()) return likeness.time_limit;
  const double log_limit = log_of(likeness.time_limit);
  double sum = 0;
  double weights = 0;
  for (double recency = 1; const Sample& sample : samples_) {
    double weight = recency;
    if (sample.likeness.cpus != likeness.cpus) weight *= kWeightOfUnlike;
    if (sample.likeness.time_limit != likeness.time_limit) weight *= kWeightOfUnlike;
    sum += weight * std::min(sample.log_run, log_limit);
    weights += weight;
    recency *= kWeightOfOlder;
  }
  return std::min(Seconds{std::llround(std::exp(sum / weights))}, likeness.time_limit);
}

Service Habit::service_of(Likeness likeness) const {
  const auto latest = std::ranges::find(samples_, likeness, &Sample::likeness);
  return latest == samples_.end() ? Service{} : latest->service;
}

}  // namespace slipway::sched
