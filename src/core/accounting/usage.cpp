#include "core/accounting/usage.hpp"

#include "core/asks.hpp"
#include "core/lifecycle.hpp"
#include "sched/limits.hpp"

namespace slipway::core {
namespace {

namespace chrono = std::chrono;

// All jobs look at the same moments, so that each has one timer however often it is reviewed.
using BudgetInterval = chrono::duration<std::int64_t, std::ratio<30>>;

Period months_around(chrono::sys_days today, unsigned length) {
  const chrono::year_month_day date(today);
  const chrono::year_month first = date.year() / chrono::month(((unsigned{date.month()} - 1) / length * length) + 1);
  return {chrono::sys_days(first / 1), chrono::sys_days((first + chrono::months{length}) / 1)};
}

Period reset_period_around(Instant now, UsageReset reset) {
  const auto today = chrono::floor<chrono::days>(now);
  const auto sunday = today - (chrono::weekday(today) - chrono::Sunday);
  switch (reset) {
    case UsageReset::never:
      break;
    case UsageReset::daily:
      return {today, today + chrono::days{1}};
    case UsageReset::weekly:
      return {sunday, sunday + chrono::weeks{1}};
    case UsageReset::monthly:
      return months_around(today, 1);
    case UsageReset::quarterly:
      return months_around(today, 3);
    case UsageReset::yearly:
      return months_around(today, 12);
  }
  return {Instant(), sched::kNever};
}

}  // namespace

void hand_over_usage(State& state) {
  std::ranges::move(state.ledger->take_changed_usage(), std::back_inserter(state.changes.usage));
}

void reopen_ledger(State& state) {
  clear_queue(state);
  hand_over_usage(state);
  state.ledger = std::make_unique<sched::Ledger>(state.accounts, state.settings, state.ledger->usage(state.now));
  state.jobs.scan(is_unfinished, [&](const Job& job) { state.ledger->add(job); });
  state.ledger->sum_up(state.now);
  state.usage_reset_due = reset_period_around(state.now, state.settings->priority.usage_reset).until;
}

void follow_usage_resets(State& state) {
  if (state.now < state.usage_reset_due) return;
  const Period period = reset_period_around(state.now, state.settings->priority.usage_reset);
  state.ledger->forget_usage_before(period.from);
  state.usage_reset_due = period.until;
}

void enforce_budget(State& state, const Job& job) {
  const sched::Payer& payer = state.ledger->payer_of(job);
  if (state.settings->enforce.safe || !sched::has_budget(payer)) return;
  if (const auto spent = sched::spent_budget(payer, tres_list_of(job), state.now)) {
    state.jobs.edit(job.id).detail = describe_limit(*spent);
    end(state, job.id, JobState::timeout, Reason::time_limit);
  } else {
    state.wake_at(chrono::floor<BudgetInterval>(state.now) + BudgetInterval{1}, job.id);
  }
}

std::vector<std::string> tres_names(const State& state) {
  JobSize everything;
  for (const sched::Host& host : state.nodes.hosts()) {
    for (const Gres& gres : host.node.settings.gres) {
      gres_entry(everything.total_gres, gres);
    }
  }
  std::vector<std::string> names;
  for (const TresCount& tres : to_tres(everything, state.settings->licenses)) {
    names.push_back(tres.name);
  }
  return names;
}

Shares describe_shares(const State& state, const Caller& caller) {
  const Settings& settings = *state.settings;
  std::vector<Share> shares = sched::list_shares(*state.ledger, settings.priority, state.now);
  std::set<std::string> own_accounts;
  for (const Share& share : shares) {
    if (share.key.user == caller.identity.name) own_accounts.insert(share.key.account);
  }
  std::erase_if(shares, [&](const Share& share) {
    const bool is_own =
        share.key.user.empty() ? own_accounts.contains(share.key.account) : share.key.user == caller.identity.name;
    return settings.privacy.usage && !is_own && !caller.oversees(share.key.account);
  });
  return {std::move(shares), settings.cluster_name, tres_names(state), settings.priority};
}

}  // namespace slipway::core
