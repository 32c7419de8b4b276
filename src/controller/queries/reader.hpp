#pragma once

#include <functional>
#include <map>

#include "controller/queries/read_model.hpp"
#include "controller/worker.hpp"

namespace slipway::controller {

// Answers queries on a thread of its own. A commit is published here before anyone is told of it, and tasks run in
// order, so a command always sees its own changes.
class Reader {
 public:
  // `deliver` is called on that thread, or on a historian's.
  Reader(ReadModel model, store::Store for_lookups, store::Store for_surveys, std::function<void(Encoded)> deliver)
      : model_(std::move(model)),
        deliver_(std::move(deliver)),
        lookups_("lookups", std::move(for_lookups)),
        surveys_("surveys", std::move(for_surveys)) {}

  // Before the first publication. The observer is called on the publisher's thread.
  void observe(std::function<void(const Publication&)> observer) { observer_ = std::move(observer); }

  void publish(Publication publication);
  // It completes later lists of jobs.
  void set_outlook(core::Outlook outlook);
  void ask(Ticket ticket, Caller caller, Query query);

  // Tells those who await a job or step how things stand, so that they know the controller is there.
  void release_waiters();

 private:
  using Awaited = std::pair<JobId, std::optional<StepId>>;

  struct Waiter {
    Ticket ticket;
    Caller caller;
    Query query;
  };

  void route(Ticket ticket, const Caller& caller, const Query& query);
  Reply answer(const Caller& caller, const Query& query);
  void answer_or_hold(Ticket ticket, const Caller& caller, const Query& query);
  void wake_waiters(Awaited awaited);

  ReadModel model_;
  std::function<void(Encoded)> deliver_;
  std::function<void(const Publication&)> observer_;
  std::multimap<Awaited, Waiter> waiters_;
  Historian lookups_;  // For jobs by their ids or names, which others' long searches must not delay.
  Historian surveys_;
  Worker worker_{"queries"};
};

Encoded encode_reply(Ticket ticket, const Reply& reply);

template <class Value>
Reply to_reply(Result<Value> result) {
  return result ? Reply(*std::move(result)) : Reply(result.error());
}

}  // namespace slipway::controller
