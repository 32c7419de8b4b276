#include "agent/allowances.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <utility>

#include "model/bounds.hpp"

namespace slipway::agent {
namespace {

constexpr std::size_t kMaxBytesPerUser = 256 << 20;

}  // namespace

Allowances::Allowances(std::string_view connections, std::size_t most, double part)
    : connections_(connections),
      most_(std::min(most, static_cast<std::size_t>(part * static_cast<double>(::sysconf(_SC_OPEN_MAX))))) {}

Result<Claim> Allowances::admit(Uid user) {
  Use& use = uses_[user];
  if (use.connections >= most_) {
    return too_many_requests(fmt::format("you already have {} {} on this host", most_, connections_));
  }
  ++use.connections;
  return Claim{user};
}

// The last one may go past the limit, so that no answer is too large ever to pass.
Result<> Allowances::hold(Claim& claim, std::size_t bytes) {
  if (bytes <= kSmallMessageBytes) bytes = 0;
  if (bytes == claim.bytes) return {};
  Use& use = uses_[claim.user];
  use.bytes -= std::exchange(claim.bytes, 0);
  if (bytes != 0 && use.bytes >= kMaxBytesPerUser) {
    return too_many_requests(
        fmt::format("your commands already have {} MiB under way on this host", kMaxBytesPerUser >> 20));
  }
  use.bytes += claim.bytes = bytes;
  return {};
}

void Allowances::release(const Claim& claim) {
  Use& use = uses_[claim.user];
  --use.connections;
  use.bytes -= claim.bytes;
}

}  // namespace slipway::agent
