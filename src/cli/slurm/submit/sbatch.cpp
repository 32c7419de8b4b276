#include <fmt/core.h>

#include <cstdio>

#include "cli/common/console.hpp"
#include "cli/slurm/commands.hpp"
#include "cli/slurm/submit/submission.hpp"
#include "cli/slurm/submit/submitter.hpp"
#include "cli/slurm/syntax/clusters.hpp"
#include "cli/slurm/wording.hpp"
#include "client/client.hpp"
#include "os/host.hpp"

namespace slipway::cli::slurm {
namespace {

constexpr std::string_view kProgram = "sbatch";
constexpr std::string_view kRefused = "Batch job submission failed";

std::string help() {
  return fmt::format(
      "Usage: sbatch [OPTION...] [SCRIPT [ARGUMENT...]]\n\n"
      "Submits a job script, which is read from standard input if none is named. Options may also be given on\n"
      "#SBATCH lines before its first command; 'slipway check SCRIPT' shows how those are understood.\n\n{}",
      describe_options(syntax_of(batch_options().rows())));
}

void print_id(const BatchDraft& draft, const Submitted& job) {
  std::string line = fmt::format("{}{}", draft.parsable ? "" : "Submitted batch job ", job.id);
  if (!draft.request.clusters.empty()) line += (draft.parsable ? ";" : " on cluster ") + job.cluster;
  print(line + '\n');
}

// Outlasts any outage, since the job does.
int await(const Client& client, JobId job) {
  std::fflush(stdout);
  bool warned = false;
  while (true) {
    const auto outcome = client.call(AwaitJob{job});
    if (outcome && outcome->finished) return outcome->succeeded ? 0 : std::max(outcome->exit.code, 1);
    if (outcome) continue;
    if (outcome.error().code != Errc::unreachable && outcome.error().code != Errc::outcome_unknown) {
      return report_rejection(kProgram, fmt::format("sbatch: error: Cannot wait for job {}", job), outcome.error());
    }
    if (!std::exchange(warned, true)) print_hint("the controller does not answer; still waiting for the job");
    os::pause_for(Seconds{1});
  }
}

int submit(const BatchDraft& draft) {
  const Client client;  // Finds the cluster as the user who typed the command.
  if (const auto assumed = assume_identity(draft); !assumed) return report(kProgram, {assumed.error()});

  const auto job = client.call(draft.request);
  if (!job) return turn_down(kProgram, kRefused, draft.request, job.error());
  pass_on_messages(kProgram, draft, *job);
  check_clusters(kProgram, join(draft.request.clusters, ","), job->cluster);
  if (draft.request.test_only) {
    if (!draft.quiet) print_forecast(kProgram, *job);
    return 0;
  }
  if (!draft.quiet) print_id(draft, *job);
  return draft.wait ? await(client, job->id) : 0;
}

}  // namespace

int sbatch(Arguments arguments) {
  Submission submission;
  const auto refusal = submission.prepare(arguments);
  const BatchDraft& draft = submission.draft();
  if (refusal) {
    const int status = is_found_by_controller(refusal->error)
                           ? turn_down(kProgram, kRefused, draft.request, refusal->error)
                           : report(kProgram, *refusal);
    print_place(*refusal, submission.script_name());
    return status;
  }
  if (draft.help || draft.version) {
    print(draft.help ? help() : std::string(kVersionLine));
    return 0;
  }
  announce(kProgram, draft, submission.choices());
  return submit(draft);
}

}  // namespace slipway::cli::slurm
