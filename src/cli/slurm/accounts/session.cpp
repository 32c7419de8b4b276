#include "cli/slurm/accounts/session.hpp"

#include <fmt/core.h>
#include <poll.h>
#include <unistd.h>

#include <cstdio>

#include "cli/common/console.hpp"
#include "cli/slurm/control/dialogue.hpp"
#include "cli/slurm/listing/command.hpp"
#include "cli/slurm/wording.hpp"
#include "model/account_tree.hpp"

namespace slipway::cli::slurm::accounts {
namespace {

constexpr int kSecondsToDecide = 30;

// The end of the input, and no answer in time, mean no.
bool agrees(std::string_view question) {
  print(fmt::format("{} (You have {} seconds to decide)\n", question, kSecondsToDecide));
  while (true) {
    print("(N/y): ");
    std::fflush(stdout);
    pollfd input{.fd = STDIN_FILENO, .events = POLLIN, .revents = 0};
    const bool in_time = ::poll(&input, 1, kSecondsToDecide * 1000) > 0;
    const auto line = in_time ? control::read_line() : std::nullopt;
    if (!line || ::isatty(STDIN_FILENO) == 0) print(in_time ? "\n" : "timeout\n");
    const std::string answer = to_lower(trim(line.value_or("")));
    if (answer.empty() || answer.starts_with('n')) return false;
    if (answer.starts_with('y')) return true;
    print("Y or N please\n");
  }
}

void tell(const Plan& plan) {
  print(plan.text);
  for (const std::string& line : split_list(plan.warnings, '\n')) {
    print_error(line);
  }
}

Failure refused(const Plan& plan, const Error& error) {
  const std::string words = error_text(error);
  const bool is_denied = error.code == Errc::permission_denied;
  std::string remedy = is_denied ? error.problem : error.remedy;
  if (!plan.adds.empty()) return refusal(fmt::format(" Problem adding {}: {}", plan.adds, words), std::move(remedy));
  const std::string cause = is_denied ? "Your user doesn't have privilege to perform this action" : words;
  return refusal(fmt::format("sacctmgr: error: {}\n Error with request: {}", cause, words), std::move(remedy));
}

// Whether to go on. As in Slurm, only a user who is not added makes a no a failure.
Result<bool> confirm(const Plan& plan) {
  if (!plan.doubt.empty() && !agrees(plan.doubt + "Are you sure you want to continue?")) {
    if (!plan.adds.empty()) return told();
    print("Aborted\n");
    return false;
  }
  tell(plan);
  if (agrees("Would you like to commit changes?")) return true;
  print(" Changes Discarded\n");
  return false;
}

Result<Done> commit(const Accounts& before, const Plan& plan) {
  EditAccounts edit = edit_between(before, plan.after);
  edit.forget_usage_of = plan.forget_usage_of;
  edit.forget_usage_of_qos = plan.forget_usage_of_qos;
  return Client().call(std::move(edit));
}

}  // namespace

Failure told() {
  return refusal("");
}

Result<AccountsView> fetch_accounts() {
  return fetch(DescribeAccounts{}, kCallFailed);
}

// Each stale round means that another's edit was made, so there is always progress.
Result<> carry_out(const Session& session, const std::function<Result<Plan>(const AccountsView& view)>& make_plan) {
  if (session.read_only) return refusal("Can't run this command in readonly mode.");
  std::optional<std::string> agreed_to;
  while (true) {
    const auto view = fetch_accounts();
    TRY(view);
    const auto plan = make_plan(*view);
    TRY(plan);
    if (plan->status) {
      tell(*plan);
      return plan->status == 0 ? Result<>() : told();
    }
    if (!session.immediate && agreed_to != plan->text) {
      const auto agreed = confirm(*plan);
      TRY(agreed);
      if (!*agreed) return {};
      agreed_to = plan->text;
    }
    const auto done = commit(view->accounts, *plan);
    if (!done && done.error().code == Errc::stale) continue;
    if (session.immediate && (done || !plan->adds.empty())) tell(*plan);
    return done ? Result<>() : refused(*plan, done.error());
  }
}

}  // namespace slipway::cli::slurm::accounts
