#include "tests/simulation/world/network.hpp"

#include <utility>

#include "wire/link.hpp"

namespace slipway::simulation {

std::unique_ptr<Socket> Network::dial(const std::string& from, const std::string& to) {
  if (!listeners_[to] || std::max(cut_off_until_[from], cut_off_until_[to]) > world_->now()) return nullptr;
  auto& [near, far] = connections_.emplace_back();
  near = {from, &far, connections_.size()};
  far = {to, &near, connections_.size()};
  listeners_[to](std::make_unique<Socket>(*this, far), from);
  return std::make_unique<Socket>(*this, near);
}

void Network::break_connections(const std::string& host) {
  for (auto& [near, far] : connections_) {
    if (near.host == host || far.host == host) break_connection(near);
  }
}

void Network::cut_off(const std::string& host, Duration time) {
  world_->reach("partition", host);
  cut_off_until_[host] = std::max(cut_off_until_[host], world_->now() + time);
  break_connections(host);
}

void Network::send(End& from, std::string message) {
  if (world_->strikes(odds_.broken_connection)) break_connection(from);
  in_turn(*from.peer, [this, &to = *from.peer, message = std::move(message)] {
    arrive(to, message);
    if (!world_->strikes(odds_.repeated_message)) return;
    world_->reach("message repeated", to.host);
    arrive(to, message);
  });
}

void Network::arrive(End& to, const std::string& message) {
  if (to.is_broken) world_->reach("message lost", to.host);
  if (to.is_broken || !to.is_open) return;
  std::size_t& newest = newest_heard_[{to.peer->host, to.host}];
  if (to.connection < newest) world_->reach("message overtaken", to.peer->host);
  newest = std::max(newest, to.connection);
  world_->absorb(message);
  to.handlers.on_message(message);
}

void Network::hang_up(End& from) {
  from.is_open = false;
  in_turn(*from.peer, [&to = *from.peer] {
    if (!to.is_broken) tell_of_close(to);
  });
}

// Anything slower would be taken for a break.
void Network::in_turn(End& to, Task arrival) {
  const Duration longest = world_->strikes(odds_.slow_message) ? Duration(wire::kSilenceLimit / 2) : 2ms;
  to.last_arrival = std::max(to.last_arrival, world_->now() + world_->dice.up_to(longest));
  world_->after(to.last_arrival - world_->now(), std::move(arrival));
}

// An end sees a reset at once, or notices the silence.
void Network::break_connection(End& end) {
  if (end.is_broken || (!end.is_open && !end.peer->is_open)) return;
  world_->reach("connection broken", end.host);
  for (End* const side : {&end, end.peer}) {
    side->is_broken = true;
    const Duration longest = world_->dice.one_in(2) ? Duration(wire::kSilenceLimit) : 10ms;
    world_->after(world_->dice.up_to(longest), [side] { tell_of_close(*side); });
  }
}

void Network::tell_of_close(End& end) {
  if (std::exchange(end.is_open, false)) end.handlers.on_close();
}

}  // namespace slipway::simulation
