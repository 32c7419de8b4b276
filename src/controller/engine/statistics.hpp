// What the controller has done and how long it took, for sdiag. Only the main thread uses it.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <utility>

#include "controller/batch.hpp"
#include "model/caller.hpp"
#include "model/requests.hpp"

namespace slipway::controller {

class Statistics {
 public:
  Statistics();

  // A call is timed until its answer is ready to be sent, which for a change is after the commit.
  void call_began(Ticket ticket, const Caller& caller, const Request& request);
  void call_answered(Ticket ticket);

  // Each takes the uptime at which the work began. `counts` are the core's, and tell whether it ended a pass.
  // One that pauses is timed from its first stint to its last.
  void worked(Duration began, const QueueCounts& counts, bool is_passing);
  void forecast_made(Duration began);
  void committed(Duration began);

  void reset(const QueueCounts& counts);

  // Without the numbers of waiting and running jobs.
  Diagnostics report(const QueueCounts& counts) const;

 private:
  struct OpenCall {
    Duration began{0};
    CallTiming* by_request = nullptr;
    CallTiming* by_user = nullptr;
  };

  Instant since_;
  QueueCounts counts_at_reset_;
  std::uint64_t passes_seen_ = 0;
  std::optional<Duration> pass_began_;
  std::optional<Instant> last_pass_;
  Timing passes_;
  Timing forecasts_;
  Timing commits_;
  std::map<std::uint32_t, CallTiming> by_request_;  // Entries are never removed, since open calls point to them.
  std::map<std::uint32_t, CallTiming> by_user_;
  std::map<std::pair<SessionId, std::uint64_t>, OpenCall> open_calls_;
};

}  // namespace slipway::controller
