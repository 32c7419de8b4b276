#include "agent/stream_door.hpp"

#include <fmt/core.h>

#include "agent/door.hpp"
#include "base/host_list.hpp"
#include "net/tls.hpp"
#include "os/resumable_stream.hpp"
#include "wire/protocol.hpp"

namespace slipway::agent {
namespace {

constexpr std::uint32_t kMaxStreamsPerUser = 16384;
constexpr Seconds kLocatePatience{2};
constexpr Seconds kIdleLifetime{120};

}  // namespace

StreamDoor::StreamDoor(net::EventLoop& loop, os::Fd listener, Uplink& uplink, Membership& membership)
    : loop_(&loop),
      uplink_(&uplink),
      membership_(&membership),
      allowances_("streams open", kMaxStreamsPerUser, 0.5),
      acceptor_(loop, std::move(listener), [this](os::Fd socket) { admit(std::move(socket)); }) {}

void StreamDoor::admit(os::Fd socket) {
  const auto peer = welcome_peer(socket.get());
  if (!peer) return;
  const auto claim = allowances_.admit(peer->uid);
  auto channel = net::unix_channel(*loop_, std::move(socket));
  if (!claim) {
    channel->send(os::ResumableStream::trouble_frame(claim.error().problem));
    return;
  }

  const std::uint64_t number = ++streams_opened_;
  const Stream& stream = streams_[number] = {std::move(channel), *claim};
  stream.channel->start(wire::kMaxCallBytes,
                        {.on_message = [this, number](std::string_view frame) { from_client(number, frame); },
                         .on_close = [this, number](const std::string& /*why*/) { close_stream(number); },
                         .on_part = [this, number](std::size_t length) { make_room(number, length); }});
}

// A stream that is closed for want of room resumes on a new connection.
void StreamDoor::make_room(std::uint64_t stream, std::size_t length) {
  const Result<> room = allowances_.hold(streams_.at(stream).claim, length);
  if (room) return;
  streams_.at(stream).channel->send(os::ResumableStream::trouble_frame(room.error().problem));
  close_stream(stream);
}

void StreamDoor::from_client(std::uint64_t stream, std::string_view frame) {
  make_room(stream, 0);
  if (const auto& node = streams_.at(stream).node) {
    Link& link = links_.at(*node);
    if ((link.channel ? link.channel->unsent_bytes() : link.held_bytes) > kMaxLinkBacklog) {
      close_stream(stream);
    } else {
      send(link, wire::StreamFrame{stream, std::string(frame)});
    }
    return;
  }

  const auto target = wire::decode<wire::OpenStream>(frame);
  if (!target || !check_host_name(target->node)) {
    close_stream(stream);
    return;
  }
  const auto [link, is_new] = links_.try_emplace(target->node, *loop_);
  streams_.at(stream).node = target->node;
  link->second.streams.insert(stream);
  send(link->second, wire::StreamOpened{stream, *target});
  if (is_new) open_link(target->node);
}

void StreamDoor::open_link(const std::string& node) {
  uplink_->send(wire::LocateNode{node});
  links_.at(node).timer.set(uplink_->is_up() ? kLocatePatience : Seconds{0}, [this, node] { dial(node); });
}

void StreamDoor::located(const wire::NodeLocated& answer) {
  if (!answer.address.empty()) places_[answer.node] = answer;
  if (links_.contains(answer.node)) dial(answer.node);
}

void StreamDoor::dial(const std::string& node) {
  if (std::exchange(links_.at(node).dialled, true)) return;
  const auto place = places_.find(node);
  auto address = Address::parse(place == places_.end() ? "" : place->second.address);
  const auto controller = membership_->address();
  if (!address || !controller) {
    close_link(node, "it is not known where it listens");
    return;
  }
  if (address->is_wildcard()) address->host = controller->host;
  net::dial(*loop_, *address, place->second.fingerprint, membership_->credentials(),
            [this, node](auto channel) { on_dialled(node, std::move(channel)); });
}

void StreamDoor::on_dialled(const std::string& node, Result<std::unique_ptr<net::Channel>> channel) {
  if (!channel) {
    close_link(node, channel.error().problem);
    return;
  }
  Link& link = links_.at(node);
  link.channel = *std::move(channel);
  link.channel->start(2 * wire::kMaxCallBytes,
                      {.on_message = [this, node](std::string_view bytes) { from_node(node, bytes); },
                       .on_close = [this, node](const std::string& why) { close_link(node, why); }});
  for (const std::string& message : std::exchange(link.held, {})) {
    link.channel->send(message);
  }
}

void StreamDoor::send(Link& link, const wire::BetweenAgents& message) {
  if (link.channel) {
    link.channel->send(wire::encode(message));
  } else {
    link.held_bytes += link.held.emplace_back(wire::encode(message)).size();
  }
}

void StreamDoor::from_node(const std::string& node, std::string_view bytes) {
  const auto message = wire::decode<wire::BetweenAgents>(bytes);
  if (!message) return;
  const std::uint64_t stream = std::visit([](const auto& about) { return about.stream; }, *message);
  if (!links_.at(node).streams.contains(stream)) return;

  net::Channel& client = *streams_.at(stream).channel;
  const auto* const frame = std::get_if<wire::StreamFrame>(&*message);
  if (frame && client.unsent_bytes() < kMaxStreamBacklog) {
    client.send(frame->frame);
  } else {
    close_stream(stream);
  }
}

void StreamDoor::close_stream(std::uint64_t stream) {
  const Stream closed = std::move(streams_.extract(stream).mapped());
  allowances_.release(closed.claim);
  if (!closed.node) return;

  Link& link = links_.at(*closed.node);
  link.streams.erase(stream);
  send(link, wire::StreamClosed{stream});
  if (!link.channel || !link.streams.empty()) return;
  link.timer.set(kIdleLifetime, [this, node = *closed.node] {
    if (links_.at(node).streams.empty()) links_.erase(node);
  });
}

void StreamDoor::close_link(const std::string& node, const std::string& why) {
  const std::string trouble = os::ResumableStream::trouble_frame(fmt::format("no way to node {}: {}", node, why));
  for (const std::uint64_t stream : std::set(links_.at(node).streams)) {
    streams_.at(stream).channel->send(trouble);
    close_stream(stream);
  }
  links_.erase(node);
}

}  // namespace slipway::agent
