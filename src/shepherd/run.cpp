#include "shepherd/run.hpp"

#include <fmt/core.h>

#include "os/host.hpp"

namespace slipway::shepherd {
namespace {

// Scripts that read Slurm's exit codes know it as a signal number.
constexpr int kOutOfMemorySignal = 125;

std::string_view explanation(EndCause cause) {
  switch (cause) {
    case EndCause::time_limit:
      return " DUE TO TIME LIMIT";
    case EndCause::requeued:
      return " DUE TO JOB REQUEUE";
    case EndCause::preempted:
      return " DUE TO PREEMPTION";
    case EndCause::node_failure:
      return " DUE TO NODE FAILURE, SEE SLURMCTLD LOG FOR DETAILS";
    default:
      return "";
  }
}

}  // namespace

void Ledger::note_sessions(std::vector<std::int32_t> leaders) const {
  record->sessions = std::move(leaders);
  record->sessions_started = os::uptime();
  (void)save();
}

isolation::Limits limits_of(const Charter& charter) {
  return {charter.memory_limit, charter.holdings.cpus, charter.denied_devices};
}

std::string cancellation_notice(std::string_view what, const Charter& charter, EndCause cause) {
  return fmt::format("*** {} ON {} CANCELLED AT {}{} ***", what, charter.node, format_instant(os::now()),
                     explanation(cause));
}

std::string out_of_memory_notice(const Charter& charter, const isolation::Enclosure& enclosure, RunEnded& end) {
  const auto peak = enclosure.peak_memory();
  const auto victim = enclosure.first_killed_for_memory();
  end.cause = EndCause::out_of_memory;
  end.exit = {.signal = kOutOfMemorySignal};
  if (peak) end.usage.peak_memory_kib = peak->count * 1024;
  return fmt::format("Detected oom-kill event(s) in StepId={}.{}: the limit is {}, and the peak was {}{}",
                     charter.run.job, charter.run.step ? fmt::format("{}", *charter.run.step) : "batch",
                     charter.memory_limit ? format_size(*charter.memory_limit) : "the node's",
                     peak ? format_size(*peak) : "not recorded by this kernel",
                     victim ? fmt::format(". The kernel killed {}", *victim) : "");
}

}  // namespace slipway::shepherd
