#include <fmt/core.h>
#include <unistd.h>

#include <array>

#include "base/host_list.hpp"
#include "base/text.hpp"
#include "cli/common/console.hpp"
#include "cli/common/json.hpp"
#include "cli/common/subcommand.hpp"
#include "cli/native/time_options.hpp"
#include "cli/native/watch/choosing.hpp"
#include "cli/native/watch/commands.hpp"
#include "cli/native/watch/job_rows.hpp"
#include "client/history_pages.hpp"
#include "os/host.hpp"
#include "os/users.hpp"

namespace slipway::cli::native {
namespace watching {
namespace {

constexpr About kAboutJobs{"slipway jobs",
                           "Lists the jobs that run or wait, or the named ones however they stand.\n"
                           "Tasks of an array that stand alike share a line.",
                           "[JOB...]",
                           "slipway jobs --me # Yours\n"
                           "slipway jobs --me --state failed --since today # What has gone wrong\n"
                           "slipway jobs 7 --tasks # Each task of an array\n"
                           "slipway jobs --json | jq '.jobs[].name'"};

constexpr auto kStateWords =
    std::to_array<std::string_view>({"running", "stopped", "suspended", "ending", "waiting", "held", "stuck", "error",
                                     "succeeded", "failed", "cancelled", "preempted"});
constexpr auto kEndWords = std::span(kStateWords).last(4);

struct JobsOptions {
  os::ClusterDir dir;
  JobFilter filter;
  std::vector<std::string> states;
  std::optional<Instant> since;
  bool with_ended = false;
  bool each_task = false;
  bool json = false;
};

Result<> add_users(JobsOptions& options, std::string_view list) {
  for (const std::string_view name : split(list, ',')) {
    const auto user = os::parse_user(std::string(name));
    if (!user) return fail(Errc::unknown_user, fmt::format("there is no user '{}'", name));
    options.filter.users.push_back(*user);
  }
  return {};
}

Result<> add_me(JobsOptions& options, std::string_view /*value*/) {
  options.filter.users.push_back(os::current_uid());
  return {};
}

template <auto List>
Result<> add_names(JobsOptions& options, std::string_view list) {
  for (const std::string_view name : split(list, ',')) {
    (options.filter.*List).emplace_back(name);
  }
  return {};
}

Result<> add_hosts(JobsOptions& options, std::string_view list) {
  const auto names = expand_hosts(list);
  TRY(names);
  return add_names<&JobFilter::nodes>(options, join(*names, ","));
}

Result<> add_states(JobsOptions& options, std::string_view list) {
  for (const std::string_view entry : split(list, ',')) {
    const std::string word = to_lower(entry);
    if (!contains(kStateWords, word)) {
      const std::vector<std::string> words(kStateWords.begin(), kStateWords.end());
      return no_such("state", word, kStateWords, "choose from " + join(words, ", "));
    }
    options.states.push_back(word);
    options.with_ended = options.with_ended || contains(kEndWords, word);
  }
  return {};
}

constexpr auto kJobsOptions = std::to_array<Option<JobsOptions>>({
    {{.name = "me", .letter = 'm', .help = "Only your own"}, add_me},
    {{.name = "user", .letter = 'u', .value = "USERS", .help = "Only theirs"}, add_users},
    {{.name = "state", .letter = 's', .value = "STATES", .help = "Only in these, as in running,waiting or failed"},
     add_states},
    {{.name = "partition", .letter = 'p', .value = "NAMES", .help = "Only in these partitions"},
     add_names<&JobFilter::partitions>},
    {{.name = "account", .letter = 'A', .value = "NAMES", .help = "Only of these accounts"},
     add_names<&JobFilter::accounts>},
    {{.name = "name", .letter = 'n', .value = "NAMES", .help = "Only with these names"}, add_names<&JobFilter::names>},
    {{.name = "node", .letter = 'w', .value = "NODES", .help = "Only on these nodes"}, add_hosts},
    {{.name = "all", .letter = 'a', .help = "Also those that ended in the last 24 hours"},
     set_flag<&JobsOptions::with_ended>},
    {{.name = "since", .value = "TIME", .help = "Also those that ended since, as in today or now-2hours"},
     set_parsed<&JobsOptions::since, parse_past_time>},
    {{.name = "tasks", .letter = 't', .help = "A line for each task of an array"}, set_flag<&JobsOptions::each_task>},
    {{.name = "json", .help = "Print JSON"}, set_flag<&JobsOptions::json>},
    kDirOption<JobsOptions>,
});

Result<> parse_jobs_arguments(Arguments arguments, JobsOptions& options) {
  const auto operands = parse_options(kJobsOptions, arguments, options);
  TRY(operands);
  auto refs = parse_jobs(*operands);
  TRY(refs);
  options.filter.jobs = *std::move(refs);
  if (options.with_ended && !options.since && operands->empty()) options.since = os::now() - std::chrono::days{1};
  return {};
}

Result<> check_choice(const Client& client, const JobFilter& filter) {
  for (const JobRef& ref : filter.jobs) {
    const auto record = client.call(ListHistory{.filter = {.jobs = {{ref.id}}}, .limit = 1});
    TRY(record);
    if (record->jobs.empty()) return fail(Errc::unknown_job, fmt::format("there is no job {}", ref.id));
  }
  if (filter.partitions.empty() && filter.nodes.empty()) return {};
  const auto cluster = client.call(DescribeCluster{});
  TRY(cluster);
  TRY(check_partitions(filter.partitions, *cluster));
  return check_nodes(filter.nodes, *cluster);
}

// Only the queue knows priorities and expected starts, and only the history has all that have ended. The queue is read
// first, so that a job which ends meanwhile is not missed.
Result<> for_each_chosen(const JobsOptions& options, const std::function<void(const Job&, Instant now)>& take) {
  const Client client(options.dir);
  const std::vector<JobRef>& refs = options.filter.jobs;
  const auto offer = [&](const Job& job, Instant now) {
    if (!options.states.empty() && !contains(options.states, standing_of(job).word)) return;
    refs.empty() ? take(job, now) : take(narrowed_to(refs, job), now);
  };
  const bool with_history = options.since || !refs.empty();
  std::vector<JobId> unfinished;

  ListJobs queue{options.filter};
  queue.filter.states = unfinished_states();
  const auto list = client.list_packed(queue);
  TRY(list);
  TRY(for_each_job(*list, [&](const Job& job) {
    if (with_history) unfinished.push_back(job.id);
    offer(job, list->now);
  }));
  if (!with_history) return {};
  return for_each_page(client, {.filter = options.filter, .since = options.since}, [&](const JobList& page) {
    for (const Job& job : page.jobs) {
      if (job.finished() && !std::ranges::binary_search(unfinished, job.id)) offer(job, page.now);
    }
  });
}

void add_time(JsonWriter& json, std::string_view key, std::optional<Instant> instant) {
  json.key(key);
  instant ? json.value(unix_seconds(*instant)) : json.null();
}

void add_job(JsonWriter& json, const Job& job, Instant now) {
  const JobSpec& spec = *job.spec;
  const std::optional<IndexSet> tasks = job.array ? std::optional(job.array->tasks) : std::nullopt;
  json.begin_object().field("job", to_string(JobRef{job.family(), tasks}));
  json.field("id", std::to_underlying(job.family())).field("tasks", tasks ? tasks->size() : 1);
  json.field("name", spec.name).field("user", spec.owner.name).field("account", spec.account);
  json.field("partition", job.partition).field("qos", spec.qos).field("comment", spec.comment);
  json.field("state", state_name(job.shown_state())).field("status", standing_of(job).word);
  json.field("reason", remark_on(job, now)).field("priority", job.priority);
  json.field("node_count", job.size.nodes).field("nodes", node_names(job.allocation)).field("cpus", job.size.cpus);
  json.field("memory_mib", job.size.total_memory.count).field("gpus", count_gres(job.size.total_gres, kGpu));
  json.field("elapsed", job.elapsed(now).count()).key("time_limit");
  job.time_limit == kUnlimited ? json.null() : json.value(job.time_limit.count());
  add_time(json, "submitted", job.submitted);
  add_time(json, "expected_start", job.expected_start);
  add_time(json, "started", job.started);
  add_time(json, "ended", job.ended);
  job.finished() ? json.field("exit_code", job.exit.code) : json.key("exit_code").null();
  job.finished() ? json.field("signal", job.exit.signal) : json.key("signal").null();
  json.end();
}

Result<> print_jobs_json(const JobsOptions& options) {
  JsonWriter json;
  json.begin_object().key("jobs").begin_array();
  TRY(for_each_chosen(options, [&](const Job& job, Instant now) {
    if (options.each_task && job.array) {
      Job single = job;
      for (const std::uint32_t task : job.array->tasks.to_vector()) {
        single.array->tasks = IndexSet(task);
        add_job(json, single, now);
      }
    } else {
      add_job(json, job, now);
    }
    print(json.take_text());
  }));
  print(json.end().end().text());
  return {};
}

Result<> print_jobs_table(const JobsOptions& options) {
  JobRows gathered(options.each_task);
  TRY(for_each_chosen(options, [&](const Job& job, Instant now) { gathered.add(job, now); }));
  const std::vector<JobRow> rows = gathered.take_sorted();

  const Display display = Display::of(STDOUT_FILENO);
  if (display.is_terminal && rows.empty()) {
    const bool only_unfinished = !options.since && options.filter.jobs.empty();
    print(only_unfinished ? "No jobs. With --all, this also lists those that ended lately.\n" : "No jobs.\n");
    return {};
  }
  print_table({job_columns(), rows.size(), [&](std::size_t index) { return job_cells(rows[index]); }}, display);
  if (display.is_terminal && rows.size() > 1) {
    print("\n");
    print_line(count_states(rows), display);
  }
  return {};
}

Result<> list_jobs(const JobsOptions& options) {
  TRY(check_choice(Client(options.dir), options.filter));
  return options.json ? print_jobs_json(options) : print_jobs_table(options);
}

}  // namespace
}  // namespace watching

int jobs(Arguments arguments) {
  using namespace watching;
  if (show_help(kAboutJobs, syntax_of(kJobsOptions), arguments)) return 0;
  JobsOptions options{os::ClusterDir::for_clients()};
  const Result<> parsed = parse_jobs_arguments(arguments, options);
  if (!parsed) return report_failure(kAboutJobs, parsed.error(), 2);
  const Result<> done = list_jobs(options);
  return done ? 0 : report_failure(kAboutJobs, done.error(), 1);
}

}  // namespace slipway::cli::native
