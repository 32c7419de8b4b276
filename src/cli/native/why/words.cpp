#include "cli/native/why/words.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <vector>

#include "base/text.hpp"
#include "model/job_filter.hpp"
#include "os/users.hpp"

namespace slipway::cli::native::explaining {
namespace {

struct Unit {
  Seconds length;
  std::string_view name;
};

constexpr std::array kUnits{Unit{std::chrono::days{1}, "day"}, Unit{std::chrono::hours{1}, "hour"},
                            Unit{std::chrono::minutes{1}, "minute"}, Unit{Seconds{1}, "second"}};

std::string failure_text(const Job& job) {
  if (job.reason == Reason::launch_failed) return "could not be launched";
  if (job.exit.signal != 0) return fmt::format("was killed by signal {}", job.exit.signal);
  return fmt::format("failed with exit code {}", job.exit.code);
}

std::string cancellation_text(const Job& job) {
  if (job.reason == Reason::dependency_never_satisfied) return "was cancelled, since its dependency could not be met";
  return job.cancelled_by ? "was cancelled by " + os::user_name(*job.cancelled_by) : "was cancelled";
}

}  // namespace

std::string counted(std::uint64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string listed(std::span<const std::string> items) {
  if (items.size() < 2) return join(items, "");
  return fmt::format("{} and {}", join(items.first(items.size() - 1), ", "), items.back());
}

std::string span_text(Duration span) {
  // Seconds would only distract from minutes.
  const Seconds whole = span < std::chrono::minutes{1} ? whole_seconds(span) : round<std::chrono::minutes>(span);
  const auto* const unit = std::ranges::find_if(kUnits, [&](const Unit& each) { return whole >= each.length; });
  if (unit == kUnits.end()) return "less than a second";
  std::string larger = counted(whole / unit->length, unit->name);
  if (unit->length == Seconds{1}) return larger;
  const Unit& next = *std::next(unit);
  const auto rest = whole % unit->length / next.length;
  return rest == 0 ? larger : fmt::format("{} {}", larger, counted(rest, next.name));
}

std::string moment_text(Instant moment, Instant now) {
  const std::string stamp = format_instant(moment);
  const std::string date = stamp.substr(0, stamp.find('T'));
  const std::string clock = stamp.substr(date.size() + 1, 5);
  const std::string distance = moment > now ? "in " + span_text(moment - now) : span_text(now - moment) + " ago";
  return fmt::format("{}{} ({})", format_instant(now).starts_with(date) ? "" : date + " ", clock, distance);
}

std::string amount_text(std::string_view tres, std::uint64_t count) {
  if (tres == kCpuTres) return counted(count, "CPU");
  if (tres == kMemoryTres) return format_size(Mebibytes{count}) + " of memory";
  if (tres == kNodeTres) return counted(count, "node");
  if (tres.starts_with(kLicensePrefix)) {
    return counted(count, fmt::format("{} licence", tres.substr(kLicensePrefix.size())));
  }
  if (tres.starts_with(kGresPrefix)) tres.remove_prefix(kGresPrefix.size());
  const auto parts = split(tres, ':');
  if (parts.front() != kGpu) return fmt::format("{} of {}", count, tres);
  return counted(count, parts.size() == 1 ? "GPU" : fmt::format("{} GPU", parts.back()));
}

std::string request_text(const Job& job) {
  const JobSize& size = job.size;
  const bool whole_nodes = job.spec->resources.sharing == Sharing::exclusive;
  std::vector<std::string> parts{counted(size.nodes, whole_nodes ? "whole node" : "node")};
  if (!whole_nodes) parts.push_back(amount_text(kCpuTres, size.cpus));
  if (size.total_memory.count != 0) parts.push_back(amount_text(kMemoryTres, size.total_memory.count));
  for (const auto& [name, type, count] : size.total_gres) {
    parts.push_back(amount_text(type.empty() ? name : fmt::format("{}:{}", name, type), count));
  }
  if (job.time_limit == kUnlimited) return listed(parts) + ", with no time limit";
  return fmt::format("{}, for up to {}", listed(parts), span_text(job.time_limit));
}

std::string state_text(const Job& job) {
  switch (job.shown_state()) {
    case JobState::pending:
      return job.hold == Hold::none ? "is waiting" : "is held";
    case JobState::running:
      return "is running";
    case JobState::suspended:
      return "is suspended";
    case JobState::completing:
      return "is being cleared up";
    case JobState::completed:
      return "succeeded";
    case JobState::failed:
      return failure_text(job);
    case JobState::cancelled:
      return cancellation_text(job);
    case JobState::timeout:
      return "ran out of time";
    case JobState::node_fail:
      return "ended when a node failed";
    case JobState::out_of_memory:
      return "ran out of memory";
    case JobState::deadline:
      return "could not end by its deadline";
    case JobState::requeued:
      return "was requeued";
    case JobState::preempted:
      return "was ended to make room for a more important job";
  }
  return "is in an unknown state";
}

std::string command_id(const Job& job) {
  if (!job.array || job.array->tasks.size() == job.array->count) return fmt::format("{}", job.family());
  const std::string id = to_string(JobRef{job.array->id, job.array->tasks});
  return id.contains('[') ? fmt::format("'{}'", id) : id;
}

std::string update_command(const Job& job, std::string_view change) {
  return fmt::format("scontrol update JobId={} {}", command_id(job), change);
}

}  // namespace slipway::cli::native::explaining
