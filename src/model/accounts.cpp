#include "model/accounts.hpp"

#include <algorithm>
#include <functional>

#include "model/account_tree.hpp"

namespace slipway {
namespace {

template <class Record, class Name, class Member>
const Record* find_sorted(const std::vector<Record>& records, const Name& name, Member member) {
  const auto is_before = [&](const Record& record) { return record.*member < name; };
  const auto found = std::ranges::partition_point(records, is_before);
  return found != records.end() && (*found).*member == name ? &*found : nullptr;
}

template <class Value>
void inherit(std::optional<Value>& own, const std::optional<Value>& parents) {
  if (!own) own = parents;
}

void inherit(TresList& own, const TresList& parents) {
  for (const TresCount& limit : parents) {
    if (!find_tres(own, limit.name)) own.push_back(limit);
  }
}

// Changes that are relative gather on the way up, the parent's first, until they meet a list to be made in.
void inherit_qos(std::optional<std::vector<std::string>>& own, const std::optional<std::vector<std::string>>& parents) {
  if (!own || !parents || !is_relative(*own)) {
    inherit(own, parents);
  } else if (is_relative(*parents)) {
    own->insert(own->begin(), parents->begin(), parents->end());
  } else {
    own = apply_relative(*parents, *own);
  }
}

}  // namespace

const Account* Accounts::find_account(std::string_view name) const {
  return find_sorted(accounts, name, &Account::name);
}

const User* Accounts::find_user(std::string_view name) const {
  return find_sorted(users, name, &User::name);
}

const Association* Accounts::find_association(const AssociationKey& key) const {
  return find_sorted(associations, key, &Association::key);
}

const Qos* Accounts::find_qos(std::string_view name) const {
  return find_sorted(qos, name, &Qos::name);
}

const Association* Accounts::association_for(AssociationKey key) const {
  if (const Association* const exact = find_association(key)) return exact;
  key.partition.clear();
  return find_association(key);
}

const Association* Accounts::parent_of(const Association& association) const {
  const AssociationKey& key = association.key;
  return find_association({.account = key.user.empty() ? association.parent : key.account});
}

Association Accounts::with_inherited(Association association) const {
  for (const Association* above = parent_of(association); above != nullptr; above = parent_of(*above)) {
    inherit(association.priority, above->priority);
    inherit_qos(association.qos, above->qos);
    if (association.default_qos.empty()) association.default_qos = above->default_qos;
    inherit(association.each_job.wall, above->each_job.wall);
    inherit(association.each_job.tres, above->each_job.tres);
    inherit(association.each_job.tres_per_node, above->each_job.tres_per_node);
    inherit(association.each_job.tres_minutes, above->each_job.tres_minutes);
    inherit(association.each_user.running_jobs, above->each_user.running_jobs);
    inherit(association.each_user.submitted_jobs, above->each_user.submitted_jobs);
  }
  return association;
}

Accounts initial_accounts() {
  const std::string root(kRootAccount);
  const std::string normal(kNormalQos);
  return {
      .accounts = {{.name = root, .description = "default root account", .organization = root}},
      .users = {{.name = root, .default_account = root, .level = AdminLevel::administers}},
      .associations = {{.key = {.account = root}, .id = 1, .qos = std::vector{normal}},
                       {.key = {.account = root, .user = root}, .id = 2}},
      .qos = {{.name = normal, .id = 1, .description = "Normal QOS default"}},
      .last_association_id = 2,
      .last_qos_id = 1,
  };
}

}  // namespace slipway
