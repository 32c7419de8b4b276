#include "cli/slurm/accounts/words.hpp"

#include <fmt/core.h>

#include <array>
#include <set>
#include <utility>

#include "os/users.hpp"

namespace slipway::cli::slurm::accounts {
namespace {

constexpr unsigned bit(Entity entity) {
  return 1U << std::to_underlying(entity);
}

constexpr unsigned kInTree = bit(Entity::account) | bit(Entity::association) | bit(Entity::user);

Names whole_text(std::string_view text) {
  return {to_lower(text)};
}

Names levels_in(std::string_view list) {
  Names levels = names_in(list);
  for (std::string& name : levels) {
    if (const auto level = parse_level(name)) name = level_text(*level);
  }
  return levels;
}

struct ConditionKey {
  Keyword keyword;
  unsigned entities = 0;
  Condition Selection::* condition = nullptr;
  Names (*read)(std::string_view list) = names_in;
};

// The first row for an entity is also the one for its bare words.
constexpr auto kConditions = std::to_array<ConditionKey>({
    {{"Names", 1}, bit(Entity::account), &Selection::accounts},
    {{"Names", 1}, bit(Entity::user) | bit(Entity::coordinator), &Selection::users, users_in},
    {{"Names", 1}, bit(Entity::cluster), &Selection::clusters},
    {{"Names", 1}, bit(Entity::qos), &Selection::qos},
    {{"Types", 1}, bit(Entity::tres), &Selection::types},
    {{"Names", 1}, bit(Entity::tres), &Selection::tres},
    {{"Ids", 1}, bit(Entity::association) | bit(Entity::qos) | bit(Entity::tres), &Selection::ids},
    {{"AdminLevel", 2}, bit(Entity::user), &Selection::levels, levels_in},
    {{"Accounts", 1}, kInTree | bit(Entity::coordinator), &Selection::accounts},
    {{"Acct", 4}, kInTree | bit(Entity::coordinator), &Selection::accounts},
    {{"Users", 1}, kInTree | bit(Entity::coordinator), &Selection::users, users_in},
    {{"Clusters", 1}, kInTree | bit(Entity::cluster), &Selection::clusters},
    {{"Partitions", 3}, kInTree, &Selection::partitions},
    {{"Parents", 4}, kInTree, &Selection::parents},
    {{"QosLevel", 1}, kInTree | bit(Entity::qos), &Selection::qos},
    {{"DefaultAccount", 8}, bit(Entity::user), &Selection::default_accounts},
    {{"DefaultQOS", 8}, kInTree, &Selection::default_qos},
    {{"Descriptions", 1}, bit(Entity::account) | bit(Entity::qos), &Selection::descriptions, whole_text},
    {{"Organizations", 1}, bit(Entity::account), &Selection::organizations, whole_text},
});

struct Switch {
  Keyword keyword;
  unsigned entities = 0;
  bool Selection::* flag = nullptr;
};

constexpr auto kSwitches = std::to_array<Switch>({
    {{"WithAssociations", 5}, kInTree, &Selection::with_associations},
    {{"WithCoordinators", 5}, kInTree, &Selection::with_coordinators},
    {{"WithSubAccounts", 5}, kInTree, &Selection::with_subaccounts},
    {{"WithDeleted", 5}, ~0U, &Selection::with_deleted},
    {{"OnlyDefaults", 5}, kInTree, &Selection::only_defaults},
    {{"Tree", 4}, kInTree, &Selection::tree},
    {{"WOLimits", 3}, bit(Entity::association) | bit(Entity::cluster), &Selection::without_limits},
    {{"WOPLimits", 4}, kInTree, &Selection::without_inherited},
    {{"WOPInfo", 4}, kInTree, &Selection::without_inherited},
});

Result<> add_condition(Entity entity, const Word& word, Selection& selection) {
  if (word.is({"Format", 1})) {
    for (const std::string& field : split_list(*word.value)) {
      if (!trim(field).empty()) selection.format.emplace_back(trim(field));
    }
    return {};
  }
  for (const Switch& row : kSwitches) {
    if (word.value || (row.entities & bit(entity)) == 0 || !row.keyword.matches(word.key)) continue;
    selection.*row.flag = true;
    return {};
  }
  for (const ConditionKey& row : kConditions) {
    if ((row.entities & bit(entity)) == 0 || word.sign != 0 || (word.value && !word.is(row.keyword))) continue;
    Condition& condition = selection.*row.condition;
    Names names = row.read(word.value.value_or(word.key));
    // An empty value matches what is empty, so that an unset shell variable does not select everything.
    if (names.empty()) names.emplace_back();
    if (condition) names.insert(names.begin(), condition->begin(), condition->end());
    condition = std::move(names);
    selection.has_conditions = true;
    return {};
  }
  const std::string_view advice = entity == Entity::association ? "" : "\n Use keyword 'set' to modify value";
  return fail(Errc::invalid_input, fmt::format(" Unknown condition: {}{}", word.text, advice));
}

Names distinct_names(std::string_view list, std::string (*spell)(std::string_view name)) {
  Names names;
  std::set<std::string> seen;
  for (const std::string& piece : split_list(list)) {
    std::string name = spell(trim(unquoted(trim(piece))));
    if (!name.empty() && seen.insert(name).second) names.push_back(std::move(name));
  }
  return names;
}

}  // namespace

Word::Word(std::string_view word) : text(word) {
  const control::Assignment assignment(word);
  key = assignment.key;
  if (!assignment.value) return;
  value = unquoted(*assignment.value);
  if (key.ends_with('+') || key.ends_with('-')) {
    sign = key.back();
    key.pop_back();
  }
}

std::string_view unquoted(std::string_view text) {
  const bool quoted = text.size() >= 2 && text.front() == text.back() && (text.front() == '\'' || text.front() == '"');
  return quoted ? text.substr(1, text.size() - 2) : text;
}

Names names_in(std::string_view list) {
  return distinct_names(list, to_lower);
}

Names users_in(std::string_view list) {
  return distinct_names(list, [](std::string_view name) {
    const std::string lower = to_lower(name);
    return lower != name && os::find_user(std::string(name)) ? std::string(name) : lower;
  });
}

std::optional<AdminLevel> parse_level(std::string_view text) {
  for (const AdminLevel level : {AdminLevel::none, AdminLevel::operates, AdminLevel::administers}) {
    if (Keyword{level_text(level), 1}.matches(text)) return level;
  }
  return Keyword{"SuperUser", 1}.matches(text) ? std::optional(AdminLevel::administers) : std::nullopt;
}

std::string_view level_text(AdminLevel level) {
  constexpr std::array kNames{"None", "Operator", "Administrator"};
  return kNames.at(std::to_underlying(level));
}

bool admits(const Condition& condition, const std::string& name) {
  return !condition || contains(*condition, name);
}

bool Selection::narrows(Entity entity) const {
  return (entity == Entity::user ? accounts : users) || partitions || clusters || parents || qos || default_qos;
}

Result<Specification> parse_specification(Entity entity, Arguments words) {
  Specification specification;
  bool setting = false;
  for (const std::string& text : words) {
    if (equals_ignoring_case(text, "set") || equals_ignoring_case(text, "where")) {
      setting = equals_ignoring_case(text, "set");
    } else if (setting) {
      specification.set.emplace_back(text);
    } else {
      TRY(add_condition(entity, Word(text), specification.where));
    }
  }
  return specification;
}

Failure unknown_option(const Word& word, const std::string& complaint, std::string remedy) {
  return fail(Errc::invalid_input,
              fmt::format("{}{} Unknown option: {}\n Use keyword 'where' to modify condition", complaint,
                          complaint.empty() ? "" : "\n", word.text),
              std::move(remedy));
}

}  // namespace slipway::cli::slurm::accounts
