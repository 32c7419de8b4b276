// The words after sacctmgr's command and entity. In sacctmgr an Error's problem is the whole of what to print.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "cli/common/options.hpp"
#include "cli/slurm/control/keywords.hpp"
#include "model/accounts.hpp"

namespace slipway::cli::slurm::accounts {

using control::find_keyword;
using control::Keyword;
using Names = std::vector<std::string>;

// "Key=value", "Key+=value", "Key-=value" or a bare word.
struct Word {
  std::string text;
  std::string key;
  char sign = 0;
  std::optional<std::string> value;  // Without quotes.

  explicit Word(std::string_view word);

  bool is(Keyword keyword) const { return value && keyword.matches(key); }
  bool clears() const { return value == "-1"; }
};

std::string_view unquoted(std::string_view text);

// A comma list in lower case, without repeats.
Names names_in(std::string_view list);

// The same, but a name keeps its capitals if this host has such a user.
Names users_in(std::string_view list);

std::optional<AdminLevel> parse_level(std::string_view text);
std::string_view level_text(AdminLevel level);

enum class Entity : std::uint8_t { account, association, cluster, coordinator, qos, user, tres };

// A condition that is not given admits everything.
using Condition = std::optional<Names>;
bool admits(const Condition& condition, const std::string& name);

// What follows `where`.
struct Selection {
  Condition accounts;
  Condition users;
  Condition partitions;
  Condition clusters;
  Condition parents;
  Condition qos;
  Condition default_qos;
  Condition ids;
  Condition descriptions;
  Condition organizations;
  Condition levels;
  Condition default_accounts;
  Condition types;
  Condition tres;
  bool has_conditions = false;

  Names format;
  bool with_associations = false;
  bool with_coordinators = false;
  bool with_subaccounts = false;
  bool only_defaults = false;
  bool tree = false;
  bool without_limits = false;
  bool without_inherited = false;
  bool with_deleted = false;  // No effect: nothing is kept of what has been deleted.

  // Whether it picks among the associations of an account or user.
  bool narrows(Entity entity) const;
};

struct Specification {
  Selection where;
  std::vector<Word> set;
};

// Words are conditions until `set`, and again after `where`.
Result<Specification> parse_specification(Entity entity, Arguments words);

inline Failure refusal(std::string lines, std::string remedy = {}) {
  return fail(Errc::invalid_input, std::move(lines), std::move(remedy));
}

// `complaint` is Slurm's line on the value, if it has one.
Failure unknown_option(const Word& word, const std::string& complaint = {}, std::string remedy = {});

// The first row with `word` among its `spellings`, which have spaces between them, or else the first that it begins.
template <class Table>
const typename Table::value_type* find_spelled(const Table& table, std::string_view word) {
  for (const bool whole : {true, false}) {
    for (const auto& row : table) {
      for (const std::string_view spelling : split(row.spellings, ' ')) {
        if (Keyword{spelling, whole ? spelling.size() : 1}.matches(word)) return &row;
      }
    }
  }
  return nullptr;
}

}  // namespace slipway::cli::slurm::accounts
