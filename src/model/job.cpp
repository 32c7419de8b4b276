#include "model/job.hpp"

#include <fmt/core.h>

namespace slipway {

std::optional<std::uint32_t> Job::task() const {
  if (!array || array->folded) return std::nullopt;
  return array->tasks.front();
}

JobState Job::shown_state() const {
  if (completing) return JobState::completing;
  return suspended_since ? JobState::suspended : state;
}

Seconds Job::elapsed(Instant now) const {
  if (!started) return Seconds{0};
  const Seconds since_start{unix_seconds(ended.value_or(now)) - unix_seconds(*started)};
  return std::max(since_start - whole_seconds(time_suspended(now)), Seconds{0});
}

Duration Job::time_suspended(Instant now) const {
  return suspended_before + std::max(now - suspended_since.value_or(now), Duration{0});
}

std::string display_id(const Job& job) {
  if (!job.array) return fmt::format("{}", job.id);
  if (job.task()) return fmt::format("{}_{}", job.array->id, *job.task());
  return fmt::format("{}_[{}]", job.array->id, display_tasks(job));
}

std::string display_tasks(const Job& job) {
  if (!job.array) return {};
  std::string text = job.array->tasks.to_string();
  if (job.array->folded && job.array->throttle != 0) text += fmt::format("%{}", job.array->throttle);
  return text;
}

TresList tres_list_of(const Job& job) {
  return to_tres(job.size, parse_licenses(job.spec->licenses).value_or(std::vector<License>()));
}

std::uint32_t slots_of(const Job& job) {
  const std::optional<GridRequest>& grid = job.spec->grid;
  if (!grid) return job.size.cpus;
  // One that no nodes could hold has no size.
  return job.size.tasks != 0 ? job.size.tasks : grid->wants.min_slots;
}

std::uint32_t slots_on(const Job& job, const NodeShare& share) {
  return job.spec->grid ? share.tasks : share.cpus;
}

std::string_view state_name(JobState state) {
  switch (state) {
    case JobState::pending:
      return "PENDING";
    case JobState::running:
      return "RUNNING";
    case JobState::completing:
      return "COMPLETING";
    case JobState::completed:
      return "COMPLETED";
    case JobState::failed:
      return "FAILED";
    case JobState::cancelled:
      return "CANCELLED";
    case JobState::timeout:
      return "TIMEOUT";
    case JobState::node_fail:
      return "NODE_FAIL";
    case JobState::out_of_memory:
      return "OUT_OF_MEMORY";
    case JobState::deadline:
      return "DEADLINE";
    case JobState::requeued:
      return "REQUEUED";
    case JobState::suspended:
      return "SUSPENDED";
    case JobState::preempted:
      return "PREEMPTED";
  }
  return "UNKNOWN";
}

}  // namespace slipway
