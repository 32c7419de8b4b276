#include "controller/engine/authority.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/host_list.hpp"
#include "os/users.hpp"

namespace slipway::controller {
namespace {

constexpr const char* kGetAToken = "get a new token with 'slipway token' on the controller's machine";

// Of the digest, so it tells nothing of the secret.
std::string id_of(const store::TokenGrant& grant) {
  return fmt::format("{:08x}", grant.digest.high >> 32);
}

Failure was_revoked(const Member& member) {
  return fail(Errc::revoked,
              fmt::format("the certificate of {} was revoked at {}", member.name, format_instant(*member.revoked)),
              kGetAToken);
}

}  // namespace

Authority::Authority(const store::Foundation& foundation)
    : credentials_{foundation.authority->key, foundation.authority->certificate} {
  for (const store::TokenGrant& grant : foundation.tokens) {
    grants_.emplace(grant.digest, grant);
  }
  for (const Member& member : foundation.members) {
    members_.emplace(member.key, member);
  }
}

std::string Authority::issue_token(store::TokenGrant grant, store::Writes& writes) {
  const auto token = net::JoinToken::generate(net::fingerprint_of(credentials_.certificate).value_or(""));
  grant.digest = net::digest_of(token.secret);
  grants_.emplace(grant.digest, grant);
  writes.tokens.push_back(std::move(grant));
  return token.to_string();
}

std::vector<TokenView> Authority::tokens(Instant now) const {
  std::vector<TokenView> views;
  for (const auto& [digest, grant] : grants_) {
    if (grant.expires >= now) views.push_back({id_of(grant), grant.role, grant.issued, grant.issuer, grant.expires});
  }
  std::ranges::sort(views, {}, &TokenView::issued);
  return views;
}

Result<> Authority::revoke_token(const std::string& id, store::Writes& writes) {
  const auto found = std::ranges::find_if(grants_, [&](const auto& entry) { return id_of(entry.second) == id; });
  if (found == grants_.end()) {
    return fail(Errc::invalid_input, fmt::format("there is no token {}", id), "'slipway token list' lists them");
  }
  writes.revoked_tokens.push_back(found->first);
  grants_.erase(found);
  return {};
}

net::JoinToken Authority::local_token_of(Instant issued) const {
  const Key secret = net::seal_of(fmt::format("local token {}", issued.time_since_epoch().count()), credentials_.key);
  return {net::fingerprint_of(credentials_.certificate).value_or(""), secret.hex()};
}

std::optional<std::string> Authority::local_token() const {
  for (const auto& [digest, grant] : grants_) {
    if (!grant.issuer.empty()) continue;
    const net::JoinToken token = local_token_of(grant.issued);
    if (net::digest_of(token.secret) == digest) return token.to_string();
  }
  return std::nullopt;
}

void Authority::issue_local_token(Instant now, store::Writes& writes) {
  const store::TokenGrant grant{net::digest_of(local_token_of(now).secret), HostRole::full, now + kUnlimited, now};
  grants_.emplace(grant.digest, grant);
  writes.tokens.push_back(grant);
}

Result<Authority::Admission> Authority::admit_by_token(const wire::Enrol& request, Instant now) const {
  const auto found = grants_.find(net::digest_of(request.secret));
  if (found == grants_.end()) {
    return fail(Errc::permission_denied, "this cluster never issued that token, or has revoked it", kGetAToken);
  }
  const store::TokenGrant& grant = found->second;
  if (grant.expires < now) {
    return fail(Errc::permission_denied, fmt::format("the token expired at {}", format_instant(grant.expires)),
                kGetAToken);
  }
  return Admission{grant.role, grant.issued};
}

Result<Authority::Admission> Authority::admit_by_voucher(const wire::Enrol& request, const Settings& settings) const {
  Admission admission{.role = HostRole::full, .voucher = shared_secret_};
  if (request.kind == wire::Proof::munge) {
    if (!settings.munge_role) {
      return fail(Errc::permission_denied, "this cluster lets no host join by MUNGE",
                  "set MungeEnrolment=full in its configuration");
    }
    auto munge = net::munge_voucher(settings.munge_socket, {os::current_uid()});
    TRY(munge);
    admission = {.role = *settings.munge_role, .voucher = *std::move(munge)};
  }
  if (!admission.voucher) {
    return fail(Errc::permission_denied, "the controller has no secret to join by", "start it with --secret-file");
  }
  TRY(admission.voucher->check(request.secret, net::statement_of_host(request.name, request.public_key)));
  return admission;
}

Result<wire::Enrolled> Authority::enrol(const wire::Enrol& request, Instant now, const Settings& settings,
                                        store::Writes& writes) {
  const auto admission =
      request.kind == wire::Proof::token ? admit_by_token(request, now) : admit_by_voucher(request, settings);
  TRY(admission);
  TRY(check_host_name(request.name));
  for (const auto& [key, member] : members_) {
    if (member.name == request.name && member.revoked >= admission->granted) return was_revoked(member);
  }
  auto proof =
      admission->voucher
          ? admission->voucher->vouch_for(net::statement_of_controller(credentials_.certificate, request.public_key))
          : std::string();
  TRY(proof);
  auto certificate = net::issue_certificate(credentials_, request.public_key, request.name, admission->role,
                                            now + settings.certificate_lifetime);
  TRY(certificate);
  const auto host = net::identity_in(*certificate);
  TRY(host);
  // A public key is no secret, so naming a member's must change nothing about that member.
  const auto known = members_.find(host->fingerprint);
  if (known != members_.end() && known->second.revoked) return was_revoked(known->second);
  if (known == members_.end()) remember(*host, now, writes);
  return wire::Enrolled{*std::move(certificate), credentials_.certificate, *std::move(proof)};
}

Result<> Authority::admit(const net::HostIdentity& host, Instant now, store::Writes& writes) {
  const auto known = members_.find(host.fingerprint);
  if (known != members_.end() && known->second.revoked) return was_revoked(known->second);
  if (host.expires < now) {
    return fail(Errc::revoked,
                fmt::format("the certificate of {} expired at {}", host.name, format_instant(host.expires)),
                kGetAToken);
  }
  if (known == members_.end() || known->second.expires != host.expires) remember(host, now, writes);
  return {};
}

std::optional<std::string> Authority::renew_if_due(net::HostIdentity& host, Instant now, Seconds lifetime,
                                                   store::Writes& writes) {
  const Duration left = host.expires - now;
  if (left > Duration(lifetime) / 2 && left <= lifetime) return std::nullopt;
  const Instant expires = std::chrono::floor<Seconds>(now + lifetime);
  auto certificate = net::issue_certificate(credentials_, host.public_key, host.name, host.role, expires);
  if (!certificate) return std::nullopt;
  host.expires = expires;
  remember(host, now, writes);
  return *std::move(certificate);
}

std::vector<std::string> Authority::revoke(const std::string& name, Instant now, store::Writes& writes) {
  std::vector<std::string> keys;
  for (auto& [key, member] : members_) {
    if (member.name != name) continue;
    member.revoked = now;
    writes.members.push_back(member);
    keys.push_back(key);
  }
  return keys;
}

void Authority::forget(const std::string& key, store::Writes& writes) {
  const auto member = members_.find(key);
  if (member == members_.end() || member->second.revoked) return;
  std::erase_if(writes.members, [&](const Member& written) { return written.key == key; });
  writes.forgotten_members.push_back(key);
  members_.erase(member);
}

void Authority::remember(const net::HostIdentity& host, Instant now, store::Writes& writes) {
  Member& member = members_.try_emplace(host.fingerprint, Member{.key = host.fingerprint, .joined = now}).first->second;
  member.name = host.name;
  member.role = host.role;
  member.expires = host.expires;
  writes.members.push_back(member);
}

Key Authority::pass_for(RunId run) const {
  return net::seal_of(fmt::format("step {}/{}/{}", run.job, run.attempt, *run.step), credentials_.key);
}

}  // namespace slipway::controller
