// The commands `dump` and `load`.
#pragma once

#include "cli/slurm/accounts/session.hpp"

namespace slipway::cli::slurm::accounts {

Result<> dump_file(Session& session, Arguments words);
Result<> load_file(Session& session, Arguments words);

}  // namespace slipway::cli::slurm::accounts
