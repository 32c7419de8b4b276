#include "cli/slurm/run/srun_request.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include "base/host_list.hpp"
#include "cli/common/bounds.hpp"
#include "cli/common/job_origin.hpp"
#include "cli/slurm/run/inheritance.hpp"
#include "cli/slurm/submit/environment.hpp"
#include "cli/slurm/submit/job_rules.hpp"
#include "cli/slurm/submit/submitter.hpp"
#include "model/variables.hpp"
#include "os/files.hpp"
#include "os/host.hpp"
#include "os/text_files.hpp"

namespace slipway::cli::slurm {
namespace {

Failure conflict(std::string problem, std::string remedy = {}) {
  return fail(Errc::invalid_input, std::move(problem), std::move(remedy));
}

Result<> check_combination(const SrunDraft& draft, std::span<const Choice> flags) {
  const JobSpec& spec = draft.request.spec;
  TRY(check_verbosity(draft));
  if (contains(draft.command, ":")) return fail(heterogeneous_jobs_unsupported());
  if (draft.step.overlap && spec.resources.sharing == Sharing::exclusive) {
    return conflict("--exclusive and --overlap are mutually exclusive");
  }
  if (draft.step.exact && draft.whole) return conflict("--exact and --whole are mutually exclusive.");
  if (draft.relative && (has_choice(flags, "nodelist") || has_choice(flags, "exclude"))) {
    return conflict("-r,--relative not allowed with -w,--nodelist or -x,--exclude.");
  }
  if (draft.pty && !(spec.files.input + spec.files.output + spec.files.error).empty()) {
    return conflict("--pty is incompatible with --input, --output and --error");
  }
  if (draft.job && !spec.resources.constraint.empty()) {
    return fail(Errc::unsupported, "--constraint is not supported for a step", "name the nodes with --nodelist");
  }
  return {};
}

// A list of nodes with an entry for each task may also come from these variables.
Result<> read_task_hosts(SrunDraft& draft) {
  ResourceRequest& request = draft.resources();
  if (!request.required_nodes.empty() || !draft.required_nodes_file.empty()) return {};
  if (const auto file = os::environment_variable("SLURM_HOSTFILE")) {
    draft.required_nodes_file = *file;
    draft.distribution.method = DistributionMethod::arbitrary;
  } else if (draft.distribution.method == DistributionMethod::arbitrary) {
    auto hosts = expand_hosts(os::environment_variable("SLURM_ARBITRARY_NODELIST").value_or(""));
    TRY(hosts);
    request.required_nodes = *std::move(hosts);
  }
  return {};
}

Result<> read_programs(SrunDraft& draft) {
  const std::string& path = draft.command.front();
  const auto text = os::read_text_file(path, kMaxListFileBytes);
  if (!text && (text.error().code == Errc::invalid_input || text.error().code == Errc::too_large))
    return fail(text.error());
  if (!text) return conflict("Could not open multi_prog config file " + path, text.error().problem);
  auto programs = MultiProg::parse(*text, path);
  TRY(programs);
  draft.programs = *std::move(programs);

  ResourceRequest& request = draft.resources();
  if (request.tasks == 0 && request.tasks_per_node == 0) request.tasks = draft.programs->task_count();
  return request.tasks == 0 ? Result<>() : draft.programs->check(request.tasks);
}

Result<> read_files(SrunDraft& draft) {
  TRY(read_task_hosts(draft));
  TRY(read_node_files(draft));
  return draft.is_multi_prog ? read_programs(draft) : Result<>();
}

void drop_unfit_tasks_per_node(SrunDraft& draft) {
  ResourceRequest& request = draft.resources();
  const std::uint64_t room = std::uint64_t{request.tasks_per_node} * request.max_nodes;
  if (room == 0 || request.tasks <= room) return;
  draft.warnings.push_back(
      fmt::format("Warning: can't honor --ntasks-per-node set to {} which doesn't match the requested tasks {} with "
                  "the number of requested nodes {}. Ignoring --ntasks-per-node.",
                  request.tasks_per_node, request.tasks, request.max_nodes));
  request.tasks_per_node = 0;
}

void share_gpus_among_tasks(SrunDraft& draft) {
  const auto of_job = parse_number<std::uint32_t>(os::environment_variable("SLURM_NTASKS_PER_GPU").value_or(""));
  const std::uint32_t asked = draft.resources().tasks_per_gpu;
  const std::uint32_t tasks = asked != 0 ? asked : of_job.value_or(0);
  if (tasks == 0 || draft.step.binding.gpus != GpuBindKind::automatic || draft.step.no_gres) return;
  draft.step.binding.gpus = GpuBindKind::single;
  draft.step.binding.tasks_or_gpus = tasks;
}

void describe_step(SrunDraft& draft, std::span<const Choice> choices) {
  StepSpec& step = draft.step;
  const JobSpec& spec = draft.spec();
  step.name = spec.name;
  step.command_line = spec.origin.command_line;
  step.origin = spec.origin;
  step.resources = spec.resources;
  step.first_node = draft.relative.value_or(0);
  step.distribution = draft.distribution;
  step.no_gres = has_choice(choices, "gres") && spec.resources.gres.empty();
  step.ends_job = !draft.job;
  share_gpus_among_tasks(draft);

  const bool chose_cpus = spec.resources.cpus_per_task != 0 && !draft.inherits_cpus_per_task;
  const bool is_exclusive = draft.job && spec.resources.sharing == Sharing::exclusive;
  step.exact = !draft.whole && (step.exact || chose_cpus || is_exclusive);
  if (step.resources.memory.amount.count == 0) step.resources.memory = {};
  if (draft.job) step.time_limit = spec.time_limit.value_or(kUnlimited);
}

Result<> gather_environment(SrunDraft& draft) {
  Environment& environment = draft.request.environment;
  environment = exported_variables(draft.exports, os::environment());
  drop_shadowed(environment);
  lay_over(environment, draft.step_variables);
  draft.spec().login_environment = !contains(split(to_upper(draft.exports), ','), "ALL");
  return add_limits(environment, draft.propagate);
}

void check_terminal(SrunDraft& draft) {
  if (!draft.pty || ::isatty(STDIN_FILENO) != 0) return;
  draft.complain("Not using a pseudo-terminal, disregarding --pty option");
  draft.pty = false;
}

Result<> complete(SrunDraft& draft, Arguments arguments, std::span<const Choice> choices) {
  JobSpec& spec = draft.spec();
  TRY(describe_origin(spec, draft.program, arguments));
  spec.kind = JobKind::interactive;
  spec.origin.command = draft.command.front();
  if (spec.name.empty()) spec.name = os::name_of(draft.command.front());
  describe_step(draft, choices);
  TRY(gather_environment(draft));
  if (draft.job && draft.request.begin) draft.complain("--begin is ignored because nodes are already allocated.");
  check_terminal(draft);
  return assume_identity(draft);
}

}  // namespace

std::optional<Refusal> prepare_srun(SrunDraft& draft, Arguments arguments) {
  auto flags = scan_choices(srun_options(), arguments, Source::flag);
  if (!flags) return Refusal{flags.error(), Manner::usage};
  draft.command = std::move(flags->operands);
  const std::vector<Choice> choices = merge_choices(choices_from_environment(srun_options()), flags->choices);

  const auto refusals = apply_choices(choices, draft);
  if (draft.help || draft.version || draft.list_managers) return std::nullopt;
  if (!refusals.empty()) return refusals.front();
  if (draft.command.empty()) {
    return Refusal{{.problem = "No command given to execute.", .remedy = "for a shell, use: srun --pty bash"},
                   Manner::fatal};
  }
  if (draft.relative && !draft.job) {
    return Refusal{{.problem = "--relative option invalid for job allocation request"}, Manner::fatal};
  }
  if (const auto checked = check_combination(draft, flags->choices); !checked) return Refusal{checked.error()};
  if (const auto read = read_files(draft); !read) return Refusal{read.error()};
  drop_unfit_tasks_per_node(draft);
  draft.is_in_job = draft.job.has_value();
  if (auto refusal = settle(draft)) return refusal;
  if (const auto completed = complete(draft, arguments, choices); !completed) return Refusal{completed.error()};
  announce(draft.program, draft, choices);
  return std::nullopt;
}

}  // namespace slipway::cli::slurm
