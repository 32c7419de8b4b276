#pragma once

// Connections as TCP gives them. Each keeps its order, loses what is under way when it breaks, and may be overtaken by
// the next. Its two ends learn of a break at different times. Beyond TCP, a message may come twice in a row.

#include <array>
#include <deque>
#include <map>
#include <string>

#include "tests/simulation/world/scenario.hpp"
#include "tests/simulation/world/world.hpp"

namespace slipway::simulation {

class Socket;

class Network {
 public:
  struct Handlers {
    std::function<void(std::string_view message)> on_message;
    std::function<void()> on_close;
  };

  using Listener = std::function<void(std::unique_ptr<Socket> socket, const std::string& from)>;

  Network(World& world, const FaultOdds& odds) : world_(&world), odds_(odds) {}

  // An empty listener refuses.
  void listen(const std::string& host, Listener listener) { listeners_[host] = std::move(listener); }

  // Null if there is no answer.
  std::unique_ptr<Socket> dial(const std::string& from, const std::string& to);

  void break_connections(const std::string& host);
  void cut_off(const std::string& host, Duration time);

 private:
  friend Socket;

  struct End {
    std::string host;
    End* peer = nullptr;
    std::size_t connection = 0;
    Handlers handlers;
    Duration last_arrival{0};
    bool is_open = true;
    bool is_broken = false;
  };

  void send(End& from, std::string message);
  void arrive(End& to, const std::string& message);
  void hang_up(End& from);
  void in_turn(End& to, Task arrival);
  void break_connection(End& end);
  static void tell_of_close(End& end);

  World* world_;
  FaultOdds odds_;
  std::deque<std::array<End, 2>> connections_;
  std::map<std::string, Listener> listeners_;
  std::map<std::string, Duration> cut_off_until_;
  std::map<std::pair<std::string, std::string>, std::size_t> newest_heard_;  // By sender and receiver.
};

// Destroying it hangs up, after what was sent. A handler may destroy it.
class Socket {
 public:
  Socket(Network& network, Network::End& end) : network_(&network), end_(&end) {}
  Socket(const Socket&) = delete;
  Socket& operator=(const Socket&) = delete;
  ~Socket() { network_->hang_up(*end_); }

  void start(Network::Handlers handlers) { end_->handlers = std::move(handlers); }
  void send(std::string message) { network_->send(*end_, std::move(message)); }

 private:
  Network* network_;
  Network::End* end_;
};

}  // namespace slipway::simulation
