#include "agent/stream_server.hpp"

#include <fmt/core.h>

#include "agent/stream_door.hpp"
#include "base/text.hpp"
#include "model/run_start.hpp"
#include "os/files.hpp"
#include "wire/protocol.hpp"

namespace slipway::agent {

Result<Address> StreamServer::listen(const Address& address, const Membership& membership) {
  const auto& own = membership.credentials();
  INVARIANT(own.has_value());
  if (listener_ && address.host == host_ && own->key == key_) return listener_->address();
  listener_.reset();

  const auto open_at = [&](std::uint16_t port) {
    return net::TlsListener::open(*loop_, {address.host, port}, *own, membership.authority(),
                                  [this](auto channel, const auto& peer) {
                                    if (peer) accept(std::move(channel));
                                  });
  };
  const std::uint16_t last_port = parse_number<std::uint16_t>(trim(os::read_file(port_file_).value_or(""))).value_or(0);
  auto listener = open_at(address.port != 0 ? address.port : last_port);
  if (!listener && address.port == 0) listener = open_at(0);
  TRY(listener);

  listener_ = *std::move(listener);
  host_ = address.host;
  key_ = own->key;
  if (const std::uint16_t port = listener_->address().port; port != last_port) {
    // Only a convenience, which a full disk should not make an obstacle.
    (void)os::replace_file(port_file_, fmt::format("{}\n", port), 0644);
  }
  return listener_->address();
}

void StreamServer::accept(std::unique_ptr<net::Channel> channel) {
  const auto peer = peers_.emplace(peers_.end(), std::move(channel));
  peer->channel->start(2 * wire::kMaxCallBytes,
                       {.on_message = [this, peer](std::string_view bytes) { receive(*peer, bytes); },
                        .on_close = [this, peer](const std::string& /*why*/) { peers_.erase(peer); }});
}

void StreamServer::receive(Peer& peer, std::string_view bytes) {
  const auto message = wire::decode<wire::BetweenAgents>(bytes);
  if (!message) return;
  if (const auto* const opened = std::get_if<wire::StreamOpened>(&*message)) {
    open(peer, *opened);
    return;
  }

  const auto shepherd = peer.shepherds.find(std::visit([](const auto& about) { return about.stream; }, *message));
  if (shepherd == peer.shepherds.end()) return;
  const auto* const frame = std::get_if<wire::StreamFrame>(&*message);
  if (frame && shepherd->second->unsent_bytes() < kMaxStreamBacklog) {
    shepherd->second->send(frame->frame);
  } else {
    close(peer, shepherd->first);
  }
}

void StreamServer::open(Peer& peer, const wire::StreamOpened& opened) {
  const std::uint64_t stream = opened.stream;
  auto socket = connect_(opened.target.run);
  if (!socket) {
    close(peer, stream);
    return;
  }

  const auto pass_on = [&peer, stream](std::string_view frame) {
    peer.channel->send(wire::encode(wire::BetweenAgents(wire::StreamFrame{stream, std::string(frame)})));
    if (peer.channel->unsent_bytes() > kMaxLinkBacklog) close(peer, stream);
  };
  const auto& shepherd = peer.shepherds[stream] = net::unix_channel(*loop_, *std::move(socket));
  shepherd->start(wire::kMaxCallBytes, {pass_on, [&peer, stream](const std::string& /*why*/) { close(peer, stream); }});
  shepherd->send(wire::encode(Greeting(FromClient{opened.target.run, opened.target.pass})));
}

void StreamServer::close(Peer& peer, std::uint64_t stream) {
  peer.shepherds.erase(stream);
  peer.channel->send(wire::encode(wire::BetweenAgents(wire::StreamClosed{stream})));
}

}  // namespace slipway::agent
