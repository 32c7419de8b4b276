#include "cli/slurm/accounts/show.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "cli/common/console.hpp"
#include "cli/slurm/accounts/matching.hpp"
#include "cli/slurm/display/times.hpp"
#include "cli/slurm/listing/command.hpp"
#include "os/users.hpp"

namespace slipway::cli::slurm::accounts {
namespace {

struct Listing {
  std::vector<Row> rows;
  std::string format;  // Unless one is given.
};

using Lister = std::function<Listing(const AccountsView& view, const Selection& where)>;

Result<> show(const Session& session, Entity entity, Arguments words, const Lister& list) {
  auto given = parse_specification(entity, words);
  TRY(given);
  if (!given->set.empty()) return unknown_option(given->set.front());
  Selection& where = given->where;
  where.with_associations |= session.with_associations;
  const auto view = fetch_accounts();
  TRY(view);
  const Listing listing = list(*view, where);
  Style style = session.style;
  style.tree = where.tree;
  return print_rows(listing.rows, where.format.empty() ? split_list(listing.format) : where.format, style);
}

Row with_association(Row row, const AccountsView& view, const Selection& where, const Association& association) {
  row.association = where.without_inherited ? association : view.accounts.with_inherited(association);
  row.cluster = view.cluster;
  row.id = association.id;
  if (const Association* const parent = view.accounts.parent_of(association)) row.parent_id = parent->id;
  return row;
}

// A row for each of its associations that is asked for. Without any, the account or user still has one.
class Expander {
 public:
  Expander(const AccountsView& view, const Selection& where, std::string AssociationKey::* owner)
      : view_(view), where_(where) {
    if (!where.with_associations) return;
    for (const Association* association : matching_associations(view, where)) {
      by_owner_[association->key.*owner].push_back(association);
    }
  }

  void add(const std::string& owner, const Row& row, std::vector<Row>& rows) {
    const auto& associations = by_owner_[owner];
    if (associations.empty()) rows.push_back(row);
    for (const Association* association : associations) {
      rows.push_back(with_association(row, view_, where_, *association));
    }
  }

 private:
  const AccountsView& view_;
  const Selection& where_;
  std::map<std::string, std::vector<const Association*>> by_owner_;
};

// With those of the accounts above.
Names coordinators_of(const Accounts& accounts, const std::string& name) {
  std::set<std::string> users;
  for (const auto* step = accounts.find_association({.account = name}); step; step = accounts.parent_of(*step)) {
    const Account* const account = accounts.find_account(step->key.account);
    if (account) users.insert(account->coordinators.begin(), account->coordinators.end());
  }
  return {users.begin(), users.end()};
}

// Slurm asks what is meant by a condition on associations without WithAssoc. It can only mean those that have one.
template <class Record>
void keep_members(std::vector<const Record*>& records, const AccountsView& view, const Selection& where,
                  Entity entity) {
  if (where.with_associations || !where.narrows(entity)) return;
  std::set<std::string> names;
  for (const Association* association : matching_associations(view, where)) {
    names.insert(entity == Entity::user ? association->key.user : association->key.account);
  }
  std::erase_if(records, [&](const Record* record) { return !names.contains(record->name); });
}

Listing list_accounts(const AccountsView& view, const Selection& where) {
  Listing listing{.format = "Account,Description,Organization"};
  if (where.with_associations) {
    listing.format +=
        ",Cluster,ParentName,User,Share,Priority,GrpJobs,GrpNodes,GrpCPUs,GrpMem,GrpSubmit,GrpWall,GrpCPUMins,MaxJobs,"
        "MaxNodes,MaxCPUs,MaxSubmit,MaxWall,MaxCPUMins,QOS,DefaultQOS";
  }
  if (where.with_coordinators) listing.format += ",Coordinators";
  auto accounts = matching_accounts(view.accounts, where);
  keep_members(accounts, view, where, Entity::account);
  Expander expander(view, where, &AssociationKey::account);
  for (const Account* account : accounts) {
    Row row{.account = account};
    if (where.with_coordinators) row.coordinators = coordinators_of(view.accounts, account->name);
    expander.add(account->name, row, listing.rows);
  }
  return listing;
}

Listing list_users(const AccountsView& view, const Selection& where) {
  Listing listing{.format = "User,DefaultAccount,AdminLevel"};
  if (where.with_coordinators) listing.format += ",Coordinators";
  if (where.with_associations) {
    listing.format +=
        ",Cluster,Account,Partition,Share,Priority,MaxJobs,MaxNodes,MaxCPUs,MaxSubmit,MaxWall,MaxCPUMins,QOS,"
        "DefaultQOS";
  }
  auto users = matching_users(view.accounts, where);
  keep_members(users, view, where, Entity::user);
  Expander expander(view, where, &AssociationKey::user);
  for (const User* user : users) {
    Row row{.user = user};
    if (where.with_coordinators) row.coordinators = coordinated_by(view.accounts, user->name);
    expander.add(user->name, row, listing.rows);
  }
  return listing;
}

struct Branch {
  const Association* association = nullptr;
  const Association* top = nullptr;
  std::size_t depth = 0;
};

// An association whose parent is not selected tops a tree of its own. Those of users come first, by name.
std::vector<Branch> as_forest(const Accounts& accounts, const std::vector<const Association*>& selected) {
  std::vector<Branch> forest;
  std::map<const Association*, Branch> placed;
  for (const Association* association : selected) {
    const auto above = placed.find(accounts.parent_of(*association));
    forest.push_back(above == placed.end() ? Branch{association, association}
                                           : Branch{association, above->second.top, above->second.depth + 1});
    placed[association] = forest.back();
  }
  std::ranges::stable_sort(forest, {}, [](const Branch& branch) {
    const AssociationKey& key = branch.top->key;
    return std::pair(key.user.empty(), std::string_view(key.user.empty() ? key.account : key.user));
  });
  return forest;
}

Listing list_associations(const AccountsView& view, const Selection& where) {
  Listing listing{.format = "Cluster,Account,User,Partition"};
  if (!where.without_limits && !where.without_inherited) {
    listing.format +=
        ",Share,Priority,GrpJobs,GrpTRES,GrpSubmit,GrpWall,GrpTRESMins,MaxJobs,MaxTRES,MaxTRESPerNode,MaxSubmit,"
        "MaxWall,MaxTRESMins,QOS,DefaultQOS,GrpTRESRunMins";
  }
  for (const Branch& branch : as_forest(view.accounts, matching_associations(view, where, SiblingOrder::by_name))) {
    listing.rows.push_back(
        with_association({.depth = where.tree ? branch.depth : 0}, view, where, *branch.association));
  }
  return listing;
}

Listing list_qos(const AccountsView& view, const Selection& where) {
  Listing listing{.format =
                      "Name,Priority,GraceTime,Preempt,PreemptExemptTime,PreemptMode,Flags%40,UsageThres,UsageFactor,"
                      "GrpTRES,GrpTRESMins,GrpTRESRunMins,GrpJobs,GrpSubmit,GrpWall,MaxTRES,MaxTRESPerNode,MaxTRESMins,"
                      "MaxWall,MaxTRESPU,MaxJobsPU,MaxSubmitPU,MaxTRESPA,MaxJobsPA,MaxSubmitPA,MinTRES"};
  for (const Qos* qos : matching_qos(view.accounts, where)) {
    listing.rows.push_back({.qos = qos, .id = qos->id});
  }
  // Slurm's database gives them by name when it is asked for names.
  if (!where.qos) std::ranges::sort(listing.rows, {}, &Row::id);
  return listing;
}

// Slurm's own come first, with fixed ids, and a site's are numbered from 1001.
Listing list_tres(const AccountsView& view, const Selection& where) {
  Listing listing{.format = "Type,Name%15,ID"};
  const auto add = [&](const std::string& tres, std::uint32_t id) {
    const std::size_t slash = tres.find('/');
    Row row{.id = id, .type = tres.substr(0, slash), .name = slash == std::string::npos ? "" : tres.substr(slash + 1)};
    if (admits(where.types, row.type) && admits(where.tres, row.name) && admits(where.ids, std::to_string(id))) {
      listing.rows.push_back(std::move(row));
    }
  };
  for (std::uint32_t id = 0;
       const char* tres : {"cpu", "mem", "energy", "node", "billing", "fs/disk", "vmem", "pages"}) {
    add(tres, ++id);
  }
  for (std::uint32_t id = 1000; const std::string& tres : view.tres) {
    if (tres.contains('/')) add(tres, ++id);
  }
  return listing;
}

Listing list_problems(const AccountsView& view, const Selection& where) {
  Listing listing{.format = "Cluster,Account,User,Problem"};
  std::set<std::string> occupied;
  for (const Association& association : view.accounts.associations) {
    occupied.insert(association.key.user.empty() ? association.parent : association.key.account);
  }
  for (const Account* account : matching_accounts(view.accounts, where)) {
    if (where.users || occupied.contains(account->name)) continue;
    listing.rows.push_back({.account = account, .cluster = view.cluster, .problem = "Account has no users"});
  }
  for (const User* user : matching_users(view.accounts, where)) {
    if (!os::find_user(user->name)) {
      listing.rows.push_back({.user = user, .problem = "User does not have a uid"});
    } else if (user->default_account.empty()) {
      listing.rows.push_back({.user = user, .problem = "User has no Associations"});
    }
  }
  return listing;
}

}  // namespace

Result<> show_accounts(const Session& session, Arguments words) {
  return show(session, Entity::account, words, list_accounts);
}

Result<> show_associations(const Session& session, Arguments words) {
  return show(session, Entity::association, words, list_associations);
}

Result<> show_problems(const Session& session, Arguments words) {
  return show(session, Entity::association, words, list_problems);
}

Result<> show_qos(const Session& session, Arguments words) {
  return show(session, Entity::qos, words, list_qos);
}

Result<> show_tres(const Session& session, Arguments words) {
  return show(session, Entity::tres, words, list_tres);
}

Result<> show_users(const Session& session, Arguments words) {
  return show(session, Entity::user, words, list_users);
}

Result<> show_cluster(const Session& session, Arguments words) {
  const auto controller = fetch(DescribeCluster{}, kCallFailed);
  TRY(controller);
  return show(session, Entity::cluster, words, [&](const AccountsView& view, const Selection& where) {
    Listing listing{.format = "Cluster,ControlHost,ControlPort,RPC"};
    if (!where.without_limits) {
      listing.format += ",Share,GrpJobs,GrpTRES,GrpSubmit,MaxJobs,MaxTRES,MaxSubmit,MaxWall,QOS,DefaultQOS";
    }
    Row row{.controller = &*controller, .cluster = view.cluster, .name = view.cluster};
    if (const auto* root = view.accounts.find_association({.account = std::string(kRootAccount)}))
      row.association = *root;
    if (selects_cluster(view, where)) listing.rows.push_back(std::move(row));
    return listing;
  });
}

Result<> show_configuration(const Session& /*session*/, Arguments words) {
  if (!words.empty()) return refusal(" Unknown condition: " + words.front());
  const auto cluster = fetch(DescribeCluster{}, kCallFailed);
  TRY(cluster);
  print(fmt::format("Configuration data as of {}\n", time_text(cluster->now)));
  for (const auto& [key, value] : cluster->config) {
    if (key.starts_with("Accounting") || key.starts_with("Purge") || key == "PrivateData" || key == "ClusterName") {
      print(fmt::format("{:22} = {}\n", key, value));
    }
  }
  return {};
}

// A job's record is also its history, so the two cannot disagree about whether it runs.
Result<> show_runaway_jobs(const Session& /*session*/, Arguments /*words*/) {
  const auto view = fetch_accounts();
  TRY(view);
  print(fmt::format("Runaway Jobs: No runaway jobs found on cluster {}\n", view->cluster));
  return {};
}

}  // namespace slipway::cli::slurm::accounts
