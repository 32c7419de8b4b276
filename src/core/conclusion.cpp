#include "core/conclusion.hpp"

#include <algorithm>

#include "core/dependencies.hpp"
#include "core/mail.hpp"

namespace slipway::core {
namespace {

// Most tasks change nothing, and the lead is then not written again.
void add_to_summary(State& state, const Job& task) {
  const ArrayPart& known = *state.jobs.at(task.array->id).array;
  const bool any_failed = known.any_failed || task.state != JobState::completed;
  const int lowest_code = std::min(known.lowest_code.value_or(task.exit.code), task.exit.code);
  if (any_failed == known.any_failed && lowest_code == known.lowest_code && task.exit <= known.worst_exit &&
      task.exit.signal <= known.highest_signal) {
    return;
  }
  ArrayPart& lead = *state.jobs.edit(task.array->id).array;
  lead.any_failed = any_failed;
  lead.lowest_code = lowest_code;
  lead.worst_exit = std::max(lead.worst_exit, task.exit);
  lead.highest_signal = std::max(lead.highest_signal, task.exit.signal);
}

void count_end(QueueCounts& counts, const Job& job) {
  const std::uint64_t tasks = job.array ? job.array->tasks.size() : 1;
  const bool was_cut_short = job.state == JobState::node_fail || job.reason == Reason::launch_failed;
  if (job.state == JobState::cancelled) {
    counts.cancelled += tasks;
  } else {
    (was_cut_short ? counts.failed : counts.completed) += tasks;
  }
}

}  // namespace

void conclude(State& state, const Job& job) {
  count_end(state.counts, job);
  state.experience.learn(job, *state.settings, state.nodes);
  mail_about_end(state, job, false);
  if (job.array) {
    add_to_summary(state, job);
    if (state.arrays.at(job.array->id).unfinished_records == 0) {
      state.arrays.erase(job.array->id);
      mail_about_end(state, state.jobs.at(job.array->id), true);
      state.wake(job.array->id);
    }
  }
  notify_dependents(state, job);
}

}  // namespace slipway::core
