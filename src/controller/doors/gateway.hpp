#pragma once

#include <functional>
#include <map>
#include <memory>
#include <unordered_map>

#include "controller/doors/intake.hpp"
#include "controller/doors/site_policy.hpp"
#include "controller/doors/throttle.hpp"
#include "controller/engine/engine.hpp"
#include "controller/queries/forecaster.hpp"
#include "controller/queries/reader.hpp"
#include "net/channel.hpp"
#include "wire/calls.hpp"

namespace slipway::controller {

// The agents' connections: who each one is, what it may say, and where its messages go.
class Gateway {
 public:
  // `on_news` is called after the engine has been given something.
  Gateway(net::EventLoop& loop, Engine& engine, Reader& reader, Intake& intake, net::Callback on_news)
      : loop_(&loop),
        engine_(&engine),
        reader_(&reader),
        intake_(&intake),
        on_news_(std::move(on_news)),
        site_policy_(loop, engine, on_news_),
        forecaster_(loop, engine, reader) {}

  void accept(std::unique_ptr<net::Channel> channel, std::optional<net::HostIdentity> host);
  // For a part of this process, which is trusted as a login host is, and needs no greeting and no pings.
  void accept_own(std::unique_ptr<net::Channel> channel);
  void deliver(const Encoded& outgoing);

  // Tells the agents, now and as they come.
  void announce(wire::Standing standing);

 private:
  struct Session {
    explicit Session(net::EventLoop& loop) : watchdog(loop) {}

    SessionId id{};
    std::unique_ptr<net::Channel> channel;
    std::optional<net::HostIdentity> host;
    bool greeted = false;
    bool runs_jobs = false;
    std::string stream_address;
    std::map<std::uint64_t, Ticket> questions;  // That this agent has been asked.
    int silent_intervals = 0;
    net::Timer watchdog;
  };

  void receive(Session& session, std::string_view bytes);
  Result<> handle(Session& session, const wire::Enrol& request);
  Result<> handle(Session& session, const wire::Hello& hello);
  Result<> handle(Session& session, wire::RelayedCall& relayed);
  Result<> handle(Session& session, wire::EndReport& report);
  Result<> handle(Session& session, const NodeHealth& health);
  Result<> handle(Session& session, const wire::ClientGone& gone);
  Result<> handle(Session& session, const wire::LocateNode& request);
  Result<> handle(Session& session, wire::Measured& measured);
  Result<> handle(Session& session, wire::Examined& examined);
  Result<> handle(Session& session, const wire::ConfigHeld& held);
  Result<> handle(Session& session, const wire::RebootFailed& failure);
  Result<> handle(Session& session, const wire::Ping& ping);
  Result<> handle(Session& session, const wire::AskStanding& request);
  Result<> handle(Session& session, const wire::Leave& request);
  Result<> dispatch(Session& session, Ticket ticket, wire::RelayedCall& relayed);
  Result<> route(Ticket ticket, Caller caller, wire::Call call);
  void ask_reader(Ticket ticket, Caller caller, Query query);
  Result<> carry_out(Ticket ticket, Caller caller, Key key, Change change);
  Result<> ask_node(Ticket ticket, const Caller& caller, const MeasureJob& query);
  Result<> ask_agent(Ticket ticket, const Caller& caller, ExamineHost request);
  Result<> pass_on_answer(Session& session, std::uint64_t number, const Reply& reply);
  void watch(Session& session);
  void close(Session& session, std::string_view why);

  net::EventLoop* loop_;
  Engine* engine_;
  Reader* reader_;
  Intake* intake_;
  net::Callback on_news_;
  SitePolicy site_policy_;
  Forecaster forecaster_;
  Throttle throttle_;
  wire::Standing standing_{.leads = true};
  std::uint64_t sessions_opened_ = 0;
  std::uint64_t questions_asked_ = 0;
  std::unordered_map<SessionId, Session> sessions_;
  std::map<std::string, Session*> nodes_;
};

}  // namespace slipway::controller
