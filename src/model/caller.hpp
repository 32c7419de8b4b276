#pragma once

#include <string>
#include <vector>

#include "base/text.hpp"
#include "model/ids.hpp"

namespace slipway {

// Who makes a request. Their host's agent vouches for who they are, and the controller decides their rights.
struct Caller {
  Identity identity;
  std::vector<std::string> group_names;
  std::string host;
  ClientProcess process;
  bool admin = false;
  bool operates = false;                 // May manage accounts, reservations and the jobs of others.
  std::vector<std::string> coordinated;  // The accounts whose users and jobs they may manage, with those beneath.

  bool is_operator() const { return admin || operates; }
  bool oversees(const std::string& account) const { return is_operator() || contains(coordinated, account); }
};

}  // namespace slipway
