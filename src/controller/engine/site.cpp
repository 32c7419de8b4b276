// What the site's job_submit.lua is told, and what becomes of its rulings.
#include <fmt/core.h>

#include "base/text.hpp"
#include "controller/engine/engine.hpp"
#include "controller/queries/reader.hpp"
#include "model/access.hpp"

namespace slipway::controller {
namespace {

// To a script, a hold is a change of the priority to zero, and a release one to INFINITE.
JobUpdate as_update(const HoldJobs& hold) {
  const bool holds = contains(std::array{HoldAction::hold, HoldAction::user_hold, HoldAction::admin_hold}, hold.action);
  return {.priority = holds ? 0 : UINT32_MAX};
}

std::vector<std::string> partitions_open_to(const Caller& caller, const Settings& settings) {
  std::vector<std::string> names;
  for (const Partition& partition : settings.partitions) {
    if (caller.admin || (!partition.root_only && partition.admits_groups(caller.group_names))) {
      names.push_back(partition.name);
    }
  }
  return names;
}

void add_defaults(wire::SiteQuestion& question, const Accounts& accounts, const std::string& named_account) {
  if (const User* const user = accounts.find_user(question.user.name)) question.default_account = user->default_account;
  const std::string account = named_account.empty() ? question.default_account : to_lower(named_account);
  if (const Association* const association = accounts.association_for({account, question.user.name})) {
    question.default_qos = accounts.with_inherited(*association).default_qos;
  }
}

// Both lists of nodes are in the same order.
std::uint64_t count_cpus(const Partition& partition, const Settings& settings) {
  std::uint64_t cpus = 0;
  auto node = settings.nodes.begin();
  for (const std::string& name : partition.nodes) {
    node = std::ranges::find(node, settings.nodes.end(), name, &NodeSettings::name);
    cpus += node->hardware.cpus;
  }
  return cpus;
}

const std::vector<JobRef>& jobs_named_by(const Change& change) {
  const auto* const hold = std::get_if<HoldJobs>(&change);
  return hold ? hold->jobs : std::get<UpdateJobs>(change).jobs;
}

}  // namespace

wire::SiteBriefing Engine::site_briefing() const {
  const Settings& settings = *configuration_.settings;
  wire::SiteBriefing briefing{settings.job_submit_script, settings.cluster_name};
  for (const Partition& partition : settings.partitions) {
    briefing.partitions.push_back({partition, count_cpus(partition, settings)});
  }
  return briefing;
}

// One record stands for an array, or for the tasks that are named.
Result<Job> Engine::job_to_change(const Caller& caller, const JobRef& ref) {
  using Scope = Archive::Scope;
  const auto records = history_->find_jobs(ref.id, ref.tasks ? Scope::family : Scope::record);
  TRY(records);
  const auto job = std::ranges::find_if(*records, [&](const Job& record) { return refers_to(ref, record); });
  if (job == records->end() || !cluster_.knows(ref)) {
    return fail(Errc::unknown_job, fmt::format("there is no job {}", to_string(ref)));
  }
  if (!is_party(caller, *job)) {
    return fail(Errc::permission_denied, "the job is another user's");
  }
  return *job;
}

Result<wire::SiteQuestion> Engine::question_about(const Caller& caller, const Change& change, std::size_t position) {
  wire::SiteQuestion question{.user = caller.identity,
                              .host = caller.host,
                              .partitions = partitions_open_to(caller, *configuration_.settings),
                              .reservations = reservations_};
  if (const auto* const job = std::get_if<SubmitJob>(&change)) {
    add_defaults(question, *accounts_, job->spec.account);
    question.request = *job;
    return question;
  }

  auto job = job_to_change(caller, jobs_named_by(change).at(position));
  TRY(job);
  const auto* const hold = std::get_if<HoldJobs>(&change);
  JobUpdate update = hold ? as_update(*hold) : std::get<UpdateJobs>(change).update;
  add_defaults(question, *accounts_, update.account.value_or(job->spec->account));
  question.request = wire::Modification{*std::move(job), std::move(update)};
  return question;
}

void Engine::change_as_ruled(Ticket ticket, const Caller& caller, Key key, const Change& change,
                             std::span<wire::Ruling> rulings) {
  answer_once(ticket, caller, key, change, [&] {
    return std::holds_alternative<SubmitJob>(change) ? submit_as_ruled(caller, rulings.front())
                                                     : change_jobs_as_ruled(caller, change, rulings);
  });
}

Reply Engine::submit_as_ruled(const Caller& caller, wire::Ruling& ruling) {
  ruling.job.by_site = ruling.by_site;
  Result<Submitted> submitted = ruling.refusal ? fail(*ruling.refusal) : carry_out(caller, ruling.job);
  (submitted ? submitted->messages : submitted.error().messages) = ruling.messages;
  return to_reply(std::move(submitted));
}

Reply Engine::change_jobs_as_ruled(const Caller& caller, const Change& change, std::span<const wire::Ruling> rulings) {
  const auto carry_out_for = [&](const JobRef& job, const wire::Ruling& ruling) -> Result<JobsChanged> {
    if (ruling.refusal) return fail(*ruling.refusal);
    if (const auto* const hold = std::get_if<HoldJobs>(&change))
      return carry_out(caller, HoldJobs{{job}, hold->action});
    return carry_out(caller, UpdateJobs{{job}, ruling.update, ruling.by_site});
  };

  JobsChanged all;
  for (std::size_t i = 0; i < rulings.size(); ++i) {
    const JobRef& job = jobs_named_by(change).at(i);
    const auto changed = carry_out_for(job, rulings[i]);
    const JobsChanged part = changed ? *changed : JobsChanged{.problems = {{job, changed.error()}}};
    all.count += part.count;
    std::ranges::copy(part.problems, std::back_inserter(all.problems));
    std::ranges::copy_if(rulings[i].messages, std::back_inserter(all.messages),
                         [&](const std::string& message) { return !contains(all.messages, message); });
  }
  return all;
}

}  // namespace slipway::controller
