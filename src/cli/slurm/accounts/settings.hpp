// What follows `set`, and the text of the values that it sets.
#pragma once

#include <string>
#include <vector>

#include "cli/slurm/accounts/words.hpp"
#include "model/requests/account.hpp"

namespace slipway::cli::slurm::accounts {

// Each says whether the word is one of the record's own settings.
Result<bool> set_own(Account& account, const Word& word);
Result<bool> set_own(User& user, const Word& word);

// A setting that Slurm has and Slipway lacks fails with Errc::unsupported.
Result<> set(Association& association, const Word& word, const AccountsView& view);
Result<> set(Qos& qos, const Word& word, const AccountsView& view);

template <class Record>
Result<> set_all(Record& record, const std::vector<Word>& words, const AccountsView& view) {
  for (const Word& word : words) {
    TRY(set(record, word, view));
  }
  return {};
}

// Slurm's number for Fairshare=parent.
constexpr std::uint32_t kSharesOfParent = 0x7fff'ffff;

std::string shares_text(const Association& association);
std::string budget_text(const Account& account);
std::string flags_text(const QosFlags& flags);
std::string preempt_mode_text(const Qos& qos);

// " Settings" lines for what differs from a new record. The limits that `words` clear read "NONE".
std::string describe_settings(const Association& association, const std::vector<Word>& words);
std::string describe_settings(const Qos& qos);

}  // namespace slipway::cli::slurm::accounts
