#include "controller/queries/read_model.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/host_list.hpp"
#include "config/config.hpp"
#include "model/access.hpp"
#include "model/discretion.hpp"
#include "os/host.hpp"

namespace slipway::controller {
namespace {

// A page takes a few milliseconds to make and to send.
constexpr std::size_t kJobsForAPage = 16'384;
constexpr std::size_t kBytesForAPage = 1 << 20;

Failure no_such_job(const JobRef& ref) {
  return fail(Errc::unknown_job, fmt::format("there is no job {}", to_string(ref)));
}

JobOutcome outcome_of(const Job& job) {
  if (job.array && job.array->id == job.id) return {true, !job.array->any_failed, job.array->worst_exit};
  return {true, job.state == JobState::completed, job.exit};
}

// A reservation's nodes are in host_less() order.
void mark_reserved_nodes(ClusterView& view) {
  for (const Reservation& reservation : view.reservations) {
    if (!reservation.period.contains(view.now)) continue;
    for (Node& node : view.nodes) {
      if (!std::ranges::binary_search(reservation.nodes, node.settings.name, host_less)) continue;
      node.reserved = true;
      node.in_maintenance = node.in_maintenance || reservation.has(ReservationFlag::maintenance);
    }
  }
}

}  // namespace

void ReadModel::count(const wire::PackedJob& job, int sign, wire::JobViewer& viewer) {
  const Job& likeness = job.likeness();
  std::int64_t tasks = 1;
  if (likeness.array) {
    const ArrayPart& part = *viewer.view(job).array;
    Array& array = arrays_[part.id];
    array.members.insert(job.id);
    if (!likeness.finished()) array.unfinished += sign;
    tasks = part.tasks.size();
  }
  if (!likeness.finished()) (likeness.holds_resources() ? about_.running_jobs : about_.pending_jobs) += sign * tasks;
}

void ReadModel::apply_to_jobs(Publication& publication) {
  wire::JobViewer viewer;
  for (wire::SharedPack& job : publication.jobs) {
    wire::SharedPack& known = jobs_.try_emplace(jobs_.end(), job->id)->second;
    if (known) count(*known, -1, viewer);
    count(*job, 1, viewer);
    known = std::move(job);
  }
  for (const JobId id : publication.forgotten) {
    const auto gone = jobs_.extract(id);
    if (!gone || !gone.mapped()->likeness().array) continue;
    const auto array = arrays_.find(viewer.view(*gone.mapped()).family());
    array->second.members.erase(id);
    if (array->second.members.empty()) arrays_.erase(array);
  }
}

void ReadModel::apply(Publication publication) {
  apply_to_jobs(publication);
  for (Step& step : publication.steps) {
    const RunId run = step.run;
    steps_.erase(run);
    if (!step.finished()) steps_.emplace(run, std::move(step));
  }

  if (publication.configuration) {
    configuration_ = *std::move(publication.configuration);
    about_.name = configuration_.settings->cluster_name;
    about_.config_version = configuration_.version;
    about_.config = config::describe(configuration_.text, *configuration_.settings);
    about_.partitions = configuration_.settings->partitions;
    about_.preempt_mode = configuration_.settings->preemption.mode;
    about_.bill_by_largest = configuration_.settings->priority.bill_by_largest;
    about_.grid = configuration_.settings->grid;
    about_.licenses = configuration_.settings->licenses;
    nodes_.clear();
  }
  if (publication.accounts) accounts_ = std::move(publication.accounts);
  for (const PointsUse& use : publication.points) {
    spent_points_[use.account][use.user] = use.used;
  }
  if (publication.standbys) about_.standbys = *std::move(publication.standbys);
  if (publication.reservations) about_.reservations = *std::move(publication.reservations);
  for (Reservation& reservation : about_.reservations) {
    reservation.access = {};
  }
  for (Node& node : publication.nodes) {
    if (node.status.facts && !configuration_.settings->memory_is_consumable)
      std::erase(node.status.facts->enforced, "memory");
    const std::string name = node.settings.name;
    if (node.status.removed && node.use.jobs == 0) {
      nodes_.erase(name);
    } else {
      nodes_[name] = std::move(node);
    }
  }
}

bool ReadModel::shows(const Caller& caller, const Job& job) const {
  return may_see(caller, job, configuration_.settings->privacy);
}

// Ascending, and each once.
std::vector<const wire::PackedJob*> ReadModel::resolve(const Caller& caller, std::span<const JobRef> refs) const {
  std::vector<const wire::PackedJob*> found;
  wire::JobViewer viewer;
  for (const JobRef& ref : refs) {
    const auto consider = [&](JobId id) {
      const auto job = jobs_.find(id);
      if (job == jobs_.end() || !shows(caller, job->second->likeness())) return;
      if (!ref.tasks || refers_to(ref, viewer.view(*job->second))) found.push_back(job->second.get());
    };
    if (const auto array = arrays_.find(ref.id); array != arrays_.end()) {
      std::for_each(array->second.members.begin(), array->second.members.end(), consider);
    } else {
      consider(ref.id);
    }
  }
  std::ranges::stable_sort(found, {}, &wire::PackedJob::id);
  found.erase(std::ranges::unique(found).begin(), found.end());
  return found;
}

std::vector<std::string> ReadModel::hidden_from(const Caller& caller) const {
  std::vector<std::string> names;
  for (const Partition& partition : configuration_.settings->partitions) {
    if (!caller.admin && (partition.hidden || !partition.admits_groups(caller.group_names)))
      names.push_back(partition.name);
  }
  return names;
}

Result<JobList> ReadModel::answer(const Caller& caller, const ListJobs& query) const {
  JobList list{.now = os::now(), .cluster = about_.name, .hidden_partitions = hidden_from(caller)};
  wire::PageWriter page(list.packed.emplace_back(), caller);
  wire::JobViewer viewer;
  const bool needs_view = asks_beyond_owner_and_state(query.filter);
  std::size_t viewed = 0;

  // Tells whether there is room for more.
  const auto consider = [&](const wire::PackedJob& job) {
    if (!matches_owner_and_state(query.filter, job.likeness()) || !shows(caller, job.likeness())) return true;
    if (!needs_view || matches_attributes(query.filter, viewer.view(job))) {
      page.add(job, outlook_.news_of(job.id, job.likeness()));
      for (auto step = query.with_steps ? steps_.lower_bound({job.id}) : steps_.end();
           step != steps_.end() && step->first.job == job.id; ++step) {
        withhold_from(caller, job.likeness(), list.steps.emplace_back(step->second));
      }
    }
    if (++viewed >= kJobsForAPage || page.bytes() >= kBytesForAPage) list.more_after = job.id;
    return !list.more_after;
  };

  if (query.filter.jobs.empty()) {
    for (auto next = jobs_.upper_bound(query.after); next != jobs_.end() && consider(*next->second);) {
      ++next;
    }
  }
  for (const wire::PackedJob* job : resolve(caller, query.filter.jobs)) {
    if (job->id > query.after && !consider(*job)) break;
  }
  return list;
}

Result<ClusterView> ReadModel::answer(const Caller& caller, const DescribeCluster& /*query*/) const {
  ClusterView view = about_;
  view.now = os::now();
  view.hidden_partitions = hidden_from(caller);
  for (const NodeSettings& declared : configuration_.settings->nodes) {
    if (const auto node = nodes_.find(declared.name); node != nodes_.end() && !node->second.status.removed)
      view.nodes.push_back(node->second);
  }
  for (const auto& [name, node] : nodes_) {
    if (node.status.removed) view.nodes.push_back(node);
  }
  mark_reserved_nodes(view);
  if (configuration_.settings->privacy.reservations && !caller.is_operator()) view.reservations.clear();
  return view;
}

Result<Script> ReadModel::answer(const Caller& caller, const FetchScript& query) {
  const auto found = resolve(caller, std::span(&query.job, 1));
  if (found.empty()) return no_such_job(query.job);
  const Job job = found.front()->unpack();
  const JobSpec& spec = *job.spec;
  if (!may_look_inside(caller, job)) {
    return fail(Errc::permission_denied, fmt::format("the job is {}'s", spec.owner.name));
  }
  if (spec.kind != JobKind::batch && !query.with_environment) return fail(Errc::batch_only, "the job has no script");
  const auto text = history_.payload(spec.script);
  TRY(text);
  if (!*text) return no_such_job(query.job);
  if (!query.with_environment || caller.identity.uid != spec.owner.uid) return Script{**text};

  const auto environment = history_.payload(spec.environment);
  TRY(environment);
  auto variables = wire::decode<std::vector<std::string>>(environment->value_or(""));
  TRY(variables);
  return Script{**text, *std::move(variables)};
}

Result<JobOutcome> ReadModel::answer(const Caller& caller, const AwaitJob& query) {
  if (const auto job = jobs_.find(query.job); job != jobs_.end() && shows(caller, job->second->likeness())) {
    const auto array = arrays_.find(query.job);
    const bool finished = array == arrays_.end() ? job->second->likeness().finished() : array->second.unfinished == 0;
    return finished ? outcome_of(job->second->unpack()) : JobOutcome{};
  }
  const auto past = find_job(caller, query.job);
  TRY(past);
  return past->finished() ? outcome_of(*past) : JobOutcome{};
}

Result<RunProgress> ReadModel::answer(const Caller& caller, const AwaitRun& query) {
  auto job = find_job(caller, query.job);
  TRY(job);
  RunProgress progress{.job = *std::move(job), .cluster = about_.name};
  if (query.step) {
    auto step = find_step({query.job, progress.job.attempt, query.step});
    TRY(step);
    withhold_from(caller, progress.job, progress.step.emplace(*std::move(step)));
  }
  withhold_from(caller, progress.job);
  const JobState state = progress.step ? progress.step->state : progress.job.state;
  const bool started = state != JobState::pending;
  progress.reached =
      query.until == Milestone::none || (started && (query.until == Milestone::started || state != JobState::running));
  return progress;
}

Result<Job> ReadModel::find_job(const Caller& caller, JobId id) {
  const auto live = jobs_.find(id);
  auto found =
      live != jobs_.end() ? std::vector{live->second->unpack()} : history_.find_jobs(id, store::Store::Scope::record);
  TRY(found);
  if (found->empty() || !shows(caller, found->front())) return no_such_job({id});
  return std::move(found->front());
}

Result<Step> ReadModel::find_step(RunId run) {
  if (const auto step = steps_.find(run); step != steps_.end()) return step->second;
  auto past = history_.find_steps(run);
  TRY(past);
  if (past->empty()) return fail(Errc::unknown_step, fmt::format("job {} has no step {}", run.job, *run.step));
  return std::move(past->front());
}

}  // namespace slipway::controller
