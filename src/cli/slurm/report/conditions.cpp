#include "cli/slurm/report/conditions.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <ctime>
#include <iterator>

#include "base/host_list.hpp"
#include "base/text.hpp"
#include "cli/common/instants.hpp"
#include "cli/slurm/report/sheet.hpp"
#include "os/host.hpp"
#include "os/users.hpp"

namespace slipway::cli::slurm::report {
namespace {

using namespace std::chrono_literals;

template <Names List>
Result<> add_to(Conditions& conditions, std::string_view list) {
  std::ranges::move(split_list(list), std::back_inserter(conditions.*List));
  return {};
}

template <auto End>
Result<> set_instant(Conditions& conditions, std::string_view text) {
  const auto instant = parse_instant(text, os::now(), Tense::past);
  TRY(instant);
  conditions.*End = *instant;
  return {};
}

Result<> set_nodes(Conditions& conditions, std::string_view list) {
  auto names = expand_hosts(list);
  TRY(names);
  conditions.nodes = *std::move(names);
  return {};
}

Result<> set_top_count(Conditions& conditions, std::string_view text) {
  const auto count = parse_number<std::uint32_t>(text);
  if (!count) return fail(Errc::invalid_input, fmt::format("sreport: error: Invalid value for TopCount ({})", text));
  conditions.top_count = *count;
  return {};
}

Result<> set_grouping(Conditions& conditions, std::string_view list) {
  std::vector<std::uint64_t> limits;
  for (const std::string& item : split_list(equals_ignoring_case(list, "individual") ? "" : list)) {
    const auto limit = parse_number<std::uint64_t>(item);
    if (limit.value_or(0) <= (limits.empty() ? 0 : limits.back())) {
      return fail(Errc::invalid_input,
                  fmt::format("sreport: error: Grouping takes rising sizes or 'individual', and not '{}'", list));
    }
    limits.push_back(*limit);
  }
  conditions.size_limits = std::move(limits);
  return {};
}

Result<> refuse_for_jobs(Conditions& /*conditions*/, std::string_view /*list*/) {
  return fail(Errc::unsupported, "sreport: error: Jobs= and Nodes= are not supported in job reports; use sacct");
}

struct Keyword {
  std::string_view name;
  Result<> (*set)(Conditions& conditions, std::string_view value) = nullptr;
  std::optional<Family> only_for;
  std::size_t least_letters = 1;
};

constexpr auto kLists = std::to_array<Keyword>({
    {"Start", set_instant<&Conditions::start>},
    {"End", set_instant<&Conditions::end>},
    {"Format", add_to<&Conditions::format>},
    {"Clusters", add_to<&Conditions::clusters>},
    {"Accounts", add_to<&Conditions::accounts>},
    {"Acct", add_to<&Conditions::accounts>},
    {"Users", add_to<&Conditions::users>},
    {"Wckeys", add_to<&Conditions::wckeys>},
    {"TopCount", set_top_count, Family::user},
    {"Partitions", add_to<&Conditions::partitions>, Family::job},
    {"GID", add_to<&Conditions::groups>, Family::job, 2},
    {"Grouping", set_grouping, Family::job, 2},
    {"Jobs", refuse_for_jobs, Family::job},
    {"Nodes", refuse_for_jobs, Family::job},
    {"Names", add_to<&Conditions::names>, Family::reservation},
    {"Nodes", set_nodes, Family::reservation},
});

constexpr auto kFlags = std::to_array<Keyword>({
    {"All_Clusters", set_flag<&Conditions::all_clusters>},
    {"Tree", set_flag<&Conditions::tree>, Family::cluster, 4},
    {"Group", set_flag<&Conditions::merge_accounts>, Family::user},
    {"FlatView", set_flag<&Conditions::flat>, Family::job, 2},
    {"AcctAsParent", set_flag<&Conditions::accounts_as_parents>, Family::job, 2},
    {"PrintJobCount", set_flag<&Conditions::count_jobs>, Family::job, 2},
});

const Keyword* find_keyword(std::span<const Keyword> keywords, std::string_view word, Family family) {
  const auto found = std::ranges::find_if(keywords, [&](const Keyword& keyword) {
    return keyword.only_for.value_or(family) == family && shortens(word, keyword.name, keyword.least_letters);
  });
  return found == keywords.end() ? nullptr : &*found;
}

Result<> read_condition(std::string_view word, Family family, Names bare, Conditions& conditions) {
  const std::size_t equals = word.find('=');
  if (equals == std::string_view::npos) {
    if (const Keyword* const flag = find_keyword(kFlags, word, family)) return flag->set(conditions, "");
    std::ranges::move(split_list(word), std::back_inserter(conditions.*bare));
    return {};
  }
  const Keyword* const keyword = find_keyword(kLists, word.substr(0, equals), family);
  if (keyword) return keyword->set(conditions, word.substr(equals + 1));
  return fail(Errc::invalid_input, fmt::format(" Unknown condition: {}\nUse keyword set to modify value", word));
}

bool allows(const std::vector<std::string>& wanted, std::string_view name) {
  return wanted.empty() || std::ranges::any_of(wanted, [&](auto& each) { return equals_ignoring_case(each, name); });
}

std::tm local_time(Instant instant) {
  const std::time_t seconds = unix_seconds(instant);
  std::tm local{};
  ::localtime_r(&seconds, &local);
  return local;
}

Instant start_of_hour(Instant instant) {
  const std::tm local = local_time(instant);
  return std::chrono::floor<Seconds>(instant) - std::chrono::minutes{local.tm_min} - Seconds{local.tm_sec};
}

// By way of the nearest minute, as in Slurm.
Instant nearest_hour(Instant instant) {
  return start_of_hour(instant + 30min + 30s);
}

Instant start_of_day(Instant instant) {
  return parse_instant("00:00", instant, Tense::past).value_or(instant);
}

}  // namespace

bool Conditions::admits(const Charge& charge) const {
  const auto is_its_group = [&](const std::string& group) { return os::parse_group(group) == charge.gid; };
  return allows(users, charge.user) && allows(wckeys, charge.wckey) && allows(partitions, charge.partition) &&
         (groups.empty() || std::ranges::any_of(groups, is_its_group));
}

bool Conditions::admits_account(const std::string& account) const {
  return allows(accounts, account);
}

bool Conditions::admits_cluster(const std::string& cluster) const {
  return all_clusters || allows(clusters, cluster) || allows(clusters, "all");
}

std::vector<Error> read_conditions(Arguments words, Family family, Names bare, Conditions& conditions) {
  std::vector<Error> complaints;
  for (const std::string& word : words) {
    if (const Result<> read = read_condition(word, family, bare, conditions); !read) {
      complaints.push_back(read.error());
    }
  }
  return complaints;
}

Period period_of(const Conditions& conditions, Instant now) {
  const Instant midnight = start_of_day(now);
  const Instant this_hour = start_of_hour(now);
  Period period{start_of_day(midnight - 1s), midnight};
  if (const auto& start = conditions.start) {
    period.from = *start <= now ? std::min(nearest_hour(*start), this_hour) : nearest_hour(*start);
  }
  // "now" was read a moment ago.
  if (const auto& end = conditions.end) period.until = *end + 1min > now ? this_hour + 1h : nearest_hour(*end);
  period.until = std::max<Instant>(period.until, period.from + 1h);
  return period;
}

}  // namespace slipway::cli::slurm::report
