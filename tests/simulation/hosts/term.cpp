#include "tests/simulation/hosts/term.hpp"

#include <utility>

#include "base/overloaded.hpp"
#include "controller/stint.hpp"
#include "wire/codec.hpp"

namespace slipway::simulation {
namespace {

constexpr Duration kTurnOfLoop = 50us;
constexpr Seconds kLongestSleep{60};

// Far from both its issue and its renewal, which would need a real key.
constexpr Instant kCertificateExpires = kDawn + std::chrono::days{300};

}  // namespace

Term::Term(Stage& stage, const HostClock& clock, std::function<void()> on_end)
    : stage_(&stage),
      world_(&stage.world),
      clock_(&clock),
      on_end_(std::move(on_end)),
      epoch_(stage.store.begin_epoch()),
      timers_(stage.world),
      core_timer_(stage.world) {
  const ClockInUse in_use(clock);
  store::Foundation foundation = stage.store.foundation();
  authority_.emplace(foundation);
  engine_ = controller::Engine::load(stage.store.archive(), std::move(foundation), *authority_, "").value();
  request_flush();
}

void Term::accept(std::unique_ptr<Socket> socket, const std::string& host) {
  const controller::SessionId id{++sessions_opened_};
  Session& session = sessions_[id] = {id, std::move(socket), {host, HostRole::full, host, "", kCertificateExpires}};
  session.socket->start({.on_message = [this, &session](std::string_view bytes) { receive(session, bytes); },
                         .on_close = [this, &session] { close(session); }});
}

void Term::receive(Session& session, std::string_view bytes) {
  const ClockInUse in_use(*clock_);
  const auto message = wire::decode<wire::ToController>(bytes).value();
  const std::string& name = session.host.name;
  const auto on_hello = [&](const wire::Hello& hello) {
    if (!greet(session, hello)) close(session);
  };
  std::visit(Overloaded{
                 on_hello,
                 [&](const wire::RelayedCall& relayed) { dispatch(session, relayed); },
                 [&](const wire::EndReport& report) { engine_->run_ended(name, report); },
                 [&](const NodeHealth& health) { engine_->node_health(name, health); },
                 [&](const wire::ClientGone& gone) { engine_->client_gone(name, gone.run); },
                 [&](const wire::ConfigHeld& held) { engine_->config_held(name, held.version); },
                 [](const auto& /*other*/) { invariant_failed("a message that agents send here", __FILE__, __LINE__); },
             },
             message);
  request_flush();
}

Result<> Term::greet(Session& session, const wire::Hello& hello) {
  if (session.greeted) return fail(Errc::permission_denied, "out of turn");
  world_->trace("epoch {}: {} says hello, with {} runs", epoch_, session.host.name, hello.runs.size());
  TRY(engine_->admit(session.host));
  if (const auto earlier = engine_->session_of(session.host.fingerprint)) close(sessions_.at(*earlier));
  if (hello.runs_jobs) TRY(engine_->node_connected(session.host.name, session.id, hello));
  session.runs_jobs = hello.runs_jobs;
  session.greeted = true;
  session.socket->send(wire::encode(wire::ToAgent(wire::Standing{.leads = true, .epoch = epoch_})));
  engine_->agent_connected(session.host, session.id, hello);
  return {};
}

void Term::dispatch(const Session& session, const wire::RelayedCall& relayed) {
  const controller::Ticket ticket{session.id, relayed.ticket};
  const Caller caller = engine_->vouched_for(relayed.caller, session.host).value();
  auto call = wire::decode<wire::Call>(relayed.call).value();
  if (auto* const change = std::get_if<Change>(&call.request)) {
    if (engine_->has_answered(caller, call.key)) world_->reach("retry answered from a receipt");
    engine_->change(ticket, caller, call.key, std::move(*change));
  } else if (const auto* const inquiry = std::get_if<Inquiry>(&call.request)) {
    engine_->inquire(ticket, caller, *inquiry);
  } else {
    look_ahead(ticket);
  }
}

// There is no reader, so a list of jobs is empty. What matters is the core's work for it, between the changes.
void Term::look_ahead(controller::Ticket ticket) {
  const ClockInUse in_use(*clock_);
  if (engine_->go_on_looking_ahead(controller::new_stint())) {
    engine_->send(ticket.session, wire::RelayedReply{ticket.number, wire::encode(Reply(JobList{}))});
    request_flush();
  } else {
    timers_.after(kTurnOfLoop, [this, ticket] { look_ahead(ticket); });
  }
}

void Term::close(const Session& session) {
  const ClockInUse in_use(*clock_);
  world_->trace("epoch {}: a connection of {} closes", epoch_, session.host.name);
  if (session.runs_jobs) {
    engine_->node_disconnected(session.host.name, "it has gone");
    request_flush();
  }
  if (session.greeted) engine_->agent_disconnected(session.host.fingerprint, session.id);
  sessions_.erase(controller::SessionId(session.id));
}

void Term::request_flush() {
  flush_wanted_ = true;
  if (!std::exchange(busy_, true)) timers_.after(kTurnOfLoop, [this] { flush(); });
}

void Term::flush() {
  const ClockInUse in_use(*clock_);
  controller::Batch batch = engine_->take_batch();
  flush_wanted_ = engine_->has_more_to_commit();
  if (flush_wanted_) world_->reach("bulk change");
  keep_working();
  const Duration wait = time_to_commit(batch);
  timers_.after(wait, [this, batch = std::move(batch)]() mutable { commit(batch); });

  const auto due = engine_->next_timer();
  if (!due || due == core_timer_due_) return;
  core_timer_due_ = due;
  core_timer_.cancel();
  core_timer_.after(std::clamp<Duration>(*due - clock_->now(), 0s, kLongestSleep), [this] {
    core_timer_due_.reset();
    request_flush();
  });
}

// A leader is mostly deposed because it cannot reach the store.
Duration Term::time_to_commit(const controller::Batch& batch) {
  if (batch.writes.empty()) return kTurnOfLoop;
  if (epoch_ != stage_->store.epoch()) return world_->dice.up_to(30s);
  return world_->dice.up_to(world_->strikes(stage_->scenario.odds.slow_commit) ? 3s : 3ms);
}

void Term::keep_working() {
  if (!engine_->has_work_left() || std::exchange(working_, true)) return;
  world_->reach("pass paused");
  timers_.after(kTurnOfLoop, [this] {
    const ClockInUse in_use(*clock_);
    working_ = false;
    engine_->carry_on();
    request_flush();
    keep_working();
  });
}

// A commit that fails, with or without effect, is one of the first two crashes: the controller loads the store again.
void Term::commit(controller::Batch& batch) {
  std::size_t messages_sent = batch.outgoing.size();
  bool crashes = false;
  if (!batch.writes.empty()) {
    if (crashes_at("crash before a commit")) {
      end();
      return;
    }
    if (!stage_->store.commit(batch.writes, epoch_)) {
      world_->reach("commit fenced off");
      end();
      return;
    }
    if (crashes_at("crash after a commit")) {
      end();
      return;
    }
    crashes = crashes_at("crash amid a commit's messages");
    if (crashes) messages_sent = world_->dice.from(0, messages_sent);
  }
  for (controller::Outgoing& outgoing : std::span(batch.outgoing).first(messages_sent)) {
    deliver(outgoing);
  }
  busy_ = false;
  if (flush_wanted_) request_flush();
  if (crashes) end();
}

bool Term::crashes_at(Path boundary) {
  const Scenario& scenario = stage_->scenario;
  const bool is_chosen = stage_->commit_boundaries++ == scenario.crash_at;
  if (!is_chosen && !world_->strikes(scenario.odds.crash_at_commit)) return false;
  world_->reach(boundary);
  return true;
}

void Term::deliver(controller::Outgoing& outgoing) {
  const auto session = sessions_.find(outgoing.encoded.session);
  if (session == sessions_.end()) return;
  if (Launch* const launch = outgoing.launch.get()) {
    const Job& job = launch->job;
    if (!launch->step && job.spec->kind == JobKind::batch && launch->node == job.allocation.front().node) {
      launch->script = stage_->store.payload(job.spec->script);
    }
    outgoing.encoded.message = wire::encode(wire::ToAgent(std::move(*launch)));
  }
  session->second.socket->send(std::move(outgoing.encoded.message));
}

// The copy is not destroyed while it runs.
void Term::end() const {
  std::function{on_end_}();
}

}  // namespace slipway::simulation
