// What of a job is kept from all but its owner and admins. Its script and environment are stored apart from it, but its
// record has pieces of both.
#pragma once

#include "model/caller.hpp"
#include "model/step.hpp"

namespace slipway {

// Whoever may manage a job need not be trusted with what it runs.
inline bool may_look_inside(const Caller& caller, const Job& job) {
  return caller.admin || caller.identity.uid == job.spec->owner.uid;
}

// Of the submitter's variables only HOME stays, since the paths of the job's files are worked out from it.
void withhold_variables(GridRequest& request);

// Takes out that, the command line, which may hold --wrap or --export, and the digests, by which a guess at the script
// or the environment could be checked.
void withhold_from(const Caller& caller, Job& job);

// Its command line, as for a job.
void withhold_from(const Caller& caller, const Job& job, Step& step);

}  // namespace slipway
