#pragma once

#include "cli/slurm/accounts/session.hpp"

namespace slipway::cli::slurm::accounts {

Result<> show_accounts(const Session& session, Arguments words);
Result<> show_associations(const Session& session, Arguments words);
Result<> show_cluster(const Session& session, Arguments words);
Result<> show_configuration(const Session& session, Arguments words);
Result<> show_problems(const Session& session, Arguments words);
Result<> show_qos(const Session& session, Arguments words);
Result<> show_runaway_jobs(const Session& session, Arguments words);
Result<> show_tres(const Session& session, Arguments words);
Result<> show_users(const Session& session, Arguments words);

}  // namespace slipway::cli::slurm::accounts
