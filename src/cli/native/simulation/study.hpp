// What `slipway simulate` replays: a trace, or this cluster's history.
#pragma once

#include "client/client.hpp"
#include "sim/site.hpp"
#include "sim/swf.hpp"

namespace slipway::cli::native {

struct Study {
  std::string title;
  sim::Workload workload;
  sim::Site site;
  std::string trace_text;
};

// "-" is the standard input.
Result<Study> study_trace(const std::string& path, const sim::TraceOptions& options);

// The jobs that became eligible in the period, on the configuration in that file.
Result<Study> study_history(const Client& client, std::optional<Instant> since, std::optional<Instant> until,
                            const std::string& config_path);

}  // namespace slipway::cli::native
