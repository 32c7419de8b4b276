// The Engine's answers to what only the core knows.
#include <algorithm>

#include "controller/engine/engine.hpp"
#include "controller/queries/reader.hpp"
#include "model/discretion.hpp"
#include "os/host.hpp"

namespace slipway::controller {

// The reply goes out with the batch, so it never tells of what has not been committed.
void Engine::inquire(Ticket ticket, const Caller& caller, const Inquiry& inquiry) {
  const auto reply_to = [&]<class Asked>(const Asked& asked) -> Reply {
    if constexpr (std::is_same_v<Asked, MeasureJob> || std::is_same_v<Asked, ExamineHost>) {
      invariant_failed("an agent answers", __FILE__, __LINE__);
    } else {
      return to_reply(answer(caller, asked));
    }
  };
  send(ticket.session, wire::RelayedReply{ticket.number, wire::encode(std::visit(reply_to, inquiry))});
}

std::optional<core::Outlook> Engine::go_on_looking_ahead(const sched::IsTimeUp& is_time_up) {
  return cluster_.go_on_looking_ahead(os::now(), is_time_up);
}

Result<Shares> Engine::answer(const Caller& caller, const DescribeShares& /*inquiry*/) {
  return cluster_.describe_shares(caller, os::now());
}

Result<Reserves> Engine::answer(const Caller& caller, const ListReserves& /*inquiry*/) {
  return cluster_.list_reserves(caller, os::now());
}

Result<Priorities> Engine::answer(const Caller& caller, const ListPriorities& inquiry) {
  Priorities priorities = cluster_.list_priorities(caller, inquiry, os::now());
  for (JobPriority& priority : priorities.jobs) {
    withhold_from(caller, priority.job);
  }
  return priorities;
}

Result<Explanation> Engine::answer(const Caller& caller, const ExplainJob& inquiry) {
  auto explanation = cluster_.explain(caller, inquiry, os::now());
  TRY(explanation);
  const auto withhold = [&](Job& job) { withhold_from(caller, job); };
  withhold(explanation->job);
  std::ranges::for_each(explanation->awaited, withhold);
  std::ranges::for_each(explanation->ahead, withhold);
  return explanation;
}

Result<Diagnostics> Engine::answer(const Caller& caller, const Diagnose& inquiry) {
  if (inquiry.reset) {
    if (!caller.is_operator()) return fail(Errc::permission_denied, "only an operator may reset the statistics");
    statistics_.reset(cluster_.counts());
  }
  Diagnostics figures = statistics_.report(cluster_.counts());
  const core::Cluster::Census census = cluster_.census();
  figures.pending_jobs = census.pending;
  figures.running_jobs = census.running;
  return figures;
}

}  // namespace slipway::controller
