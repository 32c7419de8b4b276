#pragma once

#include <map>
#include <memory>

#include "agent/allowances.hpp"
#include "agent/uplink.hpp"
#include "os/unix_socket.hpp"

namespace slipway::agent {

// Fails for a user whom this cluster does not serve.
Result<os::Peer> welcome_peer(int socket);

// Where this host's commands call. The kernel says who each caller is, and the call goes on to the controller with
// that.
class Door {
 public:
  Door(net::EventLoop& loop, os::Fd listener, Uplink& uplink);

  void answer(const wire::RelayedReply& reply);

  // The calls that were passed on will not be answered, so their commands must retry.
  void link_lost();

 private:
  enum class Stage : std::uint8_t { calling, relayed, answered };

  struct Visitor {
    std::unique_ptr<net::Channel> channel;  // Null once it has hung up.
    Caller caller;
    Claim claim;
    Stage stage = Stage::calling;
  };

  void admit(os::Fd socket);
  Caller identify(const os::Peer& peer);
  bool make_room(std::uint64_t ticket, std::size_t length);
  void relay(std::uint64_t ticket, std::string_view call);
  void hang_up(std::uint64_t ticket);
  void dismiss(std::uint64_t ticket);

  net::EventLoop* loop_;
  Uplink* uplink_;
  std::uint64_t tickets_issued_ = 0;
  std::map<std::uint64_t, Visitor> visitors_;
  Allowances allowances_;
  // The user database may be across a network, so its answers are kept for a short while.
  std::map<std::tuple<Uid, Gid, std::vector<Gid>>, Caller> known_callers_;
  Duration known_since_{0};
  net::Acceptor acceptor_;
};

}  // namespace slipway::agent
