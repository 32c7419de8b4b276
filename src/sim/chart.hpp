#pragma once

#include <span>
#include <string_view>

#include "sim/workload.hpp"

namespace slipway::sim {

// A page of SVG that compares the schedules: their figures, the queue over time, and who waited how long.
std::string draw_chart(std::string_view title, std::string_view subtitle, std::span<const Schedule> schedules);

}  // namespace slipway::sim
