#include "cli/native/simulation/study.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>

#include "base/saved_text.hpp"
#include "cli/common/console.hpp"
#include "cli/native/simulation/unpack.hpp"
#include "config/config.hpp"
#include "os/files.hpp"
#include "sim/history.hpp"

namespace slipway::cli::native {
namespace {

// Some 20 million jobs.
constexpr std::size_t kLargestTrace = std::size_t{2} << 30;
constexpr std::uint32_t kJobsInPage = 5000;

Failure about(std::string_view name, const Error& error) {
  return fail(error.code, fmt::format("{}: {}", name, error.problem), error.remedy);
}

Result<Settings> proposed_settings(const std::string& path) {
  const auto loaded = slipway::config::load(path, [](const std::string& file) { return os::read_file(file); });
  TRY(loaded);
  for (const std::string& warning : loaded->warnings) {
    print_error(fmt::format("slipway simulate: warning: {}", warning));
  }
  return loaded->settings;
}

Result<sim::Workload> read_history(const Client& client, std::optional<Instant> since, std::optional<Instant> until) {
  sim::Workload workload;
  for (std::optional<JobId> after = JobId{}; after;) {
    const auto page = client.call(ListHistory{.since = since, .until = until, .after = *after, .limit = kJobsInPage});
    TRY(page);
    for (const Job& job : page->jobs) {
      const Instant eligible = job.eligible.value_or(job.submitted);
      if (eligible >= since.value_or(eligible) && eligible <= until.value_or(eligible)) sim::add_job(workload, job);
    }
    after = page->more_after;
  }
  if (workload.arrivals.empty()) {
    return fail(Errc::invalid_input, "the history has no finished job to replay",
                "'sacct --allusers --starttime=TIME' lists the history");
  }
  std::ranges::stable_sort(workload.arrivals, {}, &sim::Arrival::at);
  return workload;
}

}  // namespace

Result<Study> study_trace(const std::string& path, const sim::TraceOptions& options) {
  const bool is_piped = path == "-";
  auto bytes = is_piped ? os::read_all(STDIN_FILENO, kLargestTrace) : os::read_file(path, kLargestTrace);
  TRY(bytes);
  const std::string name(is_piped ? "standard input" : os::name_of(path));
  auto text = unpack(*std::move(bytes), kLargestTrace);
  if (!text) return about(name, text.error());
  if (is_utf16(*text)) return about(name, check_is_text(*text).error());
  *text = plain_text(*text);
  auto workload = sim::read_trace(*text, options);
  if (!workload) return about(name, workload.error());
  sim::Site site = sim::flat_machine(options.processors.value_or(workload->recorded_cpus));
  return Study{name, *std::move(workload), std::move(site), *std::move(text)};
}

Result<Study> study_history(const Client& client, std::optional<Instant> since, std::optional<Instant> until,
                            const std::string& config_path) {
  auto settings = proposed_settings(config_path);
  TRY(settings);
  if (!settings->job_submit_script.empty()) {
    print_error("slipway simulate: warning: job_submit.lua is not run again; jobs are replayed as they were accepted");
  }
  const auto cluster = client.call(DescribeCluster{});
  TRY(cluster);
  auto accounts = client.call(DescribeAccounts{});
  TRY(accounts);
  auto workload = read_history(client, since, until);
  TRY(workload);

  Study study{
      .title = fmt::format("History of {}", cluster->name),
      .workload = *std::move(workload),
      .site = {"proposed", *std::move(settings), std::move(accounts->accounts)},
  };
  for (const Node& node : cluster->nodes) {
    study.workload.recorded_cpus += node.settings.hardware.cpus;
    study.site.known_nodes.push_back(node.status);
  }
  return study;
}

}  // namespace slipway::cli::native
