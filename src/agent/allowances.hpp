// What each user may take up at one of the agent's doors, so that one user's flood is refused and nobody else's calls.
#pragma once

#include <map>
#include <string_view>

#include "base/error.hpp"
#include "model/ids.hpp"

namespace slipway::agent {

// Messages up to this size are not counted, since the number of connections bounds them.
constexpr std::size_t kSmallMessageBytes = 64 << 10;

// One connection's part of its user's allowance.
struct Claim {
  Uid user{};
  std::size_t bytes = 0;
};

class Allowances {
 public:
  // A user has `most` connections, or fewer if that is more than `part` of the files that the process may open.
  Allowances(std::string_view connections, std::size_t most, double part);

  Result<Claim> admit(Uid user);

  // The connection now keeps a message of this size in memory, in place of any earlier one.
  Result<> hold(Claim& claim, std::size_t bytes);

  void release(const Claim& claim);

 private:
  struct Use {
    std::size_t connections = 0;
    std::size_t bytes = 0;
  };

  std::string_view connections_;
  std::size_t most_;
  std::map<Uid, Use> uses_;
};

}  // namespace slipway::agent
