#include "core/preemption.hpp"

#include <csignal>

#include "base/text.hpp"
#include "core/accounting/points.hpp"
#include "core/lifecycle.hpp"
#include "sched/victims.hpp"

namespace slipway::core {
namespace {

// How a job is treated when it is preempted.
struct Terms {
  PreemptMode mode = PreemptMode::off;
  std::uint32_t importance = 0;
  Seconds grace_time{0};
  Seconds exempt_time{0};
};

Terms terms_of(const State& state, const Job& job) {
  const PreemptSettings& settings = state.settings->preemption;
  const Partition* const partition = state.settings->find_partition(job.partition);
  const Qos* const qos = state.accounts->find_qos(job.spec->qos);
  Terms terms{.exempt_time = qos ? qos->preempt_exempt_time.value_or(settings.exempt_time) : settings.exempt_time};
  if (settings.by == PreemptBy::partition && partition) {
    terms.mode = partition->preempt_mode.value_or(settings.mode);
    terms.importance = partition->priority_tier;
    terms.grace_time = partition->grace_time;
  } else if (settings.by == PreemptBy::qos && qos) {
    terms.mode = qos->preempt_mode.value_or(settings.mode);
    terms.importance = qos->priority;
    terms.grace_time = qos->grace_time;
  }
  return terms;
}

bool is_leaving(const Job& job) {
  return job.completing || (job.preemption && job.preemption->mode != PreemptMode::suspend);
}

bool outranks(const State& state, const sched::Ask& ask, const Job& job, const Terms& terms) {
  if (state.settings->preemption.by == PreemptBy::partition) return ask.shape->tier > terms.importance;
  return ask.payer->qos != nullptr && contains(ask.payer->qos->preempts, job.spec->qos);
}

std::optional<sched::Victim> as_victim(State& state, const sched::Ask& ask, const Job& job) {
  const Terms terms = terms_of(state, job);
  if (terms.mode == PreemptMode::off || !outranks(state, ask, job, terms)) return std::nullopt;
  const Instant exempt_until = *job.started + terms.exempt_time;
  if (terms.mode != PreemptMode::suspend && exempt_until > state.now) {
    state.pass_at(exempt_until);
    return std::nullopt;
  }
  return sched::Victim{&job, terms.mode};
}

// Those that are on their way out come first, so that nobody is preempted for room that is coming anyway.
std::vector<sched::Victim> candidates_for(State& state, const sched::Ask& ask) {
  std::set<JobId> neighbours;
  for (const sched::NodeIndex node : ask.shape->candidates()) {
    neighbours.insert(state.nodes[node].jobs.begin(), state.nodes[node].jobs.end());
  }
  std::vector<sched::Victim> candidates;
  bool any_preemptable = false;
  for (const JobId id : neighbours) {
    const Job& job = state.jobs.at(id);
    const auto victim = as_victim(state, ask, job);
    any_preemptable = any_preemptable || victim.has_value();
    if (is_leaving(job)) {
      candidates.push_back({&job});
    } else if (victim) {
      candidates.push_back(*victim);
    }
  }
  if (!any_preemptable) return {};

  std::ranges::stable_sort(candidates, {}, [&](const sched::Victim& victim) {
    const Job& job = *victim.job;
    const bool by_age = state.settings->preemption.youngest_first;
    return std::tuple(!is_leaving(job), !job.suspended_since, by_age ? 0 : terms_of(state, job).importance,
                      by_age ? 0 : job.size.nodes, by_age ? state.now - *job.started : Duration{0});
  });
  return candidates;
}

void warn(State& state, const Job& job) {
  const bool has_own = state.settings->preemption.send_user_signal && job.spec->warning;
  const WarningSignal warning = has_own ? *job.spec->warning : WarningSignal{.number = SIGTERM};
  for (const NodeShare& share : job.allocation) {
    for (const int signal : {SIGCONT, warning.number}) {
      state.changes.orders.push_back({share.node, SignalRun{job.run(), signal, warning.scope}});
    }
  }
}

void give_notice(State& state, JobId id) {
  const Terms terms = terms_of(state, state.jobs.at(id));
  set_preemption(state, id, {terms.mode, state.now, state.now + terms.grace_time});
  if (terms.grace_time > Seconds{0}) warn(state, state.jobs.at(id));
}

}  // namespace

std::optional<sched::Start> preempt_for(State& state, sched::Pass& pass, const JobSpec& spec, const sched::Ask& ask) {
  std::vector<sched::Victim> candidates = candidates_for(state, ask);
  if (candidates.empty()) return std::nullopt;
  auto eviction = sched::choose_victims(ask, std::move(candidates), state.nodes, pass.admission());
  if (!eviction) return std::nullopt;
  // One that cannot be paid for will fail in start(), so nobody need make room for it.
  if (!draw_up_bill(state, spec, ask, eviction->start)) return std::move(eviction->start);

  pass.insist();
  const auto is_suspension = [](const sched::Victim& victim) { return victim.mode == PreemptMode::suspend; };
  const bool is_at_once = std::ranges::all_of(eviction->victims, is_suspension);
  for (const sched::Victim& victim : eviction->victims) {
    const Job& job = *victim.job;
    if (!is_suspension(victim) && !is_leaving(job)) give_notice(state, job.id);
    if (is_at_once && !job.suspended_since) set_preemption(state, job.id, {PreemptMode::suspend, state.now, state.now});
  }
  return is_at_once ? std::optional(std::move(eviction->start)) : std::nullopt;
}

void follow_preemption(State& state, const Job& job) {
  if (!job.preemptible_at && state.settings->preemption.by != PreemptBy::none) {
    state.jobs.edit(job.id).preemptible_at = *job.started + terms_of(state, job).exempt_time;
  }
  if (!is_leaving(job)) return;
  if (job.preemption->grace_ends > state.now) {
    state.wake_at(job.preemption->grace_ends, job.id);
  } else if (job.preemption->mode == PreemptMode::requeue && *job.spec->requeue) {
    requeue(state, job.id, Reason::none);
  } else {
    end(state, job.id, JobState::preempted, Reason::none);
  }
}

void resume_preempted(State& state) {
  const auto has_room = [&](const NodeShare& share) {
    const auto index = state.nodes.find(share.node);
    if (!index || share.released) return true;
    const Node& node = state.nodes[*index].node;
    return node.use.cpus + share.cpus <= node.settings.hardware.cpus;
  };
  std::vector<JobId> suspended(state.suspended_by_preemption.begin(), state.suspended_by_preemption.end());
  std::ranges::stable_sort(suspended, std::greater(),
                           [&](JobId id) { return terms_of(state, state.jobs.at(id)).importance; });
  for (const JobId id : suspended) {
    if (std::ranges::all_of(state.jobs.at(id).allocation, has_room)) set_suspended(state, id, false);
  }
}

}  // namespace slipway::core
