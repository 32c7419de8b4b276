#pragma once

// What must hold whatever the faults. A checker sees only the evidence, and uses none of the core's code.

#include <array>

#include "tests/simulation/world/evidence.hpp"

namespace slipway::simulation {

using Complaint = std::optional<std::string>;

Complaint check_submissions(const Evidence& evidence);
Complaint check_dependencies(const Evidence& evidence);
Complaint check_starts(const Evidence& evidence);
Complaint check_outcomes(const Evidence& evidence);
Complaint check_allocation(const Evidence& evidence);
Complaint check_machines(const Evidence& evidence);
Complaint check_points(const Evidence& evidence);
Complaint check_usage(const Evidence& evidence);
Complaint check_strays(const Evidence& evidence);
Complaint check_drained(const Evidence& evidence);

enum class Moment : std::uint8_t {
  each_commit,
  calm,  // Again and again, once every host has had time to come back.
  end,   // When the queue has drained, or has had ample time to.
};

struct Checker {
  std::string_view name;
  Moment moment;
  Complaint (*check)(const Evidence& evidence);
};

inline constexpr auto kCheckers = std::to_array<Checker>({
    {"allocation", Moment::each_commit, check_allocation},
    {"points", Moment::each_commit, check_points},
    {"strays", Moment::calm, check_strays},
    {"submissions", Moment::end, check_submissions},
    {"starts", Moment::end, check_starts},
    {"machines", Moment::end, check_machines},
    {"outcomes", Moment::end, check_outcomes},
    {"dependencies", Moment::end, check_dependencies},
    {"drained", Moment::end, check_drained},
    {"usage", Moment::end, check_usage},
});

}  // namespace slipway::simulation
