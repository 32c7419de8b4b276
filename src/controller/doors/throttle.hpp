// Keeps one user's requests from holding up everybody's, whichever hosts they come from.
#pragma once

#include <deque>
#include <functional>
#include <map>
#include <unordered_map>

#include "controller/batch.hpp"
#include "model/requests.hpp"

namespace slipway::controller {

class Throttle {
 public:
  // A user's questions of one kind, of which only a few are worked on at once.
  struct Lane {
    Uid user{};
    std::size_t kind = 0;

    auto operator<=>(const Lane&) const = default;
  };

  // Nothing for a request that need not take turns.
  static std::optional<Lane> lane_of(Uid user, const Request& request);

  // Fails if the user has made more than `rate` requests a second, and a burst besides. `now` is the uptime.
  Result<> count(Uid user, std::uint32_t rate, Duration now);

  // Takes a place in the lane, if one is free.
  bool enter(Lane lane, Ticket ticket);

  // Otherwise `start` is called when the request has been given one. Until then it keeps `bytes` in memory.
  Result<> wait(Lane lane, Ticket ticket, std::size_t bytes, std::function<void()> start);

  void answered(Ticket ticket);

 private:
  struct Waiting {
    Ticket ticket;
    std::size_t bytes = 0;
    std::function<void()> start;
  };

  struct Line {
    std::size_t under_way = 0;
    std::deque<Waiting> waiting;
    std::size_t waiting_bytes = 0;
  };

  std::unordered_map<Uid, std::chrono::nanoseconds> paid_until_;  // The uptime until which the rate is used up.
  std::map<Lane, Line> lines_;
  std::multimap<std::pair<SessionId, std::uint64_t>, Line*> under_way_;  // By ticket.
};

}  // namespace slipway::controller
