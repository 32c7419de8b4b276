// Adds up what became of the cluster's resources over a period.
#pragma once

#include "store/store.hpp"

namespace slipway::controller {

// Without the cluster's name and the accounts. A period that has not ended is counted up to `now`.
Result<UsageSummary> tally_usage(store::Store& store, Period period, const std::vector<License>& licenses, Instant now);

}  // namespace slipway::controller
