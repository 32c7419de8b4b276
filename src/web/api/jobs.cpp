// Listing jobs, looking into one, and controlling it.
#include <fmt/core.h>

#include "base/host_list.hpp"
#include "base/text.hpp"
#include "cli/native/job_lookup.hpp"
#include "cli/native/why/report.hpp"
#include "cli/slurm/syntax/job_states.hpp"
#include "client/visit.hpp"
#include "os/host.hpp"
#include "web/api/handlers.hpp"

namespace slipway::web::api {
namespace {

constexpr std::uint64_t kUsualPage = 100;
constexpr std::uint64_t kLargestPage = 1000;
constexpr std::uint64_t kLargestJobId = INT64_MAX;

using cli::native::parse_job;

Result<JobFilter> filter_of(const Call& call) {
  JobFilter filter{.partitions = call.list("partition"), .accounts = call.list("account"), .qos = call.list("qos")};
  if (const std::string name = call.text("name"); !name.empty()) filter.names = {name};
  for (const std::string& id : call.list("id")) {
    const auto job = parse_job(id);
    TRY(job);
    filter.jobs.push_back(*job);
  }
  for (const std::string& name : call.list("user")) {
    const auto user = user_called(name);
    TRY(user);
    filter.users.push_back(*user);
  }
  for (const std::string& name : call.list("state")) {
    const auto states = cli::slurm::parse_job_states(name);
    if (!states || states->empty()) return fail(Errc::invalid_input, fmt::format("no job is ever '{}'", name));
    filter.states.insert(filter.states.end(), states->begin(), states->end());
  }
  auto nodes = expand_hosts(call.text("node"));
  TRY(nodes);
  filter.nodes = *std::move(nodes);
  return filter;
}

// One of the controller's pages, which may be larger than ours, or empty.
Result<JobList> fetch_page(const Call& call, const JobFilter& filter, JobId after, std::uint64_t limit) {
  const auto since = call.instant("since");
  TRY(since);
  const auto until = call.instant("until");
  TRY(until);
  if (!*since && !*until) return call.client().call<ListJobs>({.filter = filter, .after = after});
  return call.client().call(ListHistory{
      .filter = filter, .since = *since, .until = *until, .after = after, .limit = static_cast<std::uint32_t>(limit)});
}

Result<Job> job_in_list(const Result<JobList>& list, const JobRef& ref) {
  TRY(list);
  for (const Job& job : list->jobs) {
    if (ref.tasks || job.id == ref.id) return job;
  }
  return fail(Errc::unknown_job, fmt::format("there is no job {}", to_string(ref)));
}

Result<Job> fetch_record(const Client& client, const JobRef& ref) {
  if (ref.tasks) return job_in_list(client.call(ListHistory{.filter = {.jobs = {ref}}}), ref);
  auto progress = client.call(AwaitRun{.job = ref.id});
  TRY(progress);
  return std::move(progress->job);
}

// Only a list has a waiting job's priority and planned start, which cost the core some work.
Result<Job> fetch_job(const Call& call) {
  const auto ref = parse_job(call.operand);
  TRY(ref);
  auto job = fetch_record(call.client(), *ref);
  if (!job || job->state != JobState::pending || job->hold != Hold::none) return job;
  auto listed = job_in_list(call.client().call(ListJobs{.filter = {.jobs = {*ref}}}), *ref);
  return listed ? listed : job;
}

Result<Answer> outcome_of(const Result<JobsChanged>& changed) {
  TRY(changed);
  if (changed->count == 0 && !changed->problems.empty()) return fail(changed->problems.front().error);
  JsonWriter json = begin_json();
  json.field("changed", changed->count).field("messages", changed->messages).key("refused").begin_array();
  for (const auto& [job, error] : changed->problems) {
    json.begin_object().field("job", to_string(job)).field("problem", error.problem).end();
  }
  return json_response(json.end());
}

Result<Answer> change_hold(const Call& call, HoldAction action) {
  const auto job = parse_job(call.operand);
  TRY(job);
  return outcome_of(call.client().call(HoldJobs{{*job}, action}));
}

void add_samples(JsonWriter& json, const UseTrack& track) {
  const auto if_read = [&](float value) {
    return track.has_gpu_readings() ? std::optional(rounded(value)) : std::nullopt;
  };
  for (const UseSample& sample : track.samples()) {
    json.begin_object().field("at", sample.at).field("seconds", rounded(sample.seconds));
    json.field("cpus", rounded(sample.cpus)).field("memory_mib", rounded(sample.memory_mib));
    json.field("gpus", if_read(sample.gpus)).field("gpu_memory_mib", if_read(sample.gpu_memory_mib)).end();
  }
}

}  // namespace

Result<Answer> list_jobs(const Call& call) {
  const auto filter = filter_of(call);
  TRY(filter);
  const auto after = call.number("after", 0, kLargestJobId);
  TRY(after);
  const auto asked = call.number("limit", 1, kLargestPage);
  TRY(asked);
  const std::uint64_t limit = asked->value_or(kUsualPage);

  JsonWriter json = begin_json();
  json.key("jobs").begin_array();
  std::uint64_t found = 0;
  JobId last{};
  std::optional<JobId> next = JobId{after->value_or(0)};
  while (next && found <= limit) {
    const auto page = fetch_page(call, *filter, *next, limit + 1);
    TRY(page);
    TRY(for_each_job(*page, [&](const Job& job) {
      if (++found > limit) return;
      add_job(json.begin_object(), job, page->now);
      json.end();
      last = job.id;
    }));
    next = page->more_after;
  }
  return json_response(
      json.end().field("next", found > limit ? std::optional(std::to_underlying(last)) : std::nullopt));
}

Result<Answer> show_job(const Call& call) {
  const auto job = fetch_job(call);
  TRY(job);
  JsonWriter json = begin_json();
  add_job(json, *job, os::now());
  return json_response(json);
}

Result<Answer> cancel_job(const Call& call) {
  const auto job = parse_job(call.operand);
  TRY(job);
  return outcome_of(call.client().call(CancelJobs{{.jobs = {*job}}}));
}

Result<Answer> hold_job(const Call& call) {
  return change_hold(call, HoldAction::hold);
}

Result<Answer> release_job(const Call& call) {
  return change_hold(call, HoldAction::release);
}

Result<Answer> explain_job(const Call& call) {
  const auto job = parse_job(call.operand);
  TRY(job);
  const auto report = cli::native::explaining::investigate(call.client(), *job);
  TRY(report);
  return http::Response::with(kJsonType, report_json(*report));
}

Result<Answer> show_script(const Call& call) {
  const auto job = parse_job(call.operand);
  TRY(job);
  auto script = call.client().call(FetchScript{*job});
  TRY(script);
  return http::Response::with("text/plain; charset=utf-8", std::move(script->text));
}

Result<Answer> show_samples(const Call& call) {
  const auto job = fetch_job(call);
  TRY(job);
  // As for sstat.
  const Caller& caller = call.visitor->caller;
  if (!caller.admin && caller.identity.uid != job->spec->owner.uid) {
    return fail(Errc::permission_denied, fmt::format("the job is {}'s", job->spec->owner.name));
  }
  JsonWriter json = begin_json();
  json.key("samples").begin_array();
  if (const auto track = call.services->sampler.watch(job->run())) add_samples(json, *track);
  return json_response(json.end());
}

Result<Answer> stream_log(const Call& call) {
  const auto ref = parse_job(call.operand);
  TRY(ref);
  const auto follow = call.choice("follow", {"false", "true"});
  TRY(follow);
  const auto tail = call.number("tail", 0, INT64_MAX);
  TRY(tail);
  auto place = call.services->logs.take_place(call.visitor->token.owner.uid);
  if (!place) return refusal(http::Status::too_many_requests, "you are reading too many logs at once");

  const Client client = call.client();
  const auto job = find_job(client, *ref);
  TRY(job);
  const bool follows = *follow == "true";
  const auto opened =
      client.call(OpenVisit{.job = *job, .purpose = follows ? VisitPurpose::follow_output : VisitPurpose::read_output});
  TRY(opened);
  return [logs = &call.services->logs, visit = LogVisit{call.visitor->token, *opened, follows, *tail},
          place = std::move(place)](const auto& exchange) { logs->open(visit, place, exchange); };
}

}  // namespace slipway::web::api
