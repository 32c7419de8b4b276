#include "core/update.hpp"

#include "core/accounting/points.hpp"
#include "core/control.hpp"
#include "core/dependencies.hpp"
#include "core/lifecycle.hpp"
#include "core/mail.hpp"
#include "core/orders.hpp"
#include "core/policy.hpp"
#include "core/selection.hpp"
#include "model/container_text.hpp"
#include "model/discretion.hpp"

namespace slipway::core {
namespace {

// Copies the values that an update has, and remembers whether there were any.
class Assigner {
 public:
  template <class Target, class Value>
  void operator()(Target& target, const std::optional<Value>& value) {
    if (value) target = *value;  // NOLINT(bugprone-optional-value-conversion): only some targets are optional
    any_ = any_ || value;
  }

  bool any() const { return any_; }

 private:
  bool any_ = false;
};

void change_labels(JobSpec& spec, const JobUpdate& update) {
  Assigner assign;
  assign(spec.name, update.name);
  assign(spec.comment, update.comment);
  assign(spec.admin_comment, update.admin_comment);
  assign(spec.wckey, update.wckey);
  assign(spec.mail.events, update.mail_events);
  assign(spec.mail.recipient, update.mail_recipient);
  assign(spec.requeue, update.requeue);
  assign(spec.nice, update.nice);
  if (update.priority != 0) assign(spec.priority, update.priority);
  if (!spec.grid || !update.grid) return;
  // Not all who may alter a job are shown these.
  std::vector<NamedValue> submitter = std::move(spec.grid->submitter);
  spec.grid = update.grid;
  spec.grid->submitter = std::move(submitter);
}

// Tells whether there was anything to change.
bool change_request(JobSpec& spec, const JobUpdate& update) {
  Assigner assign;
  assign(spec.account, update.account);
  assign(spec.qos, update.qos);
  assign(spec.partitions, update.partitions);
  assign(spec.reservation, update.reservation);
  assign(spec.licenses, update.licenses);
  assign(spec.min_time, update.min_time);
  assign(spec.deadline, update.deadline);
  assign(spec.directory, update.directory);
  assign(spec.files.input, update.input);
  assign(spec.files.output, update.output);
  assign(spec.files.error, update.error);

  assign(spec.arguments, update.arguments);
  assign(spec.environment, update.environment_key);
  assign(spec.terms, update.terms);
  assign(spec.resources, update.resources);

  ResourceRequest& resources = spec.resources;
  assign(resources.min_nodes, update.min_nodes);
  assign(resources.max_nodes, update.max_nodes);
  assign(resources.tasks, update.tasks);
  assign(resources.tasks_per_node, update.tasks_per_node);
  assign(resources.cpus_per_task, update.cpus_per_task);
  assign(resources.min_cpus_per_node, update.min_cpus_per_node);
  assign(resources.memory, update.memory);
  assign(resources.tmp_disk, update.tmp_disk);
  assign(resources.constraint, update.constraint);
  assign(resources.required_nodes, update.required_nodes);
  assign(resources.excluded_nodes, update.excluded_nodes);
  assign(resources.sharing, update.sharing);
  assign(resources.contiguous, update.contiguous);
  if (update.gres) {
    std::erase_if(resources.gres, [&](const GresRequest& wanted) {
      if (update.gres->empty()) return wanted.scope == GresScope::node;
      return std::ranges::find(*update.gres, wanted.scope, &GresRequest::scope) != update.gres->end();
    });
    resources.gres.insert(resources.gres.end(), update.gres->begin(), update.gres->end());
  }
  return assign.any() || update.gres;
}

bool changes_dependencies(const JobUpdate& update) {
  return update.dependencies || update.predecessors;
}

bool changes_program(const JobSpec& spec, const JobUpdate& update) {
  const auto program_of = [](const GridRequest& grid) { return std::tie(grid.program, grid.script_file, grid.shell); };
  const auto container_of = [](const RunTerms& terms) {
    const Container container = terms.container.value_or(Container{});
    return std::tuple(container.image, format_mounts(container.mounts), container.directory);
  };
  if (update.arguments || update.environment_key) return true;
  if (update.terms && container_of(*update.terms) != container_of(spec.terms)) return true;
  return spec.grid && update.grid && program_of(*spec.grid) != program_of(*update.grid);
}

// A job's name may be part of the paths of its files.
bool changes_files(const JobUpdate& update) {
  return update.directory || update.input || update.output || update.error || update.name.value_or("").contains('/');
}

Result<std::optional<Seconds>> new_time_limit(const Job& job, const JobUpdate& update) {
  if (update.end_time && !job.started) return fail(Errc::job_not_running, "only a running job has an end time");
  if (update.time_limit_change && job.time_limit == kUnlimited) {
    return fail(Errc::invalid_time_limit, "the job has no time limit to add to or take from");
  }
  std::optional<Seconds> limit = update.time_limit;
  if (update.time_limit_change) limit = job.time_limit + *update.time_limit_change;
  if (update.end_time) limit = whole_seconds(*update.end_time - *job.started - job.suspended_before);
  if (limit && *limit <= Seconds{0}) return fail(Errc::invalid_time_limit, "that would leave the job no time");
  return limit ? std::min(limit, std::optional(kUnlimited)) : limit;
}

Result<> check_rights(const Settings& settings, const Caller& caller, const Job& job, const UpdateJobs& request,
                      std::optional<Seconds> time_limit) {
  const JobUpdate& update = request.update;
  // Else whoever may manage a job could run or overwrite what they like as its owner.
  if (!may_look_inside(caller, job) && (changes_program(*job.spec, update) || changes_files(update))) {
    return fail(Errc::permission_denied, "only its owner or an admin may change what a job runs, or its files");
  }
  if (caller.is_operator()) return {};
  // Any priority but zero releases the job.
  if (update.priority.value_or(0) != 0 && job.hold == Hold::admin) {
    return fail(Errc::permission_denied, "an admin holds the job", "ask an admin to release it");
  }
  const SiteWord& by_site = request.by_site;
  // A job that is asked for anew is checked as a new one would be.
  if (time_limit > job.time_limit && !by_site.time_limit && !update.resources) {
    return fail(Errc::permission_denied, "only an admin may raise a time limit");
  }
  const std::int32_t nice = update.nice.value_or(job.spec->nice);
  const bool may_buy = job.state == JobState::pending && is_on_offer(settings, nice);
  if ((nice < job.spec->nice && !by_site.nice && !may_buy) ||
      (update.priority.value_or(0) > job.priority && !by_site.priority)) {
    return fail(Errc::permission_denied, "only an admin may raise a job's priority");
  }
  if (update.admin_comment && !by_site.admin_comment) {
    return fail(Errc::permission_denied, "only an admin may set AdminComment");
  }
  return {};
}

// The job as the update would leave it.
Result<Job> updated(State& state, const Caller& caller, Job job, const UpdateJobs& request) {
  const JobUpdate& update = request.update;
  TRY(require_unfinished(job));
  const auto time_limit = new_time_limit(job, update);
  TRY(time_limit);
  TRY(check_rights(*state.settings, caller, job, request, *time_limit));
  if (*time_limit) TRY(check_can_pay_for_limit(state, job, **time_limit));
  if (update.array_throttle && !job.array) return fail(Errc::invalid_array, "the job is not an array");
  if (update.directory && !update.directory->starts_with('/')) {
    return fail(Errc::invalid_input, "the working folder must be an absolute path");
  }

  JobSpec spec = *job.spec;
  if (update.requeue == true && spec.kind != JobKind::batch)
    return fail(Errc::batch_only, "the job has no script to run again");
  change_labels(spec, update);
  TRY(check_recipient(spec.mail));
  if (update.resources) spec.time_limit.reset();
  if (*time_limit) spec.time_limit = job.time_limit = **time_limit;
  const bool request_changed = change_request(spec, update);
  if ((request_changed || update.begin || changes_dependencies(update)) && job.state != JobState::pending) {
    return fail(Errc::job_not_pending, "the job has already started");
  }
  const bool has_new_payer = spec.account != job.spec->account || spec.qos != job.spec->qos;
  const std::uint64_t tasks = job.array ? job.array->tasks.size() : 1;
  if (request_changed) TRY(admit(state, caller, spec, has_new_payer ? tasks : 0));
  job.spec = std::make_shared<const JobSpec>(std::move(spec));

  if (changes_dependencies(update)) {
    auto dependencies = prepare_dependencies(state, job, update.dependencies.value_or(Dependencies()),
                                             update.predecessors.value_or(std::vector<Predecessor>()));
    TRY(dependencies);
    job.dependencies = *std::move(dependencies);
  }
  if (update.begin) job.begin = update.begin;
  if (update.array_throttle) job.array->throttle = *update.array_throttle;
  if (update.priority) {
    job.hold = hold_placed_by(caller, job, update.priority == 0 ? HoldAction::hold : HoldAction::release);
    job.held_for.clear();
  }
  return job;
}

}  // namespace

JobsChanged update(State& state, const Caller& caller, const UpdateJobs& request) {
  if (request.jobs.empty()) return {};
  const auto check = [&](const Job& job) -> Result<> {
    TRY(updated(state, caller, job, request));
    return {};
  };
  const auto apply = [&](JobId id) {
    Job& job = state.jobs.edit(id);
    Job next = *updated(state, caller, job, request);
    const bool limit_changed = next.time_limit != job.time_limit;
    untrack(state, job);
    job = std::move(next);
    if (limit_changed) follow_time_limit(state, job);
    track(state, job);
    state.wake(id);
    if (limit_changed && job.state == JobState::running) instruct_nodes(state, job, true);
    if (changes_dependencies(request.update)) catch_up_with_counterparts(state, id);
  };
  return for_each_job(state, caller, {.jobs = request.jobs}, {check, apply});
}

}  // namespace slipway::core
