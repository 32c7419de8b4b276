// What reports are made from: the times of jobs, nodes and reservations, in rows that are small and outlast a purge.
#pragma once

#include "store/records.hpp"
#include "store/sqlite.hpp"

namespace slipway::store {

// For a finished job or an earlier attempt. Entering it again changes nothing.
Result<> enter_span(Database& database, const Job& job);

Result<> enter_timeline(Database& database, const TimelineNews& news);

}  // namespace slipway::store
