// The words that follow a report's name: "start=12/01 users=ann,bob tree".
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "cli/common/options.hpp"
#include "model/requests/history.hpp"

namespace slipway::cli::slurm::report {

enum class Family : std::uint8_t { cluster, user, job, reservation };

// An empty list allows all.
struct Conditions {
  std::optional<Instant> start;
  std::optional<Instant> end;
  std::vector<std::string> format;
  std::vector<std::string> clusters;
  bool all_clusters = false;

  std::vector<std::string> accounts;
  std::vector<std::string> users;
  std::vector<std::string> wckeys;
  std::vector<std::string> partitions;
  std::vector<std::string> groups;
  std::vector<std::string> names;  // Of reservations, as are the nodes.
  std::vector<std::string> nodes;

  bool tree = false;
  bool merge_accounts = false;
  std::uint32_t top_count = 10;
  std::vector<std::uint64_t> size_limits{50, 250, 500, 1000};  // Empty for a column for each size.
  bool flat = false;
  bool accounts_as_parents = false;
  bool count_jobs = false;

  // By all but the account, which reports treat differently.
  bool admits(const Charge& charge) const;
  bool admits_account(const std::string& account) const;
  bool admits_cluster(const std::string& cluster) const;
};

using Names = std::vector<std::string> Conditions::*;

// A word without '=' that is no flag goes to `bare`. As in Slurm, a bad word only earns a complaint.
std::vector<Error> read_conditions(Arguments words, Family family, Names bare, Conditions& conditions);

// In whole hours of local time, and by default yesterday. One that reaches the present takes in the hour under way.
Period period_of(const Conditions& conditions, Instant now);

}  // namespace slipway::cli::slurm::report
