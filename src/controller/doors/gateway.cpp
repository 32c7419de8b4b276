#include "controller/doors/gateway.hpp"

#include <fmt/core.h>

#include "model/bounds.hpp"
#include "os/host.hpp"
#include "os/log.hpp"

namespace slipway::controller {
namespace {

constexpr std::size_t kMaxAgentBytes = 2 * wire::kMaxCallBytes;

Failure out_of_turn() {
  return fail(Errc::permission_denied, "this host may not send that message now");
}

Result<> check_protocol(std::uint32_t version, std::string_view speaker) {
  if (version == wire::kProtocolVersion) return {};
  return fail(Errc::unsupported,
              fmt::format("the {} speaks protocol {}, and the controller {}", speaker, version, wire::kProtocolVersion),
              "upgrade the older one");
}

}  // namespace

void Gateway::accept(std::unique_ptr<net::Channel> channel, std::optional<net::HostIdentity> host) {
  const SessionId id{++sessions_opened_};
  Session& session = sessions_.try_emplace(id, *loop_).first->second;
  session.id = id;
  session.channel = std::move(channel);
  session.host = std::move(host);
  session.channel->start(session.host ? kMaxAgentBytes : wire::kMaxStrangerBytes,
                         {.on_message = [this, &session](std::string_view bytes) { receive(session, bytes); },
                          .on_close = [this, &session](const std::string& why) { close(session, why); }});
  watch(session);
}

void Gateway::accept_own(std::unique_ptr<net::Channel> channel) {
  accept(std::move(channel), net::HostIdentity{.name = "the HTTP server", .role = HostRole::login});
  Session& session = sessions_.at(SessionId{sessions_opened_});
  session.greeted = true;
  session.watchdog.cancel();
}

void Gateway::deliver(const Encoded& outgoing) {
  if (outgoing.answers) engine_->statistics().call_answered({outgoing.session, *outgoing.answers});
  const auto session = sessions_.find(outgoing.session);
  if (session != sessions_.end()) session->second.channel->send(outgoing.message);
  if (outgoing.answers) throttle_.answered({outgoing.session, *outgoing.answers});
}

void Gateway::announce(wire::Standing standing) {
  if (standing == standing_) return;
  standing_ = std::move(standing);
  const std::string message = wire::encode(wire::ToAgent(standing_));
  for (auto& [id, session] : sessions_) {
    if (session.greeted) session.channel->send(message);
  }
}

void Gateway::receive(Session& session, std::string_view bytes) {
  if (session.greeted) session.silent_intervals = 0;
  auto message = wire::decode<wire::ToController>(bytes);
  const Result<> handled =
      message ? std::visit([&](auto& content) { return handle(session, content); }, *message) : fail(message.error());
  if (handled) return;
  os::log_warning(
      fmt::format("refused {}: {}", session.host ? session.host->name : "a new host", handled.error().problem));
  session.channel->send(wire::encode(wire::ToAgent(handled.error())));
  close(session, "refused");
}

Result<> Gateway::handle(Session& session, const wire::Enrol& request) {
  TRY(engine_->enrol(session.id, request));
  on_news_();
  return {};
}

Result<> Gateway::handle(Session& session, const wire::Hello& hello) {
  if (!session.host || session.greeted) return out_of_turn();
  TRY(check_protocol(hello.protocol, "agent"));
  TRY(engine_->admit(*session.host));
  const std::string& name = session.host->name;
  if (hello.runs_jobs && session.host->role != HostRole::login) {
    if (const auto earlier = nodes_.find(name); earlier != nodes_.end()) {
      if (earlier->second->host->fingerprint != session.host->fingerprint) {
        return fail(Errc::unknown_node, fmt::format("another machine is connected as {}", name),
                    "choose a name with --name");
      }
      close(*earlier->second, "it connected again");
    }
    TRY(engine_->node_connected(name, session.id, hello));
    session.runs_jobs = true;
    session.stream_address = hello.stream_address;
    nodes_[name] = &session;
    os::log_info(fmt::format("node {} connected", name), {{"node", name}});
  }
  // Else a second connection with one key would be beyond the reach of a revocation.
  if (const auto earlier = engine_->session_of(session.host->fingerprint))
    close(sessions_.at(*earlier), "it connected again");
  session.greeted = true;
  session.channel->send(wire::encode(wire::ToAgent(standing_)));
  engine_->agent_connected(*session.host, session.id, hello);
  on_news_();
  return {};
}

Result<> Gateway::handle(Session& session, wire::RelayedCall& relayed) {
  if (!session.greeted) return out_of_turn();
  // A bad call is the command's fault, and not the agent's.
  const Ticket ticket{session.id, relayed.ticket};
  if (const Result<> dispatched = dispatch(session, ticket, relayed); !dispatched) {
    deliver(encode_reply(ticket, dispatched.error()));
  }
  return {};
}

Result<> Gateway::dispatch(Session& session, Ticket ticket, wire::RelayedCall& relayed) {
  auto caller = engine_->vouched_for(std::move(relayed.caller), *session.host);
  TRY(caller);
  const Uid user = caller->identity.uid;
  if (!caller->admin) TRY(throttle_.count(user, engine_->configuration().settings->max_request_rate, os::uptime()));
  auto call = wire::decode<wire::Call>(relayed.call);
  TRY(call);
  TRY(check_protocol(call->protocol, "command"));
  const std::size_t size = relayed.call.size();
  TRY(check_bounds(call->request, size));
  const auto objection = intake_->objection(call->request, size);
  if (objection && !engine_->has_answered(*caller, call->key)) return fail(*objection);
  engine_->statistics().call_began(ticket, *caller, call->request);

  const auto lane = Throttle::lane_of(user, call->request);
  if (!lane || throttle_.enter(*lane, ticket)) return route(ticket, *std::move(caller), *std::move(call));
  // It waits as bytes, which take less room.
  return throttle_.wait(*lane, ticket, size, [this, ticket, caller = *caller, bytes = std::move(relayed.call)] {
    const Result<> routed = route(ticket, caller, *wire::decode<wire::Call>(bytes));
    if (!routed) loop_->post([this, refusal = encode_reply(ticket, routed.error())] { deliver(refusal); });
  });
}

Result<> Gateway::route(Ticket ticket, Caller caller, wire::Call call) {
  if (auto* const query = std::get_if<Query>(&call.request)) {
    ask_reader(ticket, std::move(caller), std::move(*query));
  } else if (const auto* const inquiry = std::get_if<Inquiry>(&call.request)) {
    if (const auto* const measure = std::get_if<MeasureJob>(inquiry)) return ask_node(ticket, caller, *measure);
    if (const auto* const examine = std::get_if<ExamineHost>(inquiry)) return ask_agent(ticket, caller, *examine);
    engine_->inquire(ticket, caller, *inquiry);
    on_news_();
  } else {
    return carry_out(ticket, std::move(caller), call.key, std::get<Change>(std::move(call.request)));
  }
  return {};
}

void Gateway::ask_reader(Ticket ticket, Caller caller, Query query) {
  const auto* const list = std::get_if<ListJobs>(&query);
  const bool needs_outlook = list != nullptr && list->after == JobId{};
  auto ask = [this, ticket, caller = std::move(caller), query = std::move(query)]() mutable {
    reader_->ask(ticket, std::move(caller), std::move(query));
  };
  needs_outlook ? forecaster_.before_listing(std::move(ask)) : ask();
}

Result<> Gateway::carry_out(Ticket ticket, Caller caller, Key key, Change change) {
  TRY(engine_->translate(caller, key, change));
  if (site_policy_.concerns(caller, key, change)) {
    site_policy_.screen(ticket, std::move(caller), key, std::move(change));
  } else {
    engine_->change(ticket, caller, key, std::move(change));
    for (const SessionId revoked : engine_->take_sessions_to_close()) {
      close(sessions_.at(revoked), "its certificate was revoked");
    }
    on_news_();
  }
  return {};
}

Result<> Gateway::handle(Session& session, wire::EndReport& report) {
  if (!session.runs_jobs) return out_of_turn();
  engine_->run_ended(session.host->name, std::move(report));
  on_news_();
  return {};
}

Result<> Gateway::handle(Session& session, const NodeHealth& health) {
  if (!session.greeted) return out_of_turn();
  // An agent does not know that its token has made it a login host.
  if (!session.runs_jobs) return {};
  engine_->node_health(session.host->name, health);
  on_news_();
  return {};
}

Result<> Gateway::handle(Session& session, const wire::ClientGone& gone) {
  if (!session.greeted) return out_of_turn();
  engine_->client_gone(session.host->fingerprint, gone.run);
  on_news_();
  return {};
}

Result<> Gateway::handle(Session& session, const wire::LocateNode& request) {
  if (!session.greeted) return out_of_turn();
  wire::NodeLocated located{.node = request.node};
  if (const auto node = nodes_.find(request.node); node != nodes_.end()) {
    located.address = node->second->stream_address;
    located.fingerprint = node->second->host->fingerprint;
  }
  session.channel->send(wire::encode(wire::ToAgent(std::move(located))));
  return {};
}

Result<> Gateway::ask_node(Ticket ticket, const Caller& caller, const MeasureJob& query) {
  const auto run = engine_->cluster().check_presence(caller, query.job, query.node);
  TRY(run);
  Session& node = *nodes_.at(query.node);
  node.questions.emplace(++questions_asked_, ticket);
  node.channel->send(wire::encode(wire::ToAgent(wire::Measure{questions_asked_, *run})));
  return {};
}

Result<> Gateway::ask_agent(Ticket ticket, const Caller& caller, ExamineHost request) {
  if (!caller.is_operator()) return fail(Errc::admin_only, "only an operator may examine a host");
  const auto id = engine_->session_of(request.key);
  if (!id) return fail(Errc::unknown_node, "that host is not connected");
  request.tmp_fs = engine_->configuration().settings->run_policy.tmp_fs;
  Session& agent = sessions_.at(*id);
  agent.questions.emplace(++questions_asked_, ticket);
  agent.channel->send(wire::encode(wire::ToAgent(wire::Examine{questions_asked_, std::move(request)})));
  return {};
}

Result<> Gateway::pass_on_answer(Session& session, std::uint64_t number, const Reply& reply) {
  const auto asked = session.questions.extract(number);
  if (!asked) return out_of_turn();
  deliver(encode_reply(asked.mapped(), reply));
  return {};
}

Result<> Gateway::handle(Session& session, wire::Measured& measured) {
  return pass_on_answer(session, measured.number, std::move(measured.measurements));
}

Result<> Gateway::handle(Session& session, wire::Examined& examined) {
  return pass_on_answer(session, examined.number, std::move(examined.found));
}

Result<> Gateway::handle(Session& session, const wire::ConfigHeld& held) {
  if (!session.greeted) return out_of_turn();
  engine_->config_held(session.host->fingerprint, held.version);
  on_news_();
  return {};
}

Result<> Gateway::handle(Session& session, const wire::RebootFailed& failure) {
  if (!session.runs_jobs) return out_of_turn();
  engine_->reboot_failed(session.host->name, failure);
  on_news_();
  return {};
}

Result<> Gateway::handle(Session& session, const wire::Ping& ping) {
  session.channel->send(wire::encode(wire::ToAgent(wire::Ping{os::now()})));
  if (session.greeted && engine_->heard_from(session.host->fingerprint, ping.sent)) on_news_();
  return {};
}

Result<> Gateway::handle(Session& session, const wire::AskStanding& /*request*/) {
  session.channel->send(wire::encode(wire::ToAgent(standing_)));
  return {};
}

Result<> Gateway::handle(Session& session, const wire::Leave& /*request*/) {
  if (!session.runs_jobs) return out_of_turn();
  TRY(engine_->node_leaves(session.host->name));
  on_news_();
  return {};
}

// Counts intervals rather than time, so that a pause of the controller itself does not condemn every agent.
void Gateway::watch(Session& session) {
  session.watchdog.set(wire::kPingInterval, [this, &session] {
    if (++session.silent_intervals * wire::kPingInterval > wire::kSilenceLimit) {
      close(session, "it has gone silent");
    } else {
      watch(session);
    }
  });
}

void Gateway::close(Session& session, std::string_view why) {
  if (session.runs_jobs) {
    os::log_warning(fmt::format("node {} disconnected: {}", session.host->name, why), {{"node", session.host->name}});
    nodes_.erase(session.host->name);
    engine_->node_disconnected(session.host->name, why);
    on_news_();
  }
  if (session.greeted) engine_->agent_disconnected(session.host->fingerprint, session.id);
  for (const auto& [number, ticket] : session.questions) {
    deliver(encode_reply(ticket, Error{Errc::unreachable, "the node has disconnected"}));
  }
  sessions_.erase(SessionId(session.id));
}

}  // namespace slipway::controller
