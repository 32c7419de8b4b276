#include <fmt/core.h>
#include <unistd.h>

#include <array>
#include <set>

#include "base/text.hpp"
#include "cli/common/console.hpp"
#include "cli/common/subcommand.hpp"
#include "cli/native/time_options.hpp"
#include "cli/native/watch/choosing.hpp"
#include "cli/native/watch/commands.hpp"
#include "cli/native/watch/endings.hpp"
#include "cli/native/watch/progress.hpp"
#include "client/history_pages.hpp"
#include "client/run_watch.hpp"
#include "os/host.hpp"
#include "os/users.hpp"

namespace slipway::cli::native {
namespace watching {
namespace {

using namespace std::chrono_literals;

constexpr int kCannotTell = 3;
constexpr int kTimedOut = 124;  // As with timeout(1).
constexpr Duration kLookInterval = 250ms;
constexpr Duration kQuietLookInterval = 10s;

constexpr About kAboutWait{
    "slipway wait",
    "Waits until the jobs have ended, or with none named, all of yours. A terminal shows their progress.\n"
    "Exits with 0 if all succeeded, 1 if not, 124 at the timeout, and 3 if it cannot find out.",
    "[JOB...]",
    "slipway wait $(sbatch --parsable --array=1-500 sweep.sh) && ./collect\n"
    "slipway wait # For all of yours\n"
    "slipway wait 7 8_3 --timeout 2:00:00"};

struct WaitOptions {
  os::ClusterDir dir;
  std::vector<JobRef> jobs;
  Seconds timeout = kUnlimited;
  bool quiet = false;
  bool json = false;
};

constexpr auto kWaitOptions = std::to_array<Option<WaitOptions>>({
    {{.name = "timeout", .letter = 't', .value = "TIME", .help = "Give up after MINUTES, MM:SS or HH:MM:SS"},
     set_parsed<&WaitOptions::timeout, parse_length_of_time>},
    {{.name = "quiet", .letter = 'q', .help = "Print nothing but errors"}, set_flag<&WaitOptions::quiet>},
    {{.name = "json", .help = "Print the outcome as JSON"}, set_flag<&WaitOptions::json>},
    kDirOption<WaitOptions>,
});

Result<> parse_wait_arguments(Arguments arguments, WaitOptions& options) {
  const auto operands = parse_options(kWaitOptions, arguments, options);
  TRY(operands);
  auto refs = parse_jobs(*operands);
  TRY(refs);
  options.jobs = *std::move(refs);
  if (options.quiet && options.json) return fail(Errc::invalid_input, "--quiet and --json do not go together");
  return {};
}

// Within a job, that job would wait for itself.
Result<std::vector<JobRef>> find_own_jobs(const Client& client) {
  const auto list = client.list_packed({{.users = {os::current_uid()}, .states = unfinished_states()}});
  TRY(list);
  const auto around =
      os::environment_variable("SLURM_JOB_ID").value_or(os::environment_variable("JOB_ID").value_or(""));
  const JobRef self{JobId{parse_number<std::uint64_t>(around).value_or(0)}};
  std::set<JobId> families;
  JobId own_family{};
  TRY(for_each_job(*list, [&](const Job& job) {
    families.insert(job.family());
    if (refers_to(self, job)) own_family = job.family();
  }));
  families.erase(own_family);

  std::vector<JobRef> refs(families.size());
  std::ranges::transform(families, refs.begin(), [](JobId id) { return JobRef{id}; });
  return refs;
}

class Vigil {
 public:
  Vigil(const WaitOptions& options, std::vector<JobRef> jobs, Duration deadline)
      : dir_(options.dir), client_(options.dir), jobs_(std::move(jobs)), deadline_(deadline) {
    client_.patience(Duration{0});
    if (!options.quiet && Display::of(STDERR_FILENO).redraws) line_.emplace();
  }

  // Until all `total` have ended or the time is up, through any absence of the daemons.
  Result<> keep(std::uint64_t total) {
    while (os::uptime() < deadline_) {
      const Duration began = os::uptime();
      const auto progress = look(total);
      if (!progress && progress.error().code != Errc::unreachable) return fail(progress.error());
      if (progress && !progress->telling) break;
      if (line_) progress ? line_->update(*progress) : line_->show(StyledText("The controller is away", Style::red));
      rest(progress ? std::optional(progress->telling->family()) : std::nullopt, os::uptime() - began);
    }
    return {};
  }

 private:
  std::uint64_t tasks_in(const Job& job) const {
    return job.array && !job.task() ? narrowed_to(jobs_, job).array->tasks.size() : 1;
  }

  Result<Progress> look(std::uint64_t total) {
    const auto list = client_.list_packed({{.jobs = jobs_, .states = unfinished_states()}});
    TRY(list);
    Progress progress{.total = total, .now = list->now};
    TRY(for_each_job(*list, [&](const Job& job) {
      const bool is_first_to_run = job.holds_resources() && progress.running == 0;
      if (!progress.telling || is_first_to_run) progress.telling = job;
      (job.holds_resources() ? progress.running : progress.waiting) += tasks_in(job);
    }));
    if (line_ && progress.telling && progress.ended() != ended_) TRY(count_unsuccessful());
    ended_ = progress.ended();
    progress.unsuccessful = unsuccessful_;
    return progress;
  }

  Result<> count_unsuccessful() {
    using enum JobState;
    const JobFilter filter{.jobs = jobs_,
                           .states = {failed, cancelled, timeout, node_fail, out_of_memory, deadline, preempted}};
    unsuccessful_ = 0;
    return for_each_page(client_, {filter}, [&](const JobList& page) {
      for (const Job& job : page.jobs) {
        unsuccessful_ += tasks_in(job);
      }
    });
  }

  // The controller tells of the end of a whole job at once. Only progress and single tasks need looking for, and that
  // takes at most a tenth of the time.
  void rest(std::optional<JobId> unfinished, Duration cost_of_look) {
    const bool names_tasks = std::ranges::any_of(jobs_, [](const JobRef& ref) { return ref.tasks.has_value(); });
    const Duration interval = line_ || names_tasks || !unfinished ? kLookInterval : kQuietLookInterval;
    const Duration earliest = std::min(os::uptime() + cost_of_look, deadline_);
    Duration until = std::min(os::uptime() + std::max(interval, cost_of_look * 10), deadline_);
    if (unfinished && unfinished != watched_) watch_.emplace(dir_, AwaitJob{*unfinished});
    watched_ = unfinished;
    while (os::uptime() < until) {
      os::Poller poller;
      poller.wake_at(until);
      if (unfinished) {
        watch_->watch(poller, [&](const Result<JobOutcome>& outcome) {
          if (!outcome || outcome->finished) until = earliest;
        });
      }
      poller.wait();
    }
  }

  os::ClusterDir dir_;
  Client client_;
  std::vector<JobRef> jobs_;
  Duration deadline_;
  std::optional<ProgressLine> line_;
  std::uint64_t ended_ = 0;
  std::uint64_t unsuccessful_ = 0;
  std::optional<JobId> watched_;
  std::optional<Watch<AwaitJob>> watch_;
};

Result<Endings> await_endings(const WaitOptions& options) {
  const Duration deadline = os::uptime() + options.timeout;
  Client client(options.dir);
  const auto jobs = options.jobs.empty() ? find_own_jobs(client) : options.jobs;
  TRY(jobs);
  auto endings = fetch_endings(client, *jobs);
  // A job may be requeued just after it has ended.
  while (endings && score_of(*endings).unfinished != 0 && os::uptime() < deadline) {
    TRY(Vigil(options, *jobs, deadline).keep(score_of(*endings).total));
    endings = fetch_endings(client, *jobs);
    while (!endings && endings.error().code == Errc::unreachable && os::uptime() < deadline) {
      os::pause_for(kLookInterval);
      endings = fetch_endings(client, *jobs);
    }
  }
  return endings;
}

}  // namespace
}  // namespace watching

int wait(Arguments arguments) {
  using namespace watching;
  if (show_help(kAboutWait, syntax_of(kWaitOptions), arguments)) return 0;
  WaitOptions options{os::ClusterDir::for_clients()};
  const Result<> parsed = parse_wait_arguments(arguments, options);
  if (!parsed) return report_failure(kAboutWait, parsed.error(), 2);
  const auto endings = await_endings(options);
  if (!endings) return report_failure(kAboutWait, endings.error(), kCannotTell);

  if (options.json) {
    print(endings_json(*endings));
  } else if (!options.quiet) {
    endings->empty() ? print("You have no jobs to wait for.\n") : print_endings(*endings, Display::of(STDOUT_FILENO));
  }
  const Score score = score_of(*endings);
  if (score.unfinished != 0) return report_failure(kAboutWait, {.problem = "the time is up"}, kTimedOut);
  return score.succeeded == score.total ? 0 : 1;
}

}  // namespace slipway::cli::native
