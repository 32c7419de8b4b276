#pragma once

#include "cli/common/json.hpp"
#include "cli/slurm/history/rows.hpp"

namespace slipway::cli::slurm::history {

// As entries of the array that is open.
void write_jobs(JsonWriter& json, const Report& report, const Selection& selection);

}  // namespace slipway::cli::slurm::history
