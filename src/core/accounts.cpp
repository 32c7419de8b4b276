#include "core/accounts.hpp"

#include "core/asks.hpp"
#include "core/usage.hpp"

namespace slipway::core {
namespace {

[[maybe_unused]] void adopt(State& state, Accounts accounts) {
  state.changes.accounts = state.accounts = std::make_shared<const Accounts>(std::move(accounts));
  reopen_ledger(state);
  restart_queue(state);
}

}  // namespace

Result<Done> edit_accounts(State& /*state*/, const Caller& /*caller*/, const EditAccounts& /*request*/) {
  return fail(Errc::unsupported, "accounts cannot be changed");
}

Caller rights_of(const Accounts& /*accounts*/, Caller caller) {
  return caller;
}

}  // namespace slipway::core
