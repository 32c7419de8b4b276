#include "controller/queries/reader.hpp"

namespace slipway::controller {
namespace {

constexpr std::size_t kMaxWaitingQueries = 100'000;

}  // namespace

Encoded encode_reply(Ticket ticket, const Reply& reply) {
  std::string bytes = wire::encode(reply);
  if (bytes.size() > wire::kMaxReplyBytes / 2) {
    bytes = wire::encode(Reply(Error{Errc::too_large, "the answer is too large", "ask for fewer jobs"}));
  }
  return {ticket.session, wire::encode(wire::ToAgent(wire::RelayedReply{ticket.number, std::move(bytes)})),
          ticket.number};
}

void Reader::publish(Publication publication) {
  if (observer_) observer_(publication);
  worker_.post([this, publication = std::move(publication)]() mutable {
    std::set<Awaited> changed;
    if (!waiters_.empty()) {
      wire::JobViewer viewer;
      for (const wire::SharedPack& job : publication.jobs) {
        for (const JobId id : {job->id, job->likeness().array ? viewer.view(*job).family() : job->id}) {
          if (waiters_.contains({id, {}})) changed.insert({id, {}});
        }
      }
      for (const Step& step : publication.steps) {
        changed.emplace(step.run.job, step.run.step);
      }
    }
    model_.apply(std::move(publication));
    for (const Awaited& awaited : changed) {
      wake_waiters(awaited);
    }
  });
}

void Reader::set_outlook(core::Outlook outlook) {
  worker_.post([this, outlook = std::move(outlook)]() mutable { model_.set_outlook(std::move(outlook)); });
}

void Reader::ask(Ticket ticket, Caller caller, Query query) {
  if (worker_.backlog() >= kMaxWaitingQueries) {
    deliver_(encode_reply(ticket, Error{Errc::unreachable, "the controller has too many queries waiting"}));
    return;
  }
  worker_.post([this, ticket, caller = std::move(caller), query = std::move(query)] { route(ticket, caller, query); });
}

void Reader::release_waiters() {
  worker_.post([this] {
    for (const auto& [awaited, waiter] : std::exchange(waiters_, {})) {
      deliver_(encode_reply(waiter.ticket, answer(waiter.caller, waiter.query)));
    }
  });
}

void Reader::route(Ticket ticket, const Caller& caller, const Query& query) {
  const auto answered = [this, ticket](const Reply& reply) { deliver_(encode_reply(ticket, reply)); };
  if (Historian::knows(query)) {
    (Historian::is_survey(query) ? surveys_ : lookups_).ask(model_.viewpoint_of(caller), query, answered);
  } else {
    answer_or_hold(ticket, caller, query);
  }
}

Reply Reader::answer(const Caller& caller, const Query& query) {
  const auto from_model = [&]<class Asked>(const Asked& asked) -> Reply {
    if constexpr (AskedOfHistory<Asked>) {
      invariant_failed("a historian answers", __FILE__, __LINE__);
    } else {
      return to_reply(model_.answer(caller, asked));
    }
  };
  return std::visit(from_model, query);
}

void Reader::answer_or_hold(Ticket ticket, const Caller& caller, const Query& query) {
  const Reply reply = answer(caller, query);
  if (const auto* const outcome = std::get_if<JobOutcome>(&reply); outcome && !outcome->finished) {
    waiters_.emplace(Awaited{std::get<AwaitJob>(query).job, {}}, Waiter{ticket, caller, query});
  } else if (const auto* const progress = std::get_if<RunProgress>(&reply); progress && !progress->reached) {
    waiters_.emplace(Awaited{progress->job.id, std::get<AwaitRun>(query).step}, Waiter{ticket, caller, query});
  } else {
    deliver_(encode_reply(ticket, reply));
  }
}

void Reader::wake_waiters(Awaited awaited) {
  std::vector<Waiter> woken;
  while (auto waiter = waiters_.extract(awaited)) {
    woken.push_back(std::move(waiter.mapped()));
  }
  for (const Waiter& waiter : woken) {
    answer_or_hold(waiter.ticket, waiter.caller, waiter.query);
  }
}

}  // namespace slipway::controller
