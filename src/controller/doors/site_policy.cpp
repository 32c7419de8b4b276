#include "controller/doors/site_policy.hpp"

#include <fmt/core.h>

#include "os/host.hpp"
#include "os/log.hpp"

namespace slipway::controller {
namespace {

constexpr std::size_t kMaxProcesses = 16;

// With the longest JobSubmitTimeout after it, this still ends before a command gives up.
constexpr Seconds kLongestWait{20};

// How many rulings the change needs.
std::size_t question_count(const Change& change) {
  if (const auto* const update = std::get_if<UpdateJobs>(&change)) return update->jobs.size();
  if (const auto* const hold = std::get_if<HoldJobs>(&change)) return hold->jobs.size();
  return std::holds_alternative<SubmitJob>(change) ? 1 : 0;
}

// The script did not mean this refusal, so an admin has something to mend.
void blame_script(Error& error, const Caller& caller) {
  os::log_error(fmt::format("refused a request of {}: {}", caller.identity.name, error.problem));
  error = {Errc::refused_by_site, error.problem, "this is a fault in the site's policy: tell an admin"};
}

}  // namespace

bool SitePolicy::concerns(const Caller& caller, Key key, const Change& change) const {
  return !engine_->configuration().settings->job_submit_script.empty() && question_count(change) > 0 &&
         !engine_->has_answered(caller, key);
}

void SitePolicy::screen(Ticket ticket, Caller caller, Key key, Change change) {
  const CaseId id{caller.identity.uid, key};
  const auto [entry, is_new] = cases_.try_emplace(id, Case{{}, std::move(caller), std::move(change), os::uptime()});
  entry->second.tickets.push_back(ticket);
  if (is_new) waiting_.insert(id);
  hear_waiting_cases();
}

void SitePolicy::hear_waiting_cases() {
  while (!waiting_.empty()) {
    LuaProcess* const process = idle_process();
    if (!process) return;
    auto next = waiting_.upper_bound(last_heard_);
    if (next == waiting_.end()) next = waiting_.begin();
    const CaseId id = *next;
    waiting_.erase(next);
    last_heard_ = id.first;
    hear(id, *process);
  }
}

void SitePolicy::hear(CaseId id, LuaProcess& process) {
  const Case& current = cases_.at(id);
  auto question = os::uptime() - current.opened > kLongestWait
                      ? fail(Errc::refused_by_site, "job_submit.lua is too busy to take the request", "try again")
                      : engine_->question_about(current.caller, current.change, current.rulings.size());
  if (!question) {
    record(id, {question.error()});
    return;
  }
  const Duration limit = engine_->configuration().settings->job_submit_timeout;
  process.ask(briefing(), *std::move(question), limit, [this, id](wire::Ruling ruling) {
    auto& refusal = ruling.refusal;
    if (refusal && refusal->code != Errc::refused_by_site) blame_script(*refusal, cases_.at(id).caller);
    record(id, std::move(ruling));
    hear_waiting_cases();
  });
}

void SitePolicy::record(CaseId id, wire::Ruling ruling) {
  Case& current = cases_.at(id);
  current.rulings.push_back(std::move(ruling));
  if (current.rulings.size() < question_count(current.change)) {
    waiting_.insert(id);
    return;
  }
  for (const Ticket ticket : current.tickets) {
    engine_->change_as_ruled(ticket, current.caller, id.second, current.change, current.rulings);
  }
  cases_.erase(id);
  on_news_();
}

// The first that is idle, so that requests which do not overlap all meet the same globals.
LuaProcess* SitePolicy::idle_process() {
  const auto idle = std::ranges::find_if_not(processes_, &LuaProcess::is_busy);
  if (idle != processes_.end()) return &*idle;
  if (processes_.size() == kMaxProcesses) return nullptr;
  if (!reaper_) reaper_.emplace("reaper");
  return &processes_.emplace_back(*loop_, *reaper_);
}

const LuaProcess::Briefing& SitePolicy::briefing() {
  const Configuration& configuration = engine_->configuration();
  if (std::exchange(briefed_version_, configuration.version) != configuration.version) {
    briefing_ = std::make_shared<const wire::SiteBriefing>(engine_->site_briefing());
  }
  return briefing_;
}

}  // namespace slipway::controller
