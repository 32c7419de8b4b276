#include "cli/gridengine/submit/alteration.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/text.hpp"
#include "cli/gridengine/submit/names.hpp"
#include "cli/gridengine/submit/paths.hpp"
#include "cli/gridengine/submit/setters.hpp"
#include "grid/values.hpp"

namespace slipway::cli::gridengine {
namespace {

constexpr std::string_view kTimeLimit = "h_rt";

// What has a counterpart in a job from another dialect, or bears on no job.
constexpr auto kPlainOptions = std::to_array<std::string_view>(
    {"a", "cwd", "e", "h", "hard", "hold_jid", "hold_jid_ad", "i", "l",  "m",      "M", "N",
     "o", "p",   "P", "q", "r",    "t",        "tc",          "u", "wd", "verify", "w"});

bool has_any(const Reading& options, std::initializer_list<std::string_view> names) {
  return std::ranges::any_of(names, [&](std::string_view name) { return options.find_last(name) != nullptr; });
}

// Unlike a stronger option of qsub, one of qalter replaces the whole list.
void forget_replaced(Draft& draft, const Reading& options) {
  GridRequest& grid = draft.grid();
  for (const Choice& choice : options.choices) {
    if (choice.name() == "l") (choice.is_soft ? grid.wants.soft_resources : grid.wants.resources).clear();
    if (choice.name() == "m") draft.spec().mail.events.clear();
    if (choice.name() == "hold_jid") grid.after_jobs.clear();
    if (choice.name() == "hold_jid_ad") grid.after_tasks.clear();
    if (choice.name() == "P") grid.wants.group.clear();
  }
}

Result<> check_altered(const Job& job, const Reading& options, const Draft& draft) {
  if (has_any(options, {"N"})) TRY(check_job_name(draft.request.spec.name));
  if (has_any(options, {"i", "o", "e", "S"}) && job.spec->grid) TRY(check_path_hosts(draft.request.spec));
  if (!contains(draft.grid().after_jobs, fmt::format("{}", job.family()))) return {};
  return reject(fmt::format("denied: job \"{}\" may not be its own jobnet predecessor", job.family()));
}

// The fields that jobs of every dialect have.
JobUpdate common_update(const Reading& options, const Draft& draft) {
  const SubmitJob& request = draft.request;
  const JobSpec& spec = request.spec;
  JobUpdate update;
  const auto set_if_given = [&](std::initializer_list<std::string_view> names, auto& field, const auto& value) {
    if (has_any(options, names)) field = value;
  };
  set_if_given({"N"}, update.name, spec.name);
  set_if_given({"m"}, update.mail_events, spec.mail.events);
  set_if_given({"M"}, update.mail_recipient, spec.mail.recipient);
  set_if_given({"r"}, update.requeue, spec.requeue);
  set_if_given({"tc"}, update.array_throttle, request.array_throttle);
  set_if_given({"a"}, update.begin, request.begin);
  set_if_given({"cwd", "wd"}, update.directory, spec.directory);
  set_if_given({"i"}, update.input, spec.files.input);
  set_if_given({"o"}, update.output, spec.files.output);
  set_if_given({"e"}, update.error, spec.files.error);
  set_if_given({"p"}, update.grid_priority, draft.grid().priority);
  set_if_given({"hold_jid", "hold_jid_ad"}, update.predecessors, request.predecessors);
  set_if_given({"v", "V"}, update.environment, request.environment);
  return update;
}

Result<Seconds> time_limit_from(const NamedValue& resource) {
  const auto limit = grid::parse_time(resource.value);
  if (limit) return *limit;
  return reject(fmt::format("attribute \"{}\" is not a time value", resource.name));
}

// A running job keeps what it holds, so only its time limit can change.
Result<> alter_running_wants(const Job& job, Alteration& alteration) {
  GridWants& wants = alteration.update.grid->wants;
  const GridWants& held = job.spec->grid->wants;
  GridWants with_held_resources = wants;
  with_held_resources.resources = held.resources;
  const auto is_allowed = [&](const NamedValue& asked) {
    return asked.name == kTimeLimit || contains(held.resources, asked);
  };
  if (with_held_resources != held || !std::ranges::all_of(wants.resources, is_allowed)) {
    return reject(fmt::format("denied: job {} is running, so of what it asks for only h_rt can change", job.family()));
  }

  const auto asked = std::ranges::find(wants.resources, kTimeLimit, &NamedValue::name);
  if (asked != wants.resources.end()) {
    const auto limit = time_limit_from(*asked);
    TRY(limit);
    alteration.update.time_limit = *limit;
    const std::string kept = *limit == kUnlimited ? asked->value : std::to_string(limit->count());
    TRY(setters::merge_by_name(with_held_resources.resources, std::array{NamedValue{asked->name, kept}}, "resources"));
  }
  wants = std::move(with_held_resources);
  return {};
}

Result<> alter_grid_job(const Job& job, const Reading& options, Alteration& alteration) {
  alteration.update.grid = alteration.draft.grid();
  if (!has_any(options, {"l", "pe", "q", "P", "ar"})) return {};
  if (job.state != JobState::pending) return alter_running_wants(job, alteration);
  alteration.update.has_new_wants = true;
  return {};
}

Failure refuse_for_other_dialect(const Job& job, std::string_view what) {
  return reject(
      fmt::format("denied: {} does not apply to job {}, which was not submitted with qsub", what, job.family()),
      "change it with 'scontrol update'");
}

bool means_the_same_in_any_dialect(const Choice& choice) {
  if (choice.is_soft || !contains(kPlainOptions, choice.name())) return false;
  const bool is_path = choice.name() == "i" || choice.name() == "o" || choice.name() == "e";
  if (is_path) return choice.value.find_first_of("$:~%") == std::string::npos;
  return choice.name() != "q" || choice.value.find_first_of("@*?[") == std::string::npos;
}

Result<> alter_plain_job(const Job& job, const Reading& options, Alteration& alteration) {
  for (const Choice& choice : options.choices) {
    if (!means_the_same_in_any_dialect(choice)) return refuse_for_other_dialect(job, to_string(choice));
  }
  const GridWants& wants = alteration.draft.grid().wants;
  for (const NamedValue& resource : wants.resources) {
    if (resource.name != kTimeLimit) return refuse_for_other_dialect(job, "-l " + resource.name);
    const auto limit = time_limit_from(resource);
    TRY(limit);
    alteration.update.time_limit = *limit;
  }
  if (!wants.queues.empty()) alteration.update.partitions = wants.queues;
  if (!wants.project.empty()) alteration.update.account = wants.project;
  alteration.draft.spec().grid.reset();
  return {};
}

}  // namespace

Result<Alteration> plan_alteration(const Job& job, const Reading& options,
                                   const std::optional<std::vector<std::string>>& arguments) {
  if (!job.array && has_any(options, {"tc"})) return reject("invalid option argument \"task concurrency\"");
  Draft draft = draft_of(job, Submitter::qalter);
  if (!job.spec->grid) draft.spec().grid.emplace();
  forget_replaced(draft, options);
  const auto refusals = apply_readings({&options, 1}, draft);
  if (!refusals.empty()) return fail(refusals.front().error);
  TRY(settle_options(draft));
  TRY(check_altered(job, options, draft));

  JobUpdate update = common_update(options, draft);
  update.arguments = arguments;
  Alteration alteration{std::move(draft), std::move(update)};
  TRY(job.spec->grid ? alter_grid_job(job, options, alteration) : alter_plain_job(job, options, alteration));
  return alteration;
}

}  // namespace slipway::cli::gridengine
