#include "cli/native/simulation/report.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <set>
#include <utility>

#include "cli/common/json.hpp"
#include "os/fd.hpp"
#include "sim/summary.hpp"

namespace slipway::cli::native {
namespace {

using sim::format_count;
using sim::format_span;

constexpr std::string_view kRow = "{:12}{:>10}{:>11}{:>10}{:>10}{:>10}{:>10}{:>13}\n";
constexpr std::string_view kEraseLine = "\r\x1B[K";
constexpr std::size_t kBarWidth = 40;

std::string counted(std::uint64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", format_count(count), noun, count == 1 ? "" : "s");
}

std::string list_omissions(std::string_view heading, const sim::Omissions& omissions) {
  std::string text = omissions.empty() ? "" : fmt::format("\n{}:\n", heading);
  for (const auto& [cause, count] : omissions) {
    text += fmt::format("{:>9}  {}\n", format_count(count), cause);
  }
  return text;
}

std::string row_of(const sim::Schedule& schedule) {
  const sim::Summary summary = sim::summarize(schedule);
  if (summary.jobs == 0) return fmt::format(kRow, schedule.name, 0, "-", "-", "-", "-", "-", "-");
  return fmt::format(kRow, schedule.name, format_count(summary.jobs), format_span(summary.mean_wait),
                     format_span(summary.median_wait), format_span(summary.p95_wait), format_span(summary.longest_wait),
                     fmt::format("{:.1f}", summary.mean_slowdown), fmt::format("{:.1f}%", 100 * summary.utilisation));
}

void add_omissions(JsonWriter& json, std::string_view key, const sim::Omissions& omissions) {
  json.key(key).begin_object();
  for (const auto& [cause, count] : omissions) {
    json.field(cause, count);
  }
  json.end();
}

}  // namespace

std::string describe(const Study& study, std::span<const sim::Schedule> schedules) {
  const std::vector<sim::Arrival>& arrivals = study.workload.arrivals;
  std::set<Uid> users;
  for (const sim::Arrival& arrival : arrivals) {
    users.insert(arrival.spec->owner.uid);
  }
  return fmt::format("{} of {} over {}, on {}", counted(arrivals.size(), "job"), counted(users.size(), "user"),
                     format_span(sim::in_seconds(arrivals.back().at - arrivals.front().at)),
                     counted(schedules.back().cpus, "CPU"));
}

std::string text_report(const Study& study, std::span<const sim::Schedule> schedules) {
  std::string text = fmt::format("{}: {}\n\n", study.title, describe(study, schedules));
  text += fmt::format(kRow, "", "Jobs", "Mean wait", "Median", "95%", "Longest", "Slowdown", "Utilisation");
  for (const sim::Schedule& schedule : schedules) {
    text += row_of(schedule);
  }
  text += list_omissions("Skipped records", study.workload.skipped);
  for (const sim::Schedule& schedule : schedules) {
    sim::Omissions failures = schedule.unserved;
    if (schedule.cut_short != 0) failures["cut short by a time limit or preemption"] = schedule.cut_short;
    text += list_omissions(fmt::format("Not run to their end ({})", schedule.name), failures);
  }
  return text;
}

std::string json_report(const Study& study, std::span<const sim::Schedule> schedules) {
  JsonWriter json;
  json.begin_object().field("workload", study.title).field("jobs", study.workload.arrivals.size());
  add_omissions(json, "skipped", study.workload.skipped);
  json.key("schedules").begin_array();
  for (const sim::Schedule& schedule : schedules) {
    const sim::Summary summary = sim::summarize(schedule);
    json.begin_object().field("name", schedule.name).field("cpus", schedule.cpus).field("jobs", summary.jobs);
    json.field("mean_wait", summary.mean_wait).field("median_wait", summary.median_wait);
    json.field("p95_wait", summary.p95_wait).field("longest_wait", summary.longest_wait);
    json.field("mean_bounded_slowdown", summary.mean_slowdown).field("utilisation", summary.utilisation);
    json.field("cut_short", schedule.cut_short);
    add_omissions(json, "unserved", schedule.unserved);
    json.end();
  }
  return json.end().end().text();
}

ProgressBar::ProgressBar(std::string label, std::size_t total)
    : label_(std::move(label)), total_(total), on_terminal_(::isatty(STDERR_FILENO) != 0) {}

ProgressBar::~ProgressBar() {
  if (shown_percent_) (void)os::write_all(STDERR_FILENO, kEraseLine);
}

void ProgressBar::show(std::size_t done) {
  const std::size_t percent = 100 * done / total_;
  if (!on_terminal_ || std::exchange(shown_percent_, percent) == percent) return;
  const std::string bar(kBarWidth * percent / 100, '#');
  (void)os::write_all(STDERR_FILENO, fmt::format("\r{:12}[{:.<{}}] {:3}%", label_, bar, kBarWidth, percent));
}

}  // namespace slipway::cli::native
