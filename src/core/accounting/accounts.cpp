#include "core/accounting/accounts.hpp"

#include <fmt/core.h>

#include "core/accounting/account_checks.hpp"
#include "core/accounting/account_rights.hpp"
#include "core/accounting/usage.hpp"
#include "core/asks.hpp"
#include "model/account_tree.hpp"

namespace slipway::core {
namespace {

bool is_empty(const Accounts& records) {
  return records.accounts.empty() && records.users.empty() && records.associations.empty() && records.qos.empty();
}

// A coordinator takes a user whom PrivateData hides for a new one, and must not overwrite them.
void spare_hidden_users(const State& state, const Caller& caller, EditAccounts& edit) {
  if (caller.is_operator() || !state.settings->privacy.users) return;
  const Accounts visible = visible_to(caller, state.settings->privacy, *state.accounts);
  std::erase_if(edit.put.users, [&](const User& user) {
    return state.accounts->find_user(user.name) && !visible.find_user(user.name);
  });
}

Result<> check_unused(const State& state, const Accounts& after) {
  const Accounts& before = *state.accounts;
  const auto loses_qos = [&](const std::string& name) { return before.find_qos(name) && !after.find_qos(name); };
  for (const Partition& partition : state.settings->partitions) {
    if (!loses_qos(partition.qos)) continue;
    return fail(Errc::in_use, fmt::format("the partition '{}' has the QOS '{}'", partition.name, partition.qos),
                fmt::format("scontrol update PartitionName={} QOS=", partition.name));
  }
  const auto users = state.jobs.select(is_unfinished, [&](const Job& job) {
    const AssociationKey key{job.spec->account, job.spec->owner.name, job.partition};
    return loses_qos(job.spec->qos) ||
           (before.association_for(key) != nullptr && after.association_for(key) == nullptr);
  });
  if (users.empty()) return {};
  const JobSpec& spec = *state.jobs.at(users.front()).spec;
  return fail(Errc::in_use, "Job(s) active, cancel job(s) before remove",
              fmt::format("job {} of {} uses the account '{}' and the QOS '{}'", users.front(), spec.owner.name,
                          spec.account, spec.qos));
}

Result<> forget_usage(State& state, const EditAccounts& edit) {
  for (const AssociationKey& key : edit.forget_usage_of) {
    if (!state.accounts->find_association(key)) return fail(Errc::invalid_account, "there is no such association");
  }
  for (const std::string& name : edit.forget_usage_of_qos) {
    if (!state.accounts->find_qos(name)) return fail(Errc::invalid_qos, fmt::format("there is no QOS '{}'", name));
  }
  for (const AssociationKey& key : edit.forget_usage_of) {
    state.ledger->forget_usage(key, state.now);
  }
  for (const std::string& name : edit.forget_usage_of_qos) {
    state.ledger->forget_usage_of_qos(name, state.now);
  }
  return {};
}

}  // namespace

Result<Done> edit_accounts(State& state, const Caller& caller, const EditAccounts& request) {
  const Accounts& before = *state.accounts;
  if (request.revision != before.revision) return fail(Errc::stale, "the accounts have changed since they were read");
  EditAccounts edit = request;
  spare_hidden_users(state, caller, edit);
  const bool forgets = !edit.forget_usage_of.empty() || !edit.forget_usage_of_qos.empty();
  if (is_empty(edit.put) && is_empty(edit.removed) && !forgets) return Done{};

  Accounts after = apply_edit(before, edit);
  TRY(check_accounts(after));
  TRY(check_rights(caller, before, after, edit));
  if (!is_empty(edit.removed)) TRY(check_unused(state, after));
  TRY(forget_usage(state, edit));

  state.changes.accounts = state.accounts = std::make_shared<const Accounts>(std::move(after));
  reopen_ledger(state);
  restart_queue(state);
  return Done{};
}

Caller rights_of(const Accounts& accounts, Caller caller) {
  const User* const user = accounts.find_user(caller.identity.name);
  if (!user) return caller;
  caller.admin |= user->level == AdminLevel::administers;
  caller.operates |= user->level == AdminLevel::operates;
  if (!caller.is_operator()) caller.coordinated = coordinated_by(accounts, user->name);
  return caller;
}

}  // namespace slipway::core
