// Keeps the ledger in step with the accounts, the settings and the date.
#pragma once

#include "core/state.hpp"
#include "model/caller.hpp"

namespace slipway::core {

// Moves the records that have changed from the ledger to the next commit.
void hand_over_usage(State& state);

// For after a change of the accounts or the settings. Past use carries over. The queue must then be restarted.
void reopen_ledger(State& state);

// Forgets past use if a new PriorityUsageResetPeriod has begun.
void follow_usage_resets(State& state);

// Ends a running job whose account or QOS has used up its minutes, or looks again later.
void enforce_budget(State& state, const Job& job);

Shares describe_shares(const State& state, const Caller& caller);

// The names of all that the cluster can count.
std::vector<std::string> tres_names(const State& state);

}  // namespace slipway::core
