// What lets a user act through the HTTP API.
#pragma once

#include "model/requests/step.hpp"

namespace slipway {

enum class AccessKind : std::uint8_t {
  api,
  sign_in,  // Is in a link, and is exchanged once for a session.
  session,
};

struct AccessToken {
  std::string id;
  AccessKind kind = AccessKind::api;
  Identity owner;  // This and the next are as of when it was made.
  std::vector<std::string> group_names;
  std::string label;
  Instant issued;
  Instant expires;
  Key digest;  // Of the secret. It is in no reply.
};

struct AccessTokenIssued {
  AccessToken token;
  std::string secret;
};

// It is the caller's own.
struct IssueAccessToken {
  using Reply = AccessTokenIssued;

  AccessKind kind = AccessKind::api;
  std::string label;
  Seconds lifetime{0};
};

struct AccessTokens {
  std::vector<AccessToken> tokens;  // Those that have not expired.
};

// The caller's own. An admin is given everybody's.
struct ListAccessTokens {
  using Reply = AccessTokens;
};

// For its owner and admins.
struct RevokeAccessToken {
  using Reply = Done;

  std::string id;
};

}  // namespace slipway
