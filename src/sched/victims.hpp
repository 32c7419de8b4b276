// Which running jobs must make room for a waiting one.
#pragma once

#include <optional>
#include <vector>

#include "sched/admission.hpp"

namespace slipway::sched {

struct Victim {
  const Job* job = nullptr;
  PreemptMode mode = PreemptMode::cancel;  // A suspended job gives up only its CPUs.
};

struct Eviction {
  std::vector<Victim> victims;
  Start start;  // Once they have gone.
};

// As few of `candidates` as will do, the earlier ones for choice. The inventory is left as it was found.
std::optional<Eviction> choose_victims(const Ask& ask, std::vector<Victim> candidates, Inventory& inventory,
                                       Admission& admission);

}  // namespace slipway::sched
