#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>

#include "base/text.hpp"
#include "cli/common/console.hpp"
#include "cli/slurm/commands.hpp"
#include "cli/slurm/listing/command.hpp"
#include "cli/slurm/listing/job_choice.hpp"
#include "cli/slurm/stat/sample.hpp"
#include "cli/slurm/syntax/job_refs.hpp"

namespace slipway::cli::slurm {
namespace stat {
namespace {

constexpr Program kProgram{"sstat", "Show what the steps of running jobs have used so far.", false};

constexpr std::string_view kDefaultFields =
    "JobID,MaxVMSize,MaxVMSizeNode,MaxVMSizeTask,AveVMSize,MaxRSS,MaxRSSNode,MaxRSSTask,AveRSS,MaxPages,MaxPagesNode,"
    "MaxPagesTask,AvePages,MinCPU,MinCPUNode,MinCPUTask,AveCPU,NTasks,AveCPUFreq,ReqCPUFreqMin,ReqCPUFreqMax,"
    "ReqCPUFreqGov,ConsumedEnergy,MaxDiskRead,MaxDiskReadNode,MaxDiskReadTask,AveDiskRead,MaxDiskWrite,"
    "MaxDiskWriteNode,MaxDiskWriteTask,AveDiskWrite,TRESUsageInAve,TRESUsageInMax,TRESUsageInMaxNode,"
    "TRESUsageInMaxTask,TRESUsageInMin,TRESUsageInMinNode,TRESUsageInMinTask,TRESUsageInTot,TRESUsageOutAve,"
    "TRESUsageOutMax,TRESUsageOutMaxNode,TRESUsageOutMaxTask,TRESUsageOutMin,TRESUsageOutMinNode,TRESUsageOutMinTask,"
    "TRESUsageOutTot";

struct Options : ListingOptions {
  std::vector<StepRef> steps;
  bool all_steps = false;
  bool list_fields = false;
  bool no_convert = false;
  std::string format;
  std::optional<Delimiter> delimiter;
};

Result<> add_steps(Options& options, std::string_view list) {
  for (const std::string_view entry : split_job_refs(list)) {
    auto ref = parse_step_ref(entry);
    if (!ref) return kProgram.fatal(fmt::format("Bad job/step specified: {}", entry), "write 7, 7.0 or 7.batch");
    options.steps.push_back(*std::move(ref));
  }
  return {};
}

Result<> refuse_pids(Options& /*options*/, std::string_view /*value*/) {
  return kProgram.refuse("--pidformat", "run ps through 'slipway attach JOB'");
}

constexpr auto kOptions = std::to_array<Option<Options>>({
    {{"jobs", 'j', "IDS", nullptr, "Steps such as 7.0 and 7.batch. A job means its lowest step"}, add_steps},
    {{"allsteps", 'a', nullptr, nullptr, "A job means all of its steps"}, set_flag<&Options::all_steps>},
    {{"format", 'o', "FIELDS", nullptr, "Columns: JobID,AveCPU,MaxRSS%12"}, add_columns},
    {{"fields", 0, "FIELDS"}, add_columns},
    {{"helpformat", 'e', nullptr, nullptr, "List the fields"}, set_flag<&Options::list_fields>},
    {{"parsable", 'p', nullptr, nullptr, "End each value with |"}, part_columns<true>},
    {{"parsable2", 'P', nullptr, nullptr, "Part the values with |"}, part_columns<false>},
    {{"noheader", 'n', nullptr, nullptr, "Leave the header out"}, set_flag<&Options::no_header>},
    {{"noconvert", 0, nullptr, nullptr, "Give sizes in bytes"}, set_flag<&Options::no_convert>},
    {{"verbose", 'v', nullptr, nullptr, "No effect: there is no debugging output"}, without_effect},
    {{"pidformat", 'i'}, refuse_pids},
    {{"help", 'h', nullptr, nullptr, "Show this text"}, set_flag<&Options::help>},
    {{"usage"}, set_flag<&Options::help>},
    {{"version", 'V', nullptr, nullptr, "Show the version of Slurm that this follows"}, set_flag<&Options::version>},
});

// As in Slurm, what is not running earns a complaint, and the command still succeeds.
void complain(std::string_view words, std::string_view remedy = {}) {
  print_error(fmt::format("sstat: error: {}", words));
  print_hint(remedy);
}

std::vector<NodeSample> unfinished_nodes(const ShownStep& shown) {
  if (!shown.step) return {{.node = shown.nodes().front(), .ranks = {0}}};
  std::vector<NodeSample> nodes;
  for (const StepShare& share : shown.step->shares) {
    if (!share.released && !share.ranks.empty()) nodes.push_back({share.node, share.ranks});
  }
  return nodes;
}

// Asks each node once for all of a job's steps.
class Meter {
 public:
  // Without the nodes on which the step has yet to begin, or has just ended.
  Result<std::vector<NodeSample>> measure(const ShownStep& step) {
    std::vector<NodeSample> nodes;
    for (NodeSample& node : unfinished_nodes(step)) {
      const auto [known, is_new] = answers_.try_emplace({step.job->id, node.node});
      if (is_new) {
        auto answer = fetch(MeasureJob{step.job->id, node.node},
                            fmt::format("sstat: error: cannot measure job {} on {}", step.job->id, node.node));
        if (!answer && !has_ended(answer.error().code)) return fail(answer.error());
        if (answer) known->second = std::move(answer->steps);
      }
      const auto measured = std::ranges::find(known->second, step.id(), &Measurement::step);
      if (measured == known->second.end()) continue;
      node.measured = *measured;
      nodes.push_back(std::move(node));
    }
    return nodes;
  }

 private:
  static bool has_ended(Errc code) { return code == Errc::job_finished || code == Errc::job_not_running; }

  std::map<std::pair<JobId, std::string>, std::vector<Measurement>> answers_;
};

std::vector<ShownStep> choose_steps(const Options& options, const StepRef& ref, const JobList& list) {
  std::vector<ShownStep> chosen;
  for (const Job& job : list.jobs) {
    for (const ShownStep& step : steps_of(list, job)) {
      const bool is_meant = ref.step.empty() ? options.all_steps || step.id() : ref.step == step.label();
      if (!is_meant || !step.is_running()) continue;
      chosen.push_back(step);
      if (!options.all_steps) break;
    }
  }
  return chosen;
}

bool runs_script(const Job& job) {
  return job.spec->kind == JobKind::batch && job.state == JobState::running;
}

Result<> print_steps(const Options& options, const Columns& columns, const StepRef& ref, Meter& meter) {
  const std::string job = to_string(ref.job);
  const auto list = fetch(ListJobs{.filter = {.jobs = {ref.job}}, .with_steps = true},
                          "sstat: error: couldn't get steps for job " + job);
  TRY(list);
  if (list->jobs.empty()) {
    complain("couldn't get steps for job " + job, "sacct shows jobs that have ended");
    return {};
  }

  bool printed = false;
  for (const ShownStep& step : choose_steps(options, ref, *list)) {
    auto nodes = meter.measure(step);
    TRY(nodes);
    if (nodes->empty()) continue;
    const auto unit = options.no_convert ? std::optional(SizeUnit::bytes) : std::nullopt;
    print(line_of(columns, {step, *std::move(nodes), unit}));
    printed = true;
  }
  if (printed) return {};
  if (!ref.step.empty()) {
    complain(fmt::format("StepId={}.{} not found running.", job, ref.step), "sacct shows steps that have ended");
  } else if (!options.all_steps && std::ranges::any_of(list->jobs, runs_script)) {
    print_hint(fmt::format("only the batch script runs, which is the step {}.batch", job));
  } else {
    complain("No steps running for job " + job);
  }
  return {};
}

Result<> run(Arguments arguments) {
  Options options;
  const auto operands = read_options(kProgram, kOptions, arguments, options);
  TRY(operands);
  for (const std::string& operand : *operands) {
    TRY(add_steps(options, operand));
  }
  if (kProgram.print_about(options, syntax_of(kOptions))) return {};
  if (options.list_fields) {
    print(list_field_names(headings()));
    return {};
  }

  const auto columns =
      Columns::parse(options.format.empty() ? kDefaultFields : options.format, headings(), options.delimiter);
  if (!columns) return kProgram.error(columns.error().problem, "sstat --helpformat lists the fields");
  if (options.steps.empty()) return kProgram.error("You didn't give me any jobs to stat.", "name them with -j");
  if (!options.no_header) print(columns->header());
  Meter meter;
  for (const StepRef& ref : options.steps) {
    TRY(print_steps(options, *columns, ref, meter));
  }
  return {};
}

}  // namespace
}  // namespace stat

int sstat(Arguments arguments) {
  return exit_status(stat::run(arguments));
}

}  // namespace slipway::cli::slurm
