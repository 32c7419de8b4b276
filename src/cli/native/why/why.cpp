#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <tuple>

#include "cli/common/console.hpp"
#include "cli/common/display.hpp"
#include "cli/common/subcommand.hpp"
#include "cli/native/commands.hpp"
#include "cli/native/job_lookup.hpp"
#include "cli/native/why/report.hpp"
#include "client/visit.hpp"

namespace slipway::cli::native {
namespace explaining {
namespace {

constexpr About kAboutWhy{"slipway why", "Says what a job is waiting for, when it should start, and what would help.",
                          "JOB",
                          "slipway why 7 # A job, or an array as a whole\n"
                          "slipway why 7_3 # One task"};

struct WhyOptions {
  os::ClusterDir dir;
  bool json = false;
  JobRef job;
};

constexpr std::array kWhyOptions{
    kDirOption<WhyOptions>,
    Option<WhyOptions>{{.name = "json", .help = "Print JSON"}, set_flag<&WhyOptions::json>},
};

Result<> parse(Arguments arguments, WhyOptions& options) {
  const auto operands = parse_options(kWhyOptions, arguments, options);
  TRY(operands);
  if (operands->size() != 1) return fail(Errc::invalid_input, "name one job", "'squeue --me' lists yours");
  // What squeue shows for the waiting tasks of an array, "7_[4-9]", stands for the array.
  const auto job = parse_job(std::string_view(operands->front()).substr(0, operands->front().find("_[")));
  TRY(job);
  options.job = *job;
  return {};
}

// The job's records. Those of the history are needed only once all have finished.
Result<JobList> fetch_records(const Client& client, const JobRef& ref) {
  const JobFilter filter{.jobs = {ref}};
  auto list = client.call(ListJobs{filter});
  TRY(list);
  if (std::ranges::all_of(list->jobs, &Job::finished)) list = client.call(ListHistory{.filter = filter});
  TRY(list);
  if (!list->jobs.empty()) return list;
  return fail(Errc::unknown_job, fmt::format("there is no job {}", to_string(ref)), "'squeue --me' lists yours");
}

// Of an array's tasks, the one to speak of: the first that waits, or else runs, or else has not succeeded.
const Job& most_telling(const std::vector<Job>& jobs) {
  return *std::ranges::min_element(jobs, {}, [](const Job& job) {
    return std::tuple(job.state != JobState::pending, job.finished(), job.state == JobState::completed,
                      job.hold != Hold::none, job.array ? job.array->tasks.front() : 0);
  });
}

std::map<std::string, std::uint64_t> tally(const std::vector<Job>& records) {
  std::map<std::string, std::uint64_t> tasks;
  const bool is_over = std::ranges::all_of(records, &Job::finished);
  std::uint64_t ended = records.front().array->count;
  for (const Job& job : records) {
    if (job.finished() && !is_over) continue;
    const std::string_view live = job.state == JobState::pending ? "waiting" : "running";
    const std::string_view outcome = job.state == JobState::completed ? "successful" : "unsuccessful";
    tasks[std::string(is_over ? outcome : live)] += job.array->tasks.size();
    ended -= job.array->tasks.size();
  }
  if (ended != 0) tasks["ended"] = ended;
  return tasks;
}

Result<Partition> fetch_partition(const Client& client, const Job& job) {
  if (!concerns_partition(job)) return Partition{};
  const auto cluster = client.call(DescribeCluster{});
  TRY(cluster);
  const auto found = std::ranges::find(cluster->partitions, job.partition, &Partition::name);
  if (found != cluster->partitions.end()) return *found;
  return fail(Errc::unknown_partition, fmt::format("partition {} has just been removed", job.partition), "try again");
}

Result<Explanation> fetch_facts(const Client& client, const Job& job, const JobRef& asked, Instant now) {
  if (job.state != JobState::pending) return Explanation{.job = job, .now = now};
  const auto first_task = job.array ? std::optional(IndexSet(job.array->tasks.front())) : std::nullopt;
  auto facts = client.call(ExplainJob{{job.family(), asked.tasks ? asked.tasks : first_task}});
  TRY(facts);
  // A task that was named alone may have no record of its own.
  if (asked.tasks && facts->job.array) {
    facts->job.array->tasks = *asked.tasks;
    facts->job.array->folded = false;
  }
  return facts;
}

}  // namespace

Result<Report> investigate(const Client& client, const JobRef& asked) {
  const auto list = fetch_records(client, asked);
  TRY(list);
  const Job& job = most_telling(list->jobs);
  const auto facts = fetch_facts(client, job, asked, list->now);
  TRY(facts);
  const auto partition = fetch_partition(client, facts->job);
  TRY(partition);

  Report report{*facts, cause_of(*facts, *partition)};
  if (job.array && !asked.tasks && asked.id == job.array->id) report.tasks = tally(list->jobs);
  return report;
}

}  // namespace explaining

int why(Arguments arguments) {
  using namespace explaining;
  if (show_help(kAboutWhy, syntax_of(kWhyOptions), arguments)) return 0;
  WhyOptions options{os::ClusterDir::for_clients()};
  if (const Result<> parsed = parse(arguments, options); !parsed) return report_failure(kAboutWhy, parsed.error(), 2);
  const auto report = investigate(Client(options.dir), options.job);
  if (!report) return report_failure(kAboutWhy, report.error(), 1);
  options.json ? print(report_json(*report)) : print_verbatim(report_text(*report, Display::of(STDOUT_FILENO).colour));
  return 0;
}

}  // namespace slipway::cli::native
