// Which limits hold for a job, and whether it would pass one.
#pragma once

#include <optional>
#include <vector>

#include "sched/ledger.hpp"

namespace slipway::sched {

// Gathers limits in order of precedence. One that a QOS sets hides the like of all that follow, even a lower one.
class RuleBook {
 public:
  void add(const Qos& qos, const Tally& all, const Tally& of_user, const Tally& of_account);

  // From the user's association upwards.
  void add(const Association& association, const Tally& tally);

  std::vector<Rule> rules() && { return std::move(rules_); }

 private:
  void add_rule(Rule rule, LimitKind kind, std::uint64_t limit);
  void add_rules(Rule rule, LimitKind kind, const TresList& limits);
  void add_rules(const Rule& rule, const JobLimits& limits);
  void add_rules(const Rule& rule, const GroupLimits& limits);

  std::vector<Rule> rules_;
};

// What limits look at in a job.
struct Claim {
  const TresList& tres;
  Seconds time_limit;
  const Allocation* allocation = nullptr;  // Once it has been placed.
};

// The longest that the job may ask for.
Seconds longest_time(const Payer& payer, const TresList& tres);

// A limit that the job passes however little else runs.
std::optional<LimitHit> limit_passed_alone(const Payer& payer, const Claim& claim);

std::optional<LimitHit> limit_passed_by_submitting(const Payer& payer, std::uint64_t tasks);

// With `safe`, what is left of a budget must cover the time limits of the job and of those that run.
std::optional<LimitHit> limit_passed_by_starting(const Payer& payer, const Claim& claim, bool safe, Instant now);

// A budget limits past use: GrpTRESMins or GrpWall.
bool is_budget(const LimitHit& limit);
bool has_budget(const Payer& payer);
std::optional<LimitHit> spent_budget(const Payer& payer, const TresList& tres, Instant now);

}  // namespace slipway::sched
