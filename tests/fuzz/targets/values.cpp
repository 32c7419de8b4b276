// Host lists, sets of tasks, times, sizes and expressions.
#include "cli/gridengine/syntax/values.hpp"

#include <set>

#include "base/host_list.hpp"
#include "base/index_set.hpp"
#include "base/text.hpp"
#include "base/wildcards.hpp"
#include "cli/common/instants.hpp"
#include "grid/values.hpp"
#include "model/constraint.hpp"
#include "small_cluster.hpp"
#include "targets.hpp"

namespace slipway::fuzz {

void try_hosts(std::string_view input) {
  const auto hosts = expand_hosts(input);
  if (!hosts || hosts->size() > 10'000) return;
  const auto again = expand_hosts(fold_hosts(*hosts));
  INVARIANT(again && *again == *hosts);
}

// Two sets, parted by a space.
void try_indices(std::string_view input) {
  const auto texts = split(input, ' ');
  auto set = IndexSet::parse(texts.front());
  const auto other = IndexSet::parse(texts.back());
  if (!set || !other || set->size() + other->size() > 10'000) return;
  INVARIANT(IndexSet::from_runs(set->runs()).has_value());
  INVARIANT(IndexSet::parse(set->to_string())->to_vector() == set->to_vector());

  std::set<std::uint32_t> members;
  for (const std::string_view piece : split(texts.front(), ',')) {
    const auto part = IndexSet::parse(piece).value_or(IndexSet()).to_vector();
    members.insert(part.begin(), part.end());
  }
  INVARIANT(input.contains('[') || std::ranges::equal(members, set->to_vector()));

  const std::uint32_t left = set->size() - set->intersection(*other).size();
  set->erase(*other);
  INVARIANT(set->size() == left && set->intersection(*other).empty());
}

void try_quantities(std::string_view input) {
  if (const auto time = parse_duration(input)) INVARIANT(parse_duration(format_duration(*time)) == time);
  if (const auto size = parse_size(input)) INVARIANT(parse_size(format_size(*size)) == size);
  if (const auto gres = parse_gres(input)) (void)parse_gres(format_gres(*gres));
  for (const cli::Tense tense : {cli::Tense::future, cli::Tense::past}) {
    if (const auto instant = cli::parse_instant(input, kNow, tense)) format_instant(*instant);
  }
  (void)cli::gridengine::parse_date_time(input, kNow);
  (void)grid::parse_time(input);
  (void)grid::parse_amount(input);
  (void)Constraint::parse(input);

  const auto same = rewrite_patterns(input, [](std::string_view pattern) { return std::string(pattern); });
  INVARIANT(same ? *same == input : !matches_wildcards(input, "normal@c1"));
}

}  // namespace slipway::fuzz
