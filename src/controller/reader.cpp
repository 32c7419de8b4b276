#include "controller/reader.hpp"

namespace slipway::controller {
namespace {

constexpr std::size_t kMaxBacklog = 100'000;

}  // namespace

Encoded encode_reply(Ticket ticket, const Reply& reply) {
  std::string bytes = wire::encode(reply);
  if (bytes.size() > wire::kMaxReplyBytes / 2) {
    bytes = wire::encode(Reply(Error{Errc::too_large, "the answer is too large", "ask for fewer jobs"}));
  }
  return {ticket.session, wire::encode(wire::ToAgent(wire::RelayedReply{ticket.number, std::move(bytes)}))};
}

void Reader::publish(Publication publication) {
  worker_.post([this, publication = std::move(publication)]() mutable {
    std::set<Awaited> changed;
    if (!waiters_.empty()) {
      for (const core::SharedJob& job : publication.jobs) {
        changed.insert({{job->id, {}}, {job->family(), {}}});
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

void Reader::ask(Ticket ticket, Caller caller, Query query, std::shared_ptr<const core::Outlook> outlook) {
  if (worker_.backlog() >= kMaxBacklog) {
    deliver_(encode_reply(ticket, Error{Errc::unreachable, "the controller has too many queries waiting"}));
    return;
  }
  worker_.post([this, ticket, caller = std::move(caller), query = std::move(query), outlook = std::move(outlook)] {
    if (outlook) model_.set_outlook(outlook);
    answer_or_hold(ticket, caller, query);
  });
}

void Reader::release_waiters() {
  worker_.post([this] {
    for (const auto& [awaited, waiter] : std::exchange(waiters_, {})) {
      deliver_(encode_reply(waiter.ticket, answer({}, waiter.query)));
    }
  });
}

Reply Reader::answer(const Caller& caller, const Query& query) {
  return std::visit([&](const auto& asked) { return to_reply(model_.answer(caller, asked)); }, query);
}

void Reader::answer_or_hold(Ticket ticket, const Caller& caller, const Query& query) {
  const Reply reply = answer(caller, query);
  if (const auto* const outcome = std::get_if<JobOutcome>(&reply); outcome && !outcome->finished) {
    waiters_.emplace(Awaited{std::get<AwaitJob>(query).job, {}}, Waiter{ticket, query});
  } else if (const auto* const progress = std::get_if<RunProgress>(&reply); progress && !progress->reached) {
    waiters_.emplace(Awaited{progress->job.id, std::get<AwaitRun>(query).step}, Waiter{ticket, query});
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
    answer_or_hold(waiter.ticket, {}, waiter.query);
  }
}

}  // namespace slipway::controller
