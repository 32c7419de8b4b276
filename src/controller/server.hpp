#pragma once

#include <memory>
#include <optional>

#include "controller/committer.hpp"
#include "controller/doors/gateway.hpp"
#include "controller/doors/web_door.hpp"
#include "controller/election.hpp"
#include "net/tls.hpp"
#include "os/cluster_dir.hpp"

namespace slipway::controller {

// What a Server works with.
struct Seat {
  os::ClusterDir dir;
  store::Location store;
  Address listen;
  std::shared_ptr<const net::Voucher> shared_secret;  // May be null.
  const Election* election = nullptr;                 // This and the next are for a store on a server.
  std::optional<store::Epoch> epoch;
  web::Server* web = nullptr;  // Null if it is turned off.

  Result<store::Store> open_store() const { return store::Store::open(store, epoch); }
};

// The controller's parts, from one load of the store until it is stopped, a commit fails or its lease ends.
//
//   Gateway --changes--> Engine --one batch at a time--> Committer --replies and orders--> Gateway
//           --queries--> Reader <--what was committed-------'
class Server {
 public:
  Server(store::Foundation foundation, Seat seat);

  Result<> start(store::Store store);

  // Fails when a commit does, or the lease ends.
  Result<> run();

 private:
  Result<> ensure_local_token(store::Store& store);
  void follow_election();
  void request_flush();
  void flush();
  void keep_working();
  void on_committed(const Result<std::vector<Encoded>>& messages);
  void release_waiters_regularly();

  // The threads are declared last, so that they stop before what they use goes.
  net::EventLoop loop_;
  store::Foundation foundation_;
  Seat seat_;
  Authority authority_;
  Intake intake_{seat_.store};
  std::optional<Engine> engine_;
  std::optional<Gateway> gateway_;
  std::unique_ptr<net::TlsListener> listener_;
  net::Timer core_timer_{loop_};
  std::optional<Instant> core_timer_due_;
  net::Timer waiter_timer_{loop_};
  net::Timer election_timer_{loop_};
  std::vector<std::string> standbys_;
  std::optional<Duration> commit_began_;  // By the uptime, if the batch under way has anything to write.
  bool flush_wanted_ = false;
  bool busy_ = false;
  bool working_ = false;
  Result<> outcome_;
  std::optional<Reader> reader_;
  std::optional<Committer> committer_;
  std::optional<WebDoor> web_door_;
};

}  // namespace slipway::controller
