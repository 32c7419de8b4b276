#include "sim/history.hpp"

#include <algorithm>

namespace slipway::sim {
namespace {

// Without what refers to a client, a date or a reservation that a replay does not have.
std::shared_ptr<const JobSpec> request_of(const Job& job) {
  JobSpec spec = *job.spec;
  spec.kind = JobKind::batch;
  spec.deadline.reset();
  spec.reservation.clear();
  spec.mail = {};
  return std::make_shared<const JobSpec>(std::move(spec));
}

}  // namespace

void add_job(Workload& workload, const Job& job) {
  if (!job.finished()) {
    ++workload.skipped["not finished"];
    return;
  }
  if (!job.started || job.allocation.empty()) {
    ++workload.skipped["never ran"];
    return;
  }
  const Instant arrived = std::min(job.eligible.value_or(job.submitted), *job.started);
  const Duration suspended = job.time_suspended(*job.ended);
  const Duration length = std::clamp<Duration>(*job.ended - *job.started - suspended, Duration{0}, job.time_limit);
  workload.arrivals.push_back({
      .at = arrived,
      .spec = request_of(job),
      .run_time = length,
      .recorded = Run{arrived, *job.started - arrived + suspended, length, job.size.cpus},
  });
}

Schedule as_recorded(const Workload& workload) {
  Schedule schedule{.name = "recorded", .cpus = workload.recorded_cpus, .is_recorded = true};
  for (const Arrival& arrival : workload.arrivals) {
    schedule.runs.push_back(arrival.recorded);
  }
  return schedule;
}

}  // namespace slipway::sim
