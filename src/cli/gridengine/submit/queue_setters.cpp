// The options about where and when a job runs.
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <unordered_set>

#include "base/text.hpp"
#include "cli/gridengine/submit/refusal.hpp"
#include "cli/gridengine/submit/setters.hpp"
#include "cli/gridengine/syntax/values.hpp"
#include "model/bounds.hpp"
#include "os/host.hpp"

namespace slipway::cli::gridengine::setters {
namespace {

constexpr std::int32_t kLowestPriority = -1023;
constexpr std::int32_t kHighestPriority = 1024;

void add_new_items(std::vector<std::string>& list, std::string_view text) {
  std::vector<std::string> items = split_items(text);
  std::unordered_set<std::string_view> unlisted(items.begin(), items.end());
  for (const std::string& listed : list) {
    unlisted.erase(listed);
  }
  for (const std::string& item : items) {
    if (unlisted.erase(item) != 0) list.push_back(item);
  }
}

// With an empty list, qalter frees the job.
Result<> add_predecessors(const Draft& draft, std::vector<std::string>& list, std::string_view value,
                          std::string_view option) {
  if (split_items(value).empty() && draft.submitter != Submitter::qalter) return wrong_list("jid_hold", value, option);
  for (const std::string& job : split_items(value)) {
    const std::size_t digits = job.find_first_not_of("0123456789");
    if (digits == 0 || digits == std::string::npos) continue;
    return reject(fmt::format("denied: job \"{}\" not found", job), "name a whole job, by its id without tasks");
  }
  add_new_items(list, value);
  return {};
}

// "1,3" is a range too, being evenly spaced.
Result<IndexSet::Run> parse_task_list(std::string_view text) {
  if (!text.contains(',')) return parse_task_range(text);
  const auto listed = IndexSet::parse(text);
  if (listed && listed->size() > 1) {
    const IndexSet::Run even{listed->front(), listed->back(),
                             (listed->back() - listed->front()) / (listed->size() - 1)};
    if (even.size() == listed->size() && listed->intersection(*tasks_in(even)).size() == even.size()) return even;
  }
  return fail(Errc::invalid_input, "-t option only allows one range specification");
}

}  // namespace

Failure wrong_list(std::string_view what, std::string_view value, std::string_view option) {
  return fail(Errc::invalid_input,
              fmt::format("Wrong {} list format \"{}\" specified to -{} option", what, value, option));
}

Result<> merge_by_name(std::vector<NamedValue>& list, std::span<const NamedValue> later, std::string_view things) {
  for (const NamedValue& entry : later) {
    const auto earlier = std::ranges::find(list, entry.name, &NamedValue::name);
    (earlier == list.end() ? list.emplace_back() : *earlier) = entry;
    TRY(check_count("a job", list.size(), kMaxListEntries, things));
  }
  return {};
}

Result<> resources(Draft& draft, std::string_view value) {
  const auto list = parse_resource_list(value);
  if (!list) {
    Error error = wrong_list("resource", value, "l").error();
    error.messages = {"error: " + list.error().problem};
    error.remedy = list.error().remedy;
    return fail(error);
  }
  if (const auto bare = std::ranges::find(*list, "", &NamedValue::value); bare != list->end()) {
    return reject(fmt::format("denied: missing value for resource \"{}\"", bare->name));
  }
  GridWants& wants = draft.grid().wants;
  return merge_by_name(draft.is_soft ? wants.soft_resources : wants.resources, *list, "resources");
}

Result<> queues(Draft& draft, std::string_view value) {
  if (split_items(value).empty()) return wrong_list("queue", value, "q");
  GridWants& wants = draft.grid().wants;
  add_new_items(draft.is_soft ? wants.soft_queues : wants.queues, value);
  return {};
}

Result<> parallel_environment(Draft& draft, std::string_view value) {
  const std::size_t space = value.rfind(' ');
  const auto slots = parse_slot_range(value.substr(space + 1));
  TRY(slots);
  if (space == 0) return fail(Errc::unsupported, "-pe option must have pe_name argument");
  GridWants& wants = draft.grid().wants;
  wants.parallel_environment = value.substr(0, space);
  wants.min_slots = slots->min;
  wants.max_slots = slots->max;
  return {};
}

Result<> reservation(Draft& draft, std::string_view value) {
  const auto id = parse_number<std::uint32_t>(value);
  if (!id) return fail(Errc::unsupported, "invalid advance reservation id, must be an unsigned integer");
  draft.grid().wants.advance_reservation = *id;
  return {};
}

Result<> priority(Draft& draft, std::string_view value) {
  const auto number = parse_number<std::int32_t>(value.starts_with('+') ? value.substr(1) : value);
  if (!number || *number < kLowestPriority || *number > kHighestPriority) {
    return fail(Errc::invalid_input, fmt::format("invalid priority \"{}\".  Must be an integer from {} to {}", value,
                                                 kLowestPriority, kHighestPriority));
  }
  draft.grid().priority = number;
  return {};
}

Result<> begin(Draft& draft, std::string_view value) {
  const auto instant = parse_date_time(value, os::now());
  if (!instant) {
    return fail({.problem = fmt::format("Wrong date/time format \"{}\" specified to -a option", value),
                 .remedy = instant.error().remedy,
                 .messages = {"", instant.error().problem}});
  }
  draft.request.begin = *instant;
  return {};
}

Result<> after_jobs(Draft& draft, std::string_view value) {
  return add_predecessors(draft, draft.grid().after_jobs, value, "hold_jid");
}

Result<> after_tasks(Draft& draft, std::string_view value) {
  return add_predecessors(draft, draft.grid().after_tasks, value, "hold_jid_ad");
}

Result<> tasks(Draft& draft, std::string_view value) {
  const auto range = parse_task_list(value);
  TRY(range);
  draft.tasks = *range;
  return {};
}

Result<> throttle(Draft& draft, std::string_view value) {
  const auto count = parse_number<std::uint32_t>(value);
  if (!count) {
    return fail(
        Errc::invalid_input,
        fmt::format("invalid task concurrency number \"{}\". Must be an integer greater or equal to 0.", value));
  }
  draft.request.array_throttle = *count;
  return {};
}

Result<> validation(Draft& draft, std::string_view value) {
  constexpr auto kLevels = std::to_array<std::pair<std::string_view, Validation>>({
      {"n", Validation::none},
      {"w", Validation::warn},
      {"e", Validation::error},
      {"p", Validation::poke},
      {"v", Validation::verify},
  });
  for (const auto& [letter, level] : kLevels) {
    if (value != letter) continue;
    draft.validation = level;
    return {};
  }
  return fail(Errc::invalid_input, fmt::format("invalid option argument \"-w {}\"", value), "write e, w, n, p or v");
}

Result<> job_share(Draft& /*draft*/, std::string_view value) {
  if (parse_number<std::uint32_t>(value)) return {};
  return fail(Errc::unsupported, "invalid jobshare, must be an unsigned integer");
}

Result<> binding(Draft& /*draft*/, std::string_view value) {
  const std::string_view strategy = split(split(value, ' ').back(), ':').front();
  if (strategy == "linear" || strategy == "striding" || strategy == "explicit") return {};
  return fail(Errc::unsupported,
              "-binding option contains errors: couldn't parse binding parameter (no strategy found)");
}

Result<> hold_letters(Draft& /*draft*/, std::string_view value) {
  if (!value.empty() && value.find_first_not_of("usonUSO") == std::string_view::npos) return {};
  return fail(Errc::invalid_input, fmt::format("Unknown hold list \"{}\" specified to -h option", value));
}

}  // namespace slipway::cli::gridengine::setters
