#pragma once

#include "model/requests/history.hpp"
#include "wire/schema/scheduling.hpp"

namespace slipway::wire {

void fields(auto& f, Charge& charge) {
  f(1, charge.uid);
  f(2, charge.gid);
  f(3, charge.user);
  f(4, charge.account);
  f(5, charge.partition);
  f(6, charge.wckey);
  f(7, charge.reservation);
  f(8, charge.tres);
}

void fields(auto& f, UsageRow& row) {
  f(1, row.charge);
  f(2, row.jobs);
  f(3, row.seconds);
}

void fields(auto& f, ClusterUse& use) {
  f(1, use.tres);
  f(2, use.count);
  f(3, use.reported);
  f(4, use.allocated);
  f(5, use.down);
  f(6, use.planned_down);
  f(7, use.planned);
  f(8, use.overcommitted);
}

void fields(auto& f, ReservationUse& use) {
  f(1, use.reservation);
  f(2, use.reserved);
  f(3, use.used_seconds);
}

void fields(auto& f, AccountPlace& place) {
  f(1, place.name);
  f(2, place.parent);
  f(3, place.seen_whole);
}

void fields(auto& f, UsageSummary& summary) {
  f(1, summary.cluster);
  f(2, summary.rows);
  f(3, summary.accounts);
  f(4, summary.totals);
  f(5, summary.reservations);
}

void fields(auto& f, SummarizeUsage& usage) {
  f(1, usage.period);
}

void fields(auto& f, Purged& purged) {
  f(1, purged.jobs);
}

void fields(auto& f, PurgeHistory& history) {
  f(1, history.age);
}

}  // namespace slipway::wire
