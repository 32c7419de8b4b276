// Times, amounts and jobs, as `slipway why` says them.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "model/job.hpp"

namespace slipway::cli::native::explaining {

// "1 node", "3 nodes".
std::string counted(std::uint64_t count, std::string_view noun);

// "a", "a and b", "a, b and c".
std::string listed(std::span<const std::string> items);

// In its two largest units: "40 seconds", "25 minutes", "2 hours 5 minutes".
std::string span_text(Duration span);

// "16:45 (in 40 minutes)", "2026-03-01 09:00 (2 days ago)".
std::string moment_text(Instant moment, Instant now);

// "4 GPUs", "64G of memory".
std::string amount_text(std::string_view tres, std::uint64_t count);

// "1 node, 4 CPUs, 8G of memory and 1 GPU, for up to 2 hours".
std::string request_text(const Job& job);

// What follows the job's name in a sentence: "is running", "failed with exit code 3".
std::string state_text(const Job& job);

// A word for scontrol that names the record's tasks and no others: "7", "7_3" or "'7_[4-9]'".
std::string command_id(const Job& job);

// "scontrol update JobId=7 `change`".
std::string update_command(const Job& job, std::string_view change);

}  // namespace slipway::cli::native::explaining
