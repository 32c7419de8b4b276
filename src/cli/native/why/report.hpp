// All that `slipway why` has to say about a job, for people and for programs.
#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "cli/native/why/cause.hpp"
#include "client/client.hpp"

namespace slipway::cli::native::explaining {

struct Report {
  Explanation facts;
  Cause cause;
  std::map<std::string, std::uint64_t> tasks;  // If a whole array was named: how many are "waiting", and so on.
};

Result<Report> investigate(const Client& client, const JobRef& asked);

std::string report_text(const Report& report, bool in_colour);
std::string report_json(const Report& report);

// Why the job cannot use those nodes now.
std::string obstacle_text(const NodeGroup& group, const Explanation& facts);

// "A time limit of 25 minutes", and the command that makes the change, if there is one.
Advice advice_for(const Alternative& alternative, const Job& job);

}  // namespace slipway::cli::native::explaining
