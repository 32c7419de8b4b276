// What sbatch asks of a job script.
#pragma once

#include <string>
#include <string_view>

#include "base/error.hpp"
#include "cli/common/job_script.hpp"

namespace slipway::cli::slurm {

// The text must start with #!. Problems are in Slurm's words.
Result<> check_script_text(std::string_view text);

// As read_job_script() and then check_script_text().
Result<JobScript> load_script(const std::string& path);

JobScript wrap_command(std::string_view command);

}  // namespace slipway::cli::slurm
