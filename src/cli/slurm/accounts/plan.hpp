// What a command would change. It is worked out from a view of the accounts, and again if that has grown stale.
#pragma once

#include <string>
#include <vector>

#include "cli/slurm/accounts/words.hpp"
#include "model/requests/account.hpp"

namespace slipway::cli::slurm::accounts {

struct Plan {
  Accounts after;
  std::vector<AssociationKey> forget_usage_of;
  Names forget_usage_of_qos;
  std::string text;      // What is done, for standard output.
  std::string warnings;  // For standard error.
  std::string doubt;     // To be asked about first.
  std::string adds;      // What is added, such as "accounts", if that is what the command does.

  // With a status, nothing is changed or asked, and the command ends with it.
  std::optional<int> status;
};

inline Plan nothing_done(std::string text, int status = 1) {
  return {.text = std::move(text), .status = status};
}

using Planner = Result<Plan> (*)(const AccountsView& view, Arguments words);

Result<Plan> add_accounts(const AccountsView& view, Arguments words);
Result<Plan> add_users(const AccountsView& view, Arguments words);
Result<Plan> add_qos(const AccountsView& view, Arguments words);
Result<Plan> add_coordinators(const AccountsView& view, Arguments words);
Result<Plan> add_cluster(const AccountsView& view, Arguments words);

Result<Plan> modify_accounts(const AccountsView& view, Arguments words);
Result<Plan> modify_users(const AccountsView& view, Arguments words);
Result<Plan> modify_qos(const AccountsView& view, Arguments words);
Result<Plan> modify_cluster(const AccountsView& view, Arguments words);

Result<Plan> delete_accounts(const AccountsView& view, Arguments words);
Result<Plan> delete_users(const AccountsView& view, Arguments words);
Result<Plan> delete_qos(const AccountsView& view, Arguments words);
Result<Plan> delete_coordinators(const AccountsView& view, Arguments words);
Result<Plan> delete_cluster(const AccountsView& view, Arguments words);

// `text` is a dump or a table of QOS. With `clean`, what it does not name is removed.
Result<Plan> load_tree(const AccountsView& view, std::string_view text, bool clean);

// The lines of a dump, without its comments.
Names dump_tree(const AccountsView& view, bool with_qos);

// "  NAME\n" for each.
inline std::string indented(const Names& names) {
  std::string text;
  for (const std::string& name : names) {
    text += "  " + name + '\n';
  }
  return text;
}

// Slurm's line for an association, with the account padded to `width` if a user follows.
std::string association_line(const AccountsView& view, const Association& association, int width);
std::string default_qos_line(const AccountsView& view, const Association& association);

// An account that is not given an organization takes its parent's name, or its own beneath the root.
Account new_account(const std::string& name, const std::string& parent);

}  // namespace slipway::cli::slurm::accounts
