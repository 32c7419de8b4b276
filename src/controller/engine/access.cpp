// The Engine's part in the tokens with which users reach the HTTP API.
#include <fmt/core.h>

#include <algorithm>

#include "controller/engine/engine.hpp"
#include "core/accounting/accounts.hpp"
#include "os/host.hpp"

namespace slipway::controller {
namespace {

constexpr std::size_t kMostTokensOfAKind = 50;  // For each user.
constexpr std::size_t kLongestTokenLabel = 100;
constexpr std::chrono::days kLongestTokenLifetime{366};

bool may_manage(const Caller& caller, const AccessToken& token) {
  return caller.admin || caller.identity.uid == token.owner.uid;
}

AccessToken without_digest(AccessToken token) {
  token.digest = {};
  return token;
}

Result<> check_terms(const IssueAccessToken& request) {
  const auto is_control = [](unsigned char letter) { return letter < ' ' || letter == 0x7f; };
  if (request.label.size() > kLongestTokenLabel || std::ranges::any_of(request.label, is_control)) {
    return fail(Errc::invalid_input, fmt::format("a label is one line of at most {} bytes", kLongestTokenLabel));
  }
  if (request.lifetime > Seconds{0} && request.lifetime <= kLongestTokenLifetime) return {};
  return fail(Errc::invalid_input,
              fmt::format("a token is valid for between a second and {} days", kLongestTokenLifetime.count()));
}

}  // namespace

void Engine::drop_access_token(const std::string& id) {
  batch_.writes.dropped_access_tokens.push_back(id);
  std::erase_if(batch_.writes.access_tokens, [&](const AccessToken& token) { return token.id == id; });
  access_tokens_.erase(batch_.writes.dropped_access_tokens.back());
}

// A program may depend on an old token, but nobody misses the oldest of so many links or sessions.
Result<> Engine::make_room_for_token(Uid owner, AccessKind kind) {
  std::vector<AccessToken> alike;
  for (auto next = access_tokens_.begin(); next != access_tokens_.end();) {
    const AccessToken& token = (next++)->second;
    if (token.expires <= os::now()) {
      drop_access_token(token.id);
    } else if (token.owner.uid == owner && token.kind == kind) {
      alike.push_back(token);
    }
  }
  if (alike.size() < kMostTokensOfAKind) return {};
  if (kind == AccessKind::api) {
    return fail(Errc::too_large, fmt::format("you already have {} tokens", alike.size()),
                "revoke one with 'slipway api-token revoke ID'");
  }
  drop_access_token(std::ranges::min_element(alike, {}, &AccessToken::issued)->id);
  return {};
}

Result<AccessTokenIssued> Engine::carry_out(const Caller& caller, const IssueAccessToken& request) {
  // A token would outlast the job for which the node may speak, and carry all of the user's rights.
  const auto agent = agent_links_.find(caller.process.agent);
  if (agent != agent_links_.end() && agent->second.host.role == HostRole::compute) {
    return fail(Errc::permission_denied, "a compute node cannot ask for tokens", "run the command on a login host");
  }
  TRY(check_terms(request));
  TRY(make_room_for_token(caller.identity.uid, request.kind));

  const Key random = os::random_key();
  const std::string secret = "slipway_" + random.hex();
  const Key digest = net::digest_of(secret);
  const Instant now = os::now();
  const AccessToken token{.id = fmt::format("{:012x}", digest.high >> 16),
                          .kind = request.kind,
                          .owner = caller.identity,
                          .group_names = caller.group_names,
                          .label = request.label,
                          .issued = now,
                          .expires = now + request.lifetime,
                          .digest = digest};
  access_tokens_.emplace(token.id, token);
  batch_.writes.access_tokens.push_back(token);
  return AccessTokenIssued{without_digest(token), secret};
}

Result<Done> Engine::carry_out(const Caller& caller, const RevokeAccessToken& request) {
  const auto found = access_tokens_.find(request.id);
  if (found == access_tokens_.end() || !may_manage(caller, found->second)) {
    return fail(Errc::invalid_input, fmt::format("you have no token {}", request.id),
                "'slipway api-token list' lists them");
  }
  drop_access_token(request.id);
  return Done{};
}

Result<AccessTokens> Engine::answer(const Caller& caller, const ListAccessTokens& /*inquiry*/) const {
  AccessTokens listed;
  for (const auto& [id, token] : access_tokens_) {
    if (token.expires > os::now() && may_manage(caller, token)) listed.tokens.push_back(without_digest(token));
  }
  std::ranges::sort(listed.tokens, {}, &AccessToken::issued);
  return listed;
}

void Engine::publish_access(Batch& batch) const {
  const bool has_new_tokens = !batch.writes.access_tokens.empty() || !batch.writes.dropped_access_tokens.empty();
  if (!has_new_tokens && !batch.publication.configuration && !batch.publication.accounts) return;
  web::Access access{.settings = configuration_.settings};
  access.with_rights = [admins = admins_, accounts = accounts_](Caller caller) {
    caller.admin = admins.contains(caller.identity.uid);
    return core::rights_of(*accounts, std::move(caller));
  };
  for (const auto& [id, token] : access_tokens_) {
    access.tokens.emplace(token.digest, token);
  }
  batch.publication.access = std::make_shared<const web::Access>(std::move(access));
}

}  // namespace slipway::controller
