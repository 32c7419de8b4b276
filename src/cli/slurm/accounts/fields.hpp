// The columns of sacctmgr's listings.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/slurm/accounts/words.hpp"
#include "cli/slurm/listing/columns.hpp"
#include "model/requests.hpp"

namespace slipway::cli::slurm::accounts {

// A field is empty in a row that lacks its record.
struct Row {
  const Account* account = nullptr;
  const User* user = nullptr;
  const Qos* qos = nullptr;
  const ClusterView* controller = nullptr;
  std::optional<Association> association;
  std::string cluster;
  std::uint32_t id = 0;
  std::uint32_t parent_id = 0;
  std::size_t depth = 0;
  Names coordinators;  // An account's users, or a user's accounts.
  std::string type;    // Of a resource, as is the name.
  std::string name;
  std::string problem;
};

struct Style {
  bool no_header = false;
  bool tree = false;
  std::optional<Delimiter> delimiter;
};

Result<> print_rows(const std::vector<Row>& rows, const Names& format, const Style& style);

}  // namespace slipway::cli::slurm::accounts
