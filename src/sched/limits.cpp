#include "sched/limits.hpp"

#include <algorithm>

namespace slipway::sched {
namespace {

constexpr std::uint64_t kMinute = 60;

// The scope of a QOS' limit that hides an association's.
LimitScope qos_counterpart(LimitScope scope) {
  switch (scope) {
    case LimitScope::association_job:
      return LimitScope::qos_job;
    case LimitScope::association_user:
      return LimitScope::qos_user;
    case LimitScope::association_group:
      return LimitScope::qos_group;
    default:
      return scope;
  }
}

std::uint64_t most_on_a_node(const std::string& name, const Claim& claim) {
  if (!claim.allocation) {
    const std::uint64_t nodes = std::max<std::uint64_t>(find_tres(claim.tres, kNodeTres).value_or(1), 1);
    return divide_up(find_tres(claim.tres, name).value_or(0), nodes);
  }
  std::uint64_t most = 0;
  for (const NodeShare& share : *claim.allocation) {
    const JobSize size{.nodes = 1, .cpus = share.cpus, .total_memory = share.memory, .total_gres = share.gres};
    most = std::max(most, find_tres(to_tres(size, {}), name).value_or(0));
  }
  return most;
}

std::uint64_t wanted_by(const Claim& claim, const LimitHit& limit) {
  const std::uint64_t count = find_tres(claim.tres, limit.tres).value_or(0);
  switch (limit.kind) {
    case LimitKind::running_jobs:
    case LimitKind::submitted_jobs:
      return 1;
    case LimitKind::wall:
      return claim.time_limit.count();
    case LimitKind::tres_per_node:
      return most_on_a_node(limit.tres, claim);
    case LimitKind::tres_minutes:
    case LimitKind::running_tres_minutes:
      return count * divide_up(claim.time_limit.count(), kMinute);
    default:
      return count;
  }
}

std::uint64_t used_under(const Rule& rule, Instant now) {
  const Tally& tally = *rule.tally;
  const std::string& tres = rule.limit.tres;
  switch (rule.limit.kind) {
    case LimitKind::running_jobs:
      return tally.running;
    case LimitKind::submitted_jobs:
      return tally.submitted;
    case LimitKind::wall:
      return static_cast<std::uint64_t>(tally.used.wall_seconds(now));
    case LimitKind::tres_minutes:
      return static_cast<std::uint64_t>(tally.used.tres_seconds(tres, now)) / kMinute;
    case LimitKind::running_tres_minutes:
      return tally.running_seconds(tres, now) / kMinute;
    default:
      return tres == kNodeTres ? tally.nodes.size() : find_tres(tally.tres, tres).value_or(0);
  }
}

// Until the job is placed, it may yet share all of the nodes that are counted.
std::uint64_t further_nodes(const Tally& tally, const Claim& claim, std::uint64_t nodes) {
  if (!claim.allocation) return nodes - std::min<std::uint64_t>(nodes, tally.nodes.size());
  return std::ranges::count_if(*claim.allocation,
                               [&](const NodeShare& share) { return !tally.nodes.contains(share.node); });
}

LimitHit hit_of(const Rule& rule, std::uint64_t used, std::uint64_t wanted) {
  LimitHit hit = rule.limit;
  hit.used = used;
  hit.wanted = wanted;
  return hit;
}

std::optional<LimitHit> passed_together(const Rule& rule, const Claim& claim, bool safe, Instant now) {
  const LimitHit& limit = rule.limit;
  std::uint64_t used = used_under(rule, now);
  std::uint64_t wanted = wanted_by(claim, limit);
  if (limit.kind == LimitKind::tres && limit.tres == kNodeTres) wanted = further_nodes(*rule.tally, claim, wanted);
  if (safe && limit.kind == LimitKind::tres_minutes) used += rule.tally->running_seconds(limit.tres, now) / kMinute;
  const bool passes = is_budget(limit) && !safe ? used >= limit.limit : used + wanted > limit.limit;
  return passes && wanted != 0 ? std::optional(hit_of(rule, used, wanted)) : std::nullopt;
}

}  // namespace

void RuleBook::add_rule(Rule rule, LimitKind kind, std::uint64_t limit) {
  rule.limit.kind = kind;
  rule.limit.limit = limit;
  const auto hides = [&](const Rule& earlier) {
    return earlier.limit.scope == qos_counterpart(rule.limit.scope) && earlier.limit.kind == kind &&
           earlier.limit.tres == rule.limit.tres;
  };
  if (std::ranges::none_of(rules_, hides)) rules_.push_back(std::move(rule));
}

void RuleBook::add_rules(Rule rule, LimitKind kind, const TresList& limits) {
  for (const auto& [name, count] : limits) {
    rule.limit.tres = name;
    add_rule(rule, kind, count);
  }
}

void RuleBook::add_rules(const Rule& rule, const JobLimits& limits) {
  add_rules(rule, LimitKind::tres_minutes, limits.tres_minutes);
  add_rules(rule, LimitKind::tres, limits.tres);
  add_rules(rule, LimitKind::tres_per_node, limits.tres_per_node);
  add_rules(rule, LimitKind::min_tres, limits.min_tres);
  if (limits.wall) add_rule(rule, LimitKind::wall, limits.wall->count());
}

void RuleBook::add_rules(const Rule& rule, const GroupLimits& limits) {
  if (limits.running_jobs) add_rule(rule, LimitKind::running_jobs, *limits.running_jobs);
  if (limits.submitted_jobs) add_rule(rule, LimitKind::submitted_jobs, *limits.submitted_jobs);
  if (limits.wall) add_rule(rule, LimitKind::wall, limits.wall->count());
  add_rules(rule, LimitKind::tres_minutes, limits.tres_minutes);
  add_rules(rule, LimitKind::tres, limits.tres);
  add_rules(rule, LimitKind::running_tres_minutes, limits.running_tres_minutes);
}

void RuleBook::add(const Qos& qos, const Tally& all, const Tally& of_user, const Tally& of_account) {
  add_rules({{.scope = LimitScope::qos_group, .holder = qos.name}, &all}, qos.group);
  add_rules({{.scope = LimitScope::qos_job, .holder = qos.name}}, qos.each_job);
  add_rules({{.scope = LimitScope::qos_account, .holder = qos.name}, &of_account}, qos.each_account);
  add_rules({{.scope = LimitScope::qos_user, .holder = qos.name}, &of_user}, qos.each_user);
}

void RuleBook::add(const Association& association, const Tally& tally) {
  const auto in = [&](LimitScope scope) {
    return LimitHit{.scope = scope, .holder = association.key.account, .user = association.key.user};
  };
  add_rules({in(LimitScope::association_group), &tally}, association.group);
  if (association.key.user.empty()) return;
  add_rules({in(LimitScope::association_job)}, association.each_job);
  add_rules({in(LimitScope::association_user), &tally}, association.each_user);
}

Seconds longest_time(const Payer& payer, const TresList& tres) {
  std::uint64_t longest = kUnlimited.count();
  for (const auto& [limit, tally] : payer.rules) {
    const std::uint64_t count = find_tres(tres, limit.tres).value_or(0);
    if (limit.kind == LimitKind::wall && !tally) longest = std::min(longest, limit.limit);
    if (limit.kind == LimitKind::tres_minutes && !tally && count != 0) {
      longest = std::min(longest, std::min(limit.limit / count, longest) * kMinute);
    }
  }
  return Seconds{std::max(longest, kMinute)};
}

std::optional<LimitHit> limit_passed_alone(const Payer& payer, const Claim& claim) {
  for (const Rule& rule : payer.rules) {
    const LimitHit& limit = rule.limit;
    if (rule.tally && limit.kind != LimitKind::tres) continue;
    const std::uint64_t wanted = wanted_by(claim, limit);
    if (limit.kind == LimitKind::min_tres ? wanted < limit.limit : wanted > limit.limit) return hit_of(rule, 0, wanted);
  }
  return std::nullopt;
}

std::optional<LimitHit> limit_passed_by_submitting(const Payer& payer, std::uint64_t tasks) {
  for (const Rule& rule : payer.rules) {
    if (rule.limit.kind != LimitKind::submitted_jobs) continue;
    if (rule.tally->submitted + tasks > rule.limit.limit) return hit_of(rule, rule.tally->submitted, tasks);
  }
  return std::nullopt;
}

std::optional<LimitHit> limit_passed_by_starting(const Payer& payer, const Claim& claim, bool safe, Instant now) {
  for (const Rule& rule : payer.rules) {
    if (!rule.tally || rule.limit.kind == LimitKind::submitted_jobs) continue;
    if (auto hit = passed_together(rule, claim, safe, now)) return hit;
  }
  return limit_passed_alone(payer, claim);
}

bool is_budget(const LimitHit& limit) {
  const bool is_shared = limit.scope == LimitScope::association_group || limit.scope == LimitScope::qos_group;
  return is_shared && (limit.kind == LimitKind::wall || limit.kind == LimitKind::tres_minutes);
}

bool has_budget(const Payer& payer) {
  return std::ranges::any_of(payer.rules, is_budget, &Rule::limit);
}

std::optional<LimitHit> spent_budget(const Payer& payer, const TresList& tres, Instant now) {
  for (const Rule& rule : payer.rules) {
    if (!is_budget(rule.limit)) continue;
    if (auto hit = passed_together(rule, {tres, Seconds{1}}, false, now)) return hit;
  }
  return std::nullopt;
}

}  // namespace slipway::sched
