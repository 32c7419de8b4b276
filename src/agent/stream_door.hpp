// Where this host's commands open streams to steps. All streams to one node share a connection to its agent.
#pragma once

#include <map>
#include <memory>
#include <set>

#include "agent/allowances.hpp"
#include "agent/membership.hpp"
#include "agent/uplink.hpp"
#include "net/channel.hpp"
#include "wire/streams.hpp"

namespace slipway::agent {

// The two ends of a stream keep to a window, so this much waiting means that one of them does not.
constexpr std::size_t kMaxStreamBacklog = 16 << 20;
constexpr std::size_t kMaxLinkBacklog = 512 << 20;

class StreamDoor {
 public:
  StreamDoor(net::EventLoop& loop, os::Fd listener, Uplink& uplink, Membership& membership);

  void located(const wire::NodeLocated& answer);

 private:
  struct Stream {
    std::unique_ptr<net::Channel> channel;
    Claim claim;
    std::optional<std::string> node;
  };

  struct Link {
    explicit Link(net::EventLoop& loop) : timer(loop) {}

    std::unique_ptr<net::Channel> channel;
    bool dialled = false;
    std::vector<std::string> held;  // Until there is a channel.
    std::size_t held_bytes = 0;
    std::set<std::uint64_t> streams;
    net::Timer timer;
  };

  void admit(os::Fd socket);
  void make_room(std::uint64_t stream, std::size_t length);
  void from_client(std::uint64_t stream, std::string_view frame);
  void from_node(const std::string& node, std::string_view bytes);
  void open_link(const std::string& node);
  void dial(const std::string& node);
  void on_dialled(const std::string& node, Result<std::unique_ptr<net::Channel>> channel);
  static void send(Link& link, const wire::BetweenAgents& message);
  void close_stream(std::uint64_t stream);
  void close_link(const std::string& node, const std::string& why);

  net::EventLoop* loop_;
  Uplink* uplink_;
  Membership* membership_;
  std::uint64_t streams_opened_ = 0;
  std::map<std::uint64_t, Stream> streams_;
  Allowances allowances_;
  std::map<std::string, Link> links_;
  // The last that was heard of each, so that streams resume while the controller is away.
  std::map<std::string, wire::NodeLocated> places_;
  net::Acceptor acceptor_;
};

}  // namespace slipway::agent
