// Whose business a job is.
#pragma once

#include "model/caller.hpp"
#include "model/job.hpp"

namespace slipway {

// The owner, a coordinator of the account, an operator or an admin.
inline bool is_party(const Caller& caller, Uid owner, const std::string& account) {
  return caller.identity.uid == owner || caller.oversees(account);
}

inline bool is_party(const Caller& caller, const Job& job) {
  return is_party(caller, job.spec->owner.uid, job.spec->account);
}

// Whether PrivateData lets the caller know of the job.
inline bool may_see(const Caller& caller, const Job& job, const Privacy& privacy) {
  return !privacy.jobs || is_party(caller, job);
}

}  // namespace slipway
