#include "controller/engine/audit.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "base/host_list.hpp"
#include "base/text.hpp"

namespace slipway::controller {
namespace {

constexpr std::size_t kMaxNamed = 20;
constexpr std::size_t kMaxEventText = 1000;

struct Deed {
  std::string_view kind;  // Empty for what is not recorded.
  std::string subject;
  std::string text;
  bool only_if_refused = false;
};

std::string name_some(const std::ranges::sized_range auto& items, auto name_of) {
  std::vector<std::string> names;
  for (const auto& item : items | std::views::take(kMaxNamed)) {
    names.push_back(name_of(item));
  }
  if (items.size() > names.size()) names.push_back(fmt::format("and {} more", items.size() - names.size()));
  return join(names, ",");
}

std::string name_jobs(const std::vector<JobRef>& jobs) {
  return name_some(jobs, [](const JobRef& job) { return to_string(job); });
}

std::string name_jobs(const JobFilter& filter) {
  if (!filter.jobs.empty()) return name_jobs(filter.jobs);
  if (filter.users.empty()) return "by a filter";
  return "of uid " + name_some(filter.users, [](Uid uid) { return fmt::format("{}", uid); });
}

std::string name_records(const Accounts& records) {
  std::vector<std::string> names;
  names.reserve(records.accounts.size() + records.users.size() + records.associations.size() + records.qos.size());
  for (const Account& account : records.accounts) {
    names.push_back("account " + account.name);
  }
  for (const User& user : records.users) {
    names.push_back("user " + user.name);
  }
  for (const Association& association : records.associations) {
    const AssociationKey& key = association.key;
    names.push_back(fmt::format("association {}{}{}", key.account, key.user.empty() ? "" : "/", key.user));
  }
  for (const Qos& qos : records.qos) {
    names.push_back("qos " + qos.name);
  }
  return name_some(names, std::identity());
}

std::string_view kind_of(HoldAction action) {
  if (action == HoldAction::clear_error) return "job.clear";
  return action == HoldAction::release || action == HoldAction::release_user_hold ? "job.release" : "job.hold";
}

std::string_view kind_of(NodeAction action) {
  switch (action) {
    case NodeAction::none:
      break;
    case NodeAction::drain:
      return "node.drain";
    case NodeAction::down:
      return "node.down";
    case NodeAction::resume:
    case NodeAction::undrain:
    case NodeAction::idle:
      return "node.resume";
    case NodeAction::reboot:
      return "node.reboot";
    case NodeAction::cancel_reboot:
      return "node.cancel-reboot";
  }
  return "node.update";
}

std::string_view kind_of(ReservationAction action) {
  if (action == ReservationAction::create) return "reservation.create";
  return action == ReservationAction::update ? "reservation.update" : "reservation.delete";
}

// One for each kind of change, so that a new kind cannot be left out by mistake.
struct Describe {
  Deed operator()(const SubmitJob& /*request*/) const { return {}; }
  Deed operator()(const CreateStep& request) const {
    return {"job.enter", fmt::to_string(request.job), "", !request.spec.enters || request.spec.ends_job};
  }
  Deed operator()(const SignalStep& request) const { return {"job.signal", fmt::to_string(request.job), "", true}; }
  Deed operator()(const ReleaseJob& request) const { return {"job.cancel", fmt::to_string(request.job), "", true}; }
  Deed operator()(const OpenVisit& request) const {
    return {request.purpose == VisitPurpose::enter ? "job.enter" : "job.logs", fmt::to_string(request.job),
            request.node};
  }
  Deed operator()(const CancelJobs& request) const { return {"job.cancel", name_jobs(request.filter)}; }
  Deed operator()(const SignalJobs& request) const {
    return {"job.signal", name_jobs(request.filter), fmt::format("signal {}", request.signal)};
  }
  Deed operator()(const HoldJobs& request) const { return {kind_of(request.action), name_jobs(request.jobs)}; }
  Deed operator()(const RequeueJobs& request) const { return {"job.requeue", name_jobs(request.jobs)}; }
  Deed operator()(const UpdateJobs& request) const { return {"job.update", name_jobs(request.jobs)}; }
  Deed operator()(const SuspendJobs& request) const {
    return {request.resume ? "job.resume" : "job.suspend", name_jobs(request.jobs)};
  }

  Deed operator()(const UpdateNodes& request) const {
    return {kind_of(request.action), fold_hosts(request.nodes), request.reason.value_or("")};
  }
  Deed operator()(const UpdatePartition& request) const { return {"config.apply", request.name, "", true}; }
  Deed operator()(const ApplyConfig& request) const { return {"config.apply", "", request.reason, true}; }
  Deed operator()(const ReloadConfig& /*request*/) const { return {"config.apply", "", "", true}; }
  Deed operator()(const EditConfig& request) const { return {"config.apply", fold_hosts(request.names), "", true}; }

  Deed operator()(const IssueToken& request) const {
    return {"token.issue", std::string(host_role_name(request.role))};
  }
  Deed operator()(const RevokeToken& request) const { return {"token.revoke", request.id}; }
  Deed operator()(const IssueAccessToken& request) const { return {"access.issue", request.label}; }
  Deed operator()(const RevokeAccessToken& request) const { return {"access.revoke", request.id}; }
  Deed operator()(const RevokeHost& request) const { return {"host.revoke", request.name}; }

  Deed operator()(const EditAccounts& request) const {
    const std::string removed = name_records(request.removed);
    return {"accounts.edit", name_records(request.put), removed.empty() ? "" : "removed " + removed};
  }
  Deed operator()(const ChangeReservation& request) const { return {kind_of(request.action), request.name}; }
  Deed operator()(const BookNodes& request) const {
    return {"reservation.create", request.booking.label, request.booking.account, request.test_only};
  }
  Deed operator()(const CancelBookings& request) const {
    return {"reservation.delete", name_some(request.ids, [](std::uint32_t id) { return std::to_string(id); })};
  }
  Deed operator()(const PurgeHistory& request) const {
    return {"history.purge", "", "jobs older than " + format_duration(request.age)};
  }
};

bool is_refusal(const Error& error) {
  return error.code == Errc::permission_denied || error.code == Errc::admin_only;
}

const Error* refusal_in(const Reply& reply) {
  if (const auto* const error = std::get_if<Error>(&reply)) return is_refusal(*error) ? error : nullptr;
  const auto* const changed = std::get_if<JobsChanged>(&reply);
  if (changed == nullptr || changed->count != 0) return nullptr;
  const auto refused = std::ranges::find_if(changed->problems, is_refusal, &JobProblem::error);
  return refused == changed->problems.end() ? nullptr : &refused->error;
}

// Resuming a range of nodes resumes some and reports the others.
bool had_effect(const Reply& reply) {
  if (const auto* const error = std::get_if<Error>(&reply)) return error->code == Errc::invalid_node_state;
  if (const auto* const changed = std::get_if<JobsChanged>(&reply)) return changed->count != 0;
  const auto* const purged = std::get_if<Purged>(&reply);
  return purged == nullptr || purged->jobs != 0;
}

}  // namespace

std::optional<Event> audit(const Caller& caller, const Change& change, const Reply& reply) {
  Deed deed = std::visit(Describe(), change);
  const Error* const refusal = refusal_in(reply);
  if (deed.kind.empty() || (refusal == nullptr && (deed.only_if_refused || !had_effect(reply)))) return std::nullopt;

  if (const auto* const reservation = std::get_if<ReservationChanged>(&reply)) deed.subject = reservation->name;
  if (const auto* const changed = std::get_if<JobsChanged>(&reply); changed != nullptr && changed->count > 1) {
    deed.text += fmt::format("{}{} records", deed.text.empty() ? "" : ", ", changed->count);
  }
  if (const auto* const error = std::get_if<Error>(&reply); error != nullptr || refusal != nullptr) {
    deed.text = (refusal != nullptr ? refusal : error)->problem;
  }
  return Event{.actor = caller.identity.name,
               .host = caller.host,
               .kind = std::string(deed.kind),
               .subject = deed.subject.substr(0, kMaxEventText),
               .text = deed.text.substr(0, kMaxEventText),
               .refused = refusal != nullptr};
}

}  // namespace slipway::controller
