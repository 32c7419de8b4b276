// Takes a request as far as the controller and the listings would, so that values which parse are also used.
#pragma once

#include <span>

#include "model/requests.hpp"

namespace slipway::fuzz {

constexpr Instant kNow{std::chrono::days{20'000}};

// On two nodes, where job 1 runs and the array 2 waits. Gives the jobs that have changed.
std::vector<Job> carry_out(std::string_view call);
std::vector<Job> carry_out(Change change);

// Through every field of squeue and sacct.
void list(std::span<const Job> jobs);

}  // namespace slipway::fuzz
