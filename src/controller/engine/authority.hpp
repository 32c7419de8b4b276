#pragma once

#include <map>

#include "net/certificates.hpp"
#include "net/join_token.hpp"
#include "net/voucher.hpp"
#include "store/records.hpp"
#include "wire/link.hpp"

namespace slipway::controller {

// Hands out join tokens, and certificates in return for them, and knows which of either still hold.
class Authority {
 public:
  explicit Authority(const store::Foundation& foundation);

  const net::Credentials& credentials() const { return credentials_; }
  const std::map<std::string, Member>& members() const { return members_; }

  // A token serves any number of hosts until it expires. The grant's digest is filled in here.
  std::string issue_token(store::TokenGrant grant, store::Writes& writes);
  std::vector<TokenView> tokens(Instant now) const;
  Result<> revoke_token(const std::string& id, store::Writes& writes);

  // The one with which the agents of a controller's own folder join. Every controller can work it out.
  std::optional<std::string> local_token() const;
  void issue_local_token(Instant now, store::Writes& writes);

  // Lets any host join with a full role that has this voucher's secret.
  void share_secret(std::shared_ptr<const net::Voucher> voucher) { shared_secret_ = std::move(voucher); }

  Result<wire::Enrolled> enrol(const wire::Enrol& request, Instant now, const Settings& settings,
                               store::Writes& writes);

  // Fails with Errc::revoked for a certificate that has been, or has expired.
  Result<> admit(const net::HostIdentity& host, Instant now, store::Writes& writes);

  // A new certificate, if half of the host's has run out or it is for longer than the site now allows.
  std::optional<std::string> renew_if_due(net::HostIdentity& host, Instant now, Seconds lifetime,
                                          store::Writes& writes);

  // Returns the fingerprints.
  std::vector<std::string> revoke(const std::string& name, Instant now, store::Writes& writes);

  // Of a host that has gone for good. A revocation is never forgotten.
  void forget(const std::string& key, store::Writes& writes);

  // What a client shows to reach a step or visit. It is of no use once that has ended.
  Key pass_for(RunId run) const;

 private:
  // On what terms a host may join.
  struct Admission {
    HostRole role = HostRole::compute;
    Instant granted;                              // It undoes no later revocation.
    std::shared_ptr<const net::Voucher> voucher;  // Null for a token.
  };

  Result<Admission> admit_by_token(const wire::Enrol& request, Instant now) const;
  Result<Admission> admit_by_voucher(const wire::Enrol& request, const Settings& settings) const;
  net::JoinToken local_token_of(Instant issued) const;
  void remember(const net::HostIdentity& host, Instant now, store::Writes& writes);

  net::Credentials credentials_;
  std::shared_ptr<const net::Voucher> shared_secret_;
  std::map<Key, store::TokenGrant> grants_;
  std::map<std::string, Member> members_;  // By fingerprint.
};

}  // namespace slipway::controller
