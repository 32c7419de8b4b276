#pragma once

#include <memory>
#include <optional>

#include "model/requests/queue.hpp"
#include "sched/ledger.hpp"
#include "sched/shape.hpp"

namespace slipway::sched {

// All that the scheduler knows of a job in one partition, but for how long it has waited. Jobs that differ in none of
// it share one.
struct Ask {
  std::shared_ptr<const Shape> shape;
  const Partition* partition = nullptr;
  const Payer* payer = nullptr;
  Seconds time_limit{0};
  std::optional<Seconds> min_time;
  LicenseHolder extras;
  std::int32_t nice = 0;
  std::optional<std::uint32_t> fixed_priority;

  // These follow from the above.
  JobSize size;
  TresList tres;
  PriorityFactors factors;  // Those that time does not change.
  double points = 0;        // What they add up to.

  const Demand& demand() const { return shape->demand; }
};

// With its billing.
JobSize billed(JobSize size, const Ask& ask, const Settings& settings);

}  // namespace slipway::sched
