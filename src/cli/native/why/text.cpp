#include "base/text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <utility>

#include "base/host_list.hpp"
#include "cli/common/styled_text.hpp"
#include "cli/common/unicode.hpp"
#include "cli/native/why/report.hpp"
#include "cli/native/why/words.hpp"

namespace slipway::cli::native::explaining {
namespace {

using Rows = std::vector<std::pair<std::string, std::string>>;

// Every piece of text passes through paint(), since users and admins wrote some of it.
class Page {
 public:
  explicit Page(bool in_colour) : in_colour_(in_colour) {}

  void line(std::string_view words, Style style = Style::plain) { text_ += paint(words, style) + '\n'; }

  void heading(std::string_view words) {
    text_ += '\n';
    line(words, Style::bold);
  }

  // In two columns. A long label has a line to itself.
  void table(const Rows& rows, Style style = Style::plain) {
    constexpr std::size_t kWidestLabel = 36;
    std::size_t width = 0;
    for (const auto& [label, words] : rows) {
      if (display_width(label) <= kWidestLabel) width = std::max(width, display_width(label));
    }
    for (const auto& [label, words] : rows) {
      text_ += "  " + paint(label, Style::plain);
      if (!words.empty()) {
        text_ += display_width(label) > width ? '\n' + std::string(width + 2, ' ')
                                              : std::string(width - display_width(label), ' ');
        text_ += "  " + paint(words, style);
      }
      text_ += '\n';
    }
  }

  void advise(std::string_view title, const std::vector<Advice>& advice) {
    if (advice.empty()) return;
    heading(title);
    Rows rows;
    for (const auto& [words, command] : advice) {
      rows.emplace_back(words, command);
    }
    table(rows, Style::cyan);
  }

  const std::string& text() const { return text_; }

 private:
  std::string paint(std::string_view words, Style style) const { return StyledText(words, style).render(in_colour_); }

  bool in_colour_;
  std::string text_;
};

void add_opening(Page& page, const Report& report) {
  const Job& job = report.facts.job;
  std::vector<std::string> tallies;
  tallies.reserve(report.tasks.size());
  for (const auto& [state, count] : report.tasks) {
    tallies.push_back(fmt::format("{} {}", count, state));
  }
  if (!tallies.empty()) {
    page.line(fmt::format("Array {} has {}: {}.", job.family(), counted(job.array->count, "task"), listed(tallies)));
  }
  page.line(fmt::format("Job {} ({}) {}.", display_id(job), job.spec->name, report.cause.summary), Style::bold);
  for (const std::string& detail : report.cause.details) {
    page.line(detail);
  }
  if (job.shown_state() != JobState::pending) return;
  const bool several = job.array && job.array->tasks.size() > 1;
  page.line(fmt::format("{} asks for {}. It was submitted at {}.", several ? "Each task" : "It", request_text(job),
                        moment_text(job.submitted, report.facts.now)));
}

void add_nodes(Page& page, const Explanation& facts) {
  std::vector<std::string> partitions;
  for (const NodeGroup& group : facts.groups) {
    if (!contains(partitions, group.partition)) partitions.push_back(group.partition);
  }
  for (const std::string& partition : partitions) {
    Rows rows;
    for (const NodeGroup& group : facts.groups) {
      if (group.partition == partition) rows.emplace_back(fold_hosts(group.nodes), obstacle_text(group, facts));
    }
    page.heading("Nodes in partition " + partition);
    page.table(rows);
  }
}

std::string rival_text(const Job& rival, Instant now) {
  std::string text = fmt::format("{}'s {}, priority {}", rival.spec->owner.name, rival.spec->name, rival.priority);
  if (rival.expected_start) text += ", expected at " + moment_text(*rival.expected_start, now);
  return text;
}

void add_rivals(Page& page, const Explanation& facts) {
  if (facts.jobs_ahead == 0) return;
  page.heading(fmt::format("{} ahead of it", counted(facts.jobs_ahead, "job")));
  Rows rows;
  for (const Job& rival : facts.ahead) {
    rows.emplace_back(display_id(rival), rival_text(rival, facts.now));
  }
  page.table(rows);
  if (const auto rest = facts.jobs_ahead - rows.size(); rest != 0 && !rows.empty()) {
    page.line(fmt::format("  and {} more", rest));
  }
  if (facts.policy == PriorityPolicy::basic) {
    page.line("  Jobs go in the order of their submission.");
  } else {
    page.line(
        fmt::format("  Its own priority is {}, which 'sprio -j {}' breaks down.", facts.job.priority, facts.job.id));
  }
}

void add_forecast(Page& page, const Explanation& facts) {
  const Job& job = facts.job;
  if (!job.expected_start && (facts.groups.empty() || job.reason == Reason::partition_config)) return;
  page.heading("Expected start");
  if (!job.expected_start) {
    const bool is_in_line = job.reason == Reason::resources || job.reason == Reason::priority;
    page.line(is_in_line ? "  Not known: a job before it has no time limit, or it is too far down the queue."
                         : "  Not known until those nodes can be used.");
    return;
  }
  page.line(fmt::format("  {} on {}, or sooner if other jobs end early.", moment_text(*job.expected_start, facts.now),
                        fold_hosts(job.expected_nodes)));
  if (facts.factors.ages_at > facts.now) {
    page.line(fmt::format("  It may be later: shorter jobs can overtake it until {}.",
                          moment_text(*facts.factors.ages_at, facts.now)));
  }
}

// "it needs 4 GPUs on a node, and at most 1 is free".
std::string shortage_text(const NodeGroup& group) {
  const bool is_memory = group.subject == kMemoryTres;
  std::string amount = is_memory ? format_size(Mebibytes{group.available}) : std::to_string(group.available);
  if (group.nodes.size() > 1) amount.insert(0, "at most ");
  if (group.available == 0) amount = "none";
  const std::string_view verb = is_memory || group.available <= 1 ? "is" : "are";
  const std::string supply = group.obstacle == NodeObstacle::busy
                                 ? fmt::format("{} {} free", amount, verb)
                                 : fmt::format("{} {}", group.nodes.size() > 1 ? "these have" : "this has", amount);
  return fmt::format("it needs {} on a node, and {}", amount_text(group.subject, group.wanted), supply);
}

std::string from_text(const NodeGroup& group, Instant now) {
  return group.from > now ? " from " + moment_text(*group.from, now) : "";
}

// The change replaces all that the job asks for in the scope of its GPUs.
Advice fewer_gpus(const Job& job, std::uint64_t count) {
  constexpr std::array kKeys{"TresPerNode", "TresPerTask", "TresPerJob", "TresPerSocket"};
  constexpr std::array kScopes{"on each node", "for each task", "in all", "on each socket"};
  std::vector<GresRequest> requests = job.spec->resources.gres;
  const auto gpus = std::ranges::find(requests, kGpu, [](const GresRequest& each) -> auto& { return each.gres.name; });
  if (gpus == requests.end()) return {};
  gpus->gres.count = count;
  std::vector<Gres> alike;
  for (const GresRequest& wanted : requests) {
    if (wanted.scope == gpus->scope) alike.push_back(wanted.gres);
  }
  const auto scope = std::to_underlying(gpus->scope);
  return {fmt::format("{} {}", counted(count, "GPU"), kScopes.at(scope)),
          update_command(job, fmt::format("{}={}", kKeys.at(scope), format_gres(alike)))};
}

Advice less_memory(const Job& job, std::uint64_t amount) {
  const bool per_cpu = job.size.memory.scope == MemoryScope::cpu;
  return {fmt::format("{} for each {}", amount_text(kMemoryTres, amount), per_cpu ? "CPU" : "node"),
          update_command(job, fmt::format("MinMemory{}={}", per_cpu ? "CPU" : "Node", amount))};
}

}  // namespace

std::string obstacle_text(const NodeGroup& group, const Explanation& facts) {
  switch (group.obstacle) {
    case NodeObstacle::none:
      return "has room for a part of it";
    case NodeObstacle::out_of_service:
      return group.subject.empty() ? "out of service" : "out of service: " + group.subject;
    case NodeObstacle::excluded:
      return "ruled out by its --nodelist or --exclude";
    case NodeObstacle::unsuitable:
      return "without the features or the layout that it asks for";
    case NodeObstacle::too_small:
      return "too small: " + shortage_text(group);
    case NodeObstacle::busy:
      return "busy: " + shortage_text(group);
    case NodeObstacle::not_shared:
      return facts.job.spec->resources.sharing == Sharing::shared ? "in use, and not shared with it"
                                                                  : "in use, and it will not share a node";
    case NodeObstacle::reserved:
      return fmt::format("set aside for reservation {}{}", group.subject, from_text(group, facts.now));
    case NodeObstacle::outside_reservation:
      return "outside its reservation";
    case NodeObstacle::promised:
      return fmt::format("free now, but promised to {}{}",
                         group.subject.empty() ? "another job" : "job " + group.subject, from_text(group, facts.now));
  }
  return "not usable";
}

Advice advice_for(const Alternative& alternative, const Job& job) {
  const std::uint64_t value = alternative.value;
  const auto setting = [&](std::string_view key) { return update_command(job, fmt::format("{}={}", key, value)); };
  switch (alternative.knob) {
    case Knob::time_limit:
      return {"a time limit of " + span_text(Seconds(value)),
              update_command(job, "TimeLimit=" + format_duration(Seconds(value)))};
    case Knob::nodes:
      return {counted(value, "node"), setting("NumNodes")};
    case Knob::tasks:
      return {counted(value, "task"), setting("NumTasks")};
    case Knob::cpus_per_task:
      return {counted(value, "CPU") + " for each task", setting("CPUsPerTask")};
    case Knob::memory:
      return less_memory(job, value);
    case Knob::gpus:
      return fewer_gpus(job, value);
    case Knob::partition:
      return {"partition " + alternative.partition, update_command(job, "Partition=" + alternative.partition)};
  }
  return {};
}

std::string report_text(const Report& report, bool in_colour) {
  const Explanation& facts = report.facts;
  Page page(in_colour);
  add_opening(page, report);
  add_nodes(page, facts);
  add_rivals(page, facts);
  add_forecast(page, facts);

  std::vector<Advice> changes(facts.alternatives.size());
  std::ranges::transform(facts.alternatives, changes.begin(), [&](auto& each) { return advice_for(each, facts.job); });
  page.advise(changes.size() == 1 ? "It would start now with" : "It would start now with any one of these", changes);

  std::vector<Advice> other = report.cause.advice;
  std::erase_if(other, [&](const Advice& each) {
    return std::ranges::find(changes, each.command, &Advice::command) != changes.end();
  });
  page.advise("What you can do", other);
  return page.text();
}

}  // namespace slipway::cli::native::explaining
