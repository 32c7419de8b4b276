#pragma once

#include <map>

#include "controller/engine/engine.hpp"
#include "tests/simulation/world/clock.hpp"
#include "tests/simulation/world/stage.hpp"
#include "wire/calls.hpp"

namespace slipway::simulation {

// A controller from one load of the store until it crashes or a commit fails. The engine is the real one, and this
// stands for the threads around it: Gateway, Server and Committer.
class Term {
 public:
  // `on_end` is to destroy it.
  Term(Stage& stage, const HostClock& clock, std::function<void()> on_end);

  std::uint64_t epoch() const { return epoch_; }
  void accept(std::unique_ptr<Socket> socket, const std::string& host);

 private:
  struct Session {
    controller::SessionId id{};
    std::unique_ptr<Socket> socket;
    net::HostIdentity host;
    bool greeted = false;
    bool runs_jobs = false;
  };

  void receive(Session& session, std::string_view bytes);
  Result<> greet(Session& session, const wire::Hello& hello);
  void dispatch(const Session& session, const wire::RelayedCall& relayed);
  void look_ahead(controller::Ticket ticket);
  void close(const Session& session);

  void request_flush();
  void flush();
  Duration time_to_commit(const controller::Batch& batch);
  void keep_working();
  void commit(controller::Batch& batch);
  bool crashes_at(Path boundary);
  void deliver(controller::Outgoing& outgoing);
  void end() const;

  Stage* stage_;
  World* world_;
  const HostClock* clock_;
  std::function<void()> on_end_;
  std::uint64_t epoch_;
  std::optional<controller::Authority> authority_;
  std::optional<controller::Engine> engine_;
  std::map<controller::SessionId, Session> sessions_;
  std::uint64_t sessions_opened_ = 0;
  Timers timers_;
  Timers core_timer_;
  std::optional<Instant> core_timer_due_;
  bool flush_wanted_ = false;
  bool busy_ = false;
  bool working_ = false;
};

}  // namespace slipway::simulation
