// The names of limits. One row serves settings, listings and dumps.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "cli/slurm/accounts/words.hpp"

namespace slipway::cli::slurm::accounts {

// Whose use a limit counts.
enum class Counted : std::uint8_t { job, user, account, group };

struct Limit {
  std::string_view spellings;  // The first is its heading.
  int width = 0;
  Counted counted = Counted::job;
  LimitKind kind = LimitKind::tres;
  std::string_view tres;  // For the old names, which stand for one resource.
};

const Limit* find_limit(std::string_view name);
bool suits_association(const Limit& limit);

// Empty if it is not set. A dump has times in minutes.
enum class TimeStyle : std::uint8_t { clock, minutes };
std::string limit_text(const Association& association, const Limit& limit, TimeStyle style = TimeStyle::clock);
std::string limit_text(const Qos& qos, const Limit& limit, TimeStyle style = TimeStyle::clock);

// `known` are the resources that the cluster counts.
Result<> set_limit(Association& association, const Limit& limit, const Word& word, const Names& known);
Result<> set_limit(Qos& qos, const Limit& limit, const Word& word, const Names& known);

// A number that fits, or none for -1.
Result<> set_count(std::optional<std::uint32_t>& count, const Word& word, std::string_view name);

}  // namespace slipway::cli::slurm::accounts
