#include "agent/door.hpp"

#include <fmt/core.h>

#include <set>

#include "model/bounds.hpp"
#include "os/host.hpp"
#include "os/users.hpp"

namespace slipway::agent {
namespace {

constexpr std::uint32_t kMaxVisitorsPerUser = 1024;
constexpr Seconds kCallerLifetime{10};

// A job has the groups of the process that submitted it, and those that a fresh login would give.
Caller describe(const os::Peer& peer) {
  const auto user = os::find_user(peer.uid);
  std::set<Gid> groups(peer.groups.begin(), peer.groups.end());
  groups.insert(peer.gid);
  for (const Gid gid : user ? os::groups_of(*user) : std::vector<Gid>()) {
    groups.insert(gid);
  }

  Caller caller{.identity = {peer.uid,
                             peer.gid,
                             os::user_name(peer.uid),
                             os::group_name(peer.gid),
                             {groups.begin(), groups.end()}},
                .host = os::host_name()};
  for (const Gid gid : groups) {
    caller.group_names.push_back(os::group_name(gid));
  }
  return caller;
}

std::string encode_error(Error error) {
  return wire::encode(Reply(std::move(error)));
}

}  // namespace

Result<os::Peer> welcome_peer(int socket) {
  auto peer = os::peer_of(socket);
  TRY(peer);
  if (const Uid owner = os::current_uid(); owner != Uid::root && peer->uid != owner) {
    return fail(Errc::permission_denied, fmt::format("this is {}'s personal cluster", os::user_name(owner)),
                "a cluster for several users is started by root");
  }
  return peer;
}

Door::Door(net::EventLoop& loop, os::Fd listener, Uplink& uplink)
    : loop_(&loop),
      uplink_(&uplink),
      allowances_("commands waiting", kMaxVisitorsPerUser, 0.25),
      acceptor_(loop, std::move(listener), [this](os::Fd socket) { admit(std::move(socket)); }) {}

void Door::admit(os::Fd socket) {
  const auto peer = welcome_peer(socket.get());
  const auto claim = peer ? allowances_.admit(peer->uid) : fail(peer.error());
  auto channel = net::unix_channel(*loop_, std::move(socket));
  if (!claim) {
    channel->send(encode_error(claim.error()));
    return;
  }
  const std::uint64_t ticket = ++tickets_issued_;
  channel->start(wire::kMaxCallBytes, {.on_message = [this, ticket](std::string_view call) { relay(ticket, call); },
                                       .on_close = [this, ticket](const std::string& /*why*/) { hang_up(ticket); },
                                       .on_part = [this, ticket](std::size_t length) { make_room(ticket, length); }});
  visitors_.emplace(ticket, Visitor{std::move(channel), identify(*peer), *claim});
}

Caller Door::identify(const os::Peer& peer) {
  if (os::uptime() > known_since_ + kCallerLifetime) {
    known_callers_.clear();
    known_since_ = os::uptime();
  }
  const auto [known, is_new] = known_callers_.try_emplace({peer.uid, peer.gid, peer.groups});
  if (is_new) known->second = describe(peer);
  Caller caller = known->second;
  caller.process = {.pid = peer.pid, .seen_at_uptime = os::uptime().count()};
  return caller;
}

// Turns the visitor away if there is none. A connection carries one call.
bool Door::make_room(std::uint64_t ticket, std::size_t length) {
  Visitor& visitor = visitors_.at(ticket);
  if (visitor.stage != Stage::calling) {
    hang_up(ticket);
    return false;
  }
  Result<> room = check_count("a request", length, wire::kMaxCallBytes, "bytes");
  if (room) room = allowances_.hold(visitor.claim, length);
  if (!room) answer({ticket, encode_error(room.error())});
  return room.has_value();
}

void Door::relay(std::uint64_t ticket, std::string_view call) {
  if (!make_room(ticket, call.size())) return;
  if (!uplink_->is_up()) {
    answer({ticket, encode_error({Errc::unreachable, uplink_->trouble()})});
    return;
  }
  Visitor& visitor = visitors_.at(ticket);
  visitor.stage = Stage::relayed;
  uplink_->send(wire::RelayedCall{ticket, visitor.caller, std::string(call)});
}

// A large answer counts until its command has read it and gone. One that finds no room is dropped, and asked for again.
void Door::answer(const wire::RelayedReply& reply) {
  const auto found = visitors_.find(reply.ticket);
  if (found == visitors_.end()) return;
  Visitor& visitor = found->second;
  visitor.stage = Stage::answered;
  const bool is_sent = visitor.channel && allowances_.hold(visitor.claim, reply.reply.size());
  if (is_sent) visitor.channel->send(reply.reply);
  if (!is_sent || visitor.claim.bytes == 0) dismiss(reply.ticket);
}

void Door::link_lost() {
  const std::string reply = encode_error({Errc::outcome_unknown, uplink_->trouble()});
  for (auto next = visitors_.begin(); next != visitors_.end();) {
    const auto& [ticket, visitor] = *next++;
    if (visitor.stage == Stage::relayed) answer({ticket, reply});
  }
}

// A call counts for as long as the controller works on it, or hanging up would be a way to flood that.
void Door::hang_up(std::uint64_t ticket) {
  Visitor& visitor = visitors_.at(ticket);
  visitor.channel.reset();
  if (visitor.stage != Stage::relayed) dismiss(ticket);
}

void Door::dismiss(std::uint64_t ticket) {
  allowances_.release(visitors_.extract(ticket).mapped().claim);
}

}  // namespace slipway::agent
