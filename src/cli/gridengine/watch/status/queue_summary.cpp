#include "cli/gridengine/watch/status/queue_summary.hpp"

#include <fmt/core.h>

#include <array>
#include <map>

#include "cli/common/console.hpp"
#include "cli/common/unicode.hpp"
#include "cli/gridengine/watch/status/xml.hpp"

namespace slipway::cli::gridengine::watch {
namespace {

struct StateCount {
  std::string_view states;
  std::string_view element;
};

// The slots that will come back by themselves, and those that need somebody's help.
constexpr auto kStateGroups =
    std::to_array<StateCount>({{"aoACDS", "temp_disabled"}, {"cdsuE", "manual_intervention"}});

constexpr auto kSingleStates = std::to_array<StateCount>({
    {"s", "suspend_manual"},
    {"A", "suspend_threshold"},
    {"S", "suspend_on_subordinate"},
    {"C", "suspend_calendar"},
    {"u", "unknown"},
    {"a", "load_alarm"},
    {"d", "disabled_manual"},
    {"D", "disabled_calendar"},
    {"c", "ambiguous"},
    {"o", "orphaned"},
    {"E", "error"},
});

struct QueueTotals {
  std::uint64_t used = 0;
  std::uint64_t reserved = 0;
  std::uint64_t available = 0;
  std::uint64_t total = 0;
  std::map<std::string, std::uint64_t> slots_by_states;
  double load = 0;  // This and the next are of the hosts that are connected.
  double cpus = 0;

  void add(const QueueInstance& instance) {
    const std::string states = instance.states();
    used += instance.used_slots();
    reserved += instance.reserved_slots();
    total += instance.total_slots();
    if (states.empty()) available += instance.free_slots();
    slots_by_states[states] += instance.total_slots();
    if (!instance.node->connected) return;
    load += load_of(*instance.node);
    cpus += instance.node->settings.hardware.cpus;
  }

  std::uint64_t slots_in(std::string_view wanted) const {
    std::uint64_t count = 0;
    for (const auto& [states, slots] : slots_by_states) {
      if (states.find_first_of(wanted) != std::string::npos) count += slots;
    }
    return count;
  }
};

using TotalsByQueue = std::map<std::string, QueueTotals>;

void print_totals(const TotalsByQueue& queues, std::span<const StateCount> counts) {
  if (queues.empty()) return;
  std::string heading = "CLUSTER QUEUE                   CQLOAD   USED    RES  AVAIL  TOTAL";
  for (const StateCount& count : counts) {
    heading += fmt::format(" {:>6}", count.states);
  }
  print(fmt::format("{}\n{}\n", heading, std::string(heading.size(), '-')));
  for (const auto& [name, totals] : queues) {
    const std::string load = totals.cpus > 0 ? fmt::format("{:.2f}", totals.load / totals.cpus) : "-NA-";
    print(fmt::format("{} {:>7} {:6} {:6} {:6} {:6}", padded_to(name, 30), load, totals.used, totals.reserved,
                      totals.available, totals.total));
    for (const StateCount& count : counts) {
      print(fmt::format(" {:6}", totals.slots_in(count.states)));
    }
    print("\n");
  }
}

void print_totals_xml(const TotalsByQueue& queues, std::span<const StateCount> counts) {
  const auto document = XmlElement::root("job_info", "qstat/qstat");
  for (const auto& [name, totals] : queues) {
    const auto entry = document.child("cluster_queue_summary");
    entry.text("name", name);
    if (totals.cpus > 0) entry.decimal("load", totals.load / totals.cpus, 5);
    entry.value("used", totals.used);
    entry.value("resv", totals.reserved);
    entry.value("available", totals.available);
    entry.value("total", totals.total);
    for (const StateCount& count : counts) {
      entry.value(count.element, totals.slots_in(count.states));
    }
  }
}

}  // namespace

Result<> print_queue_summary(const StatusOptions& options) {
  const auto site = Site::read();
  TRY(site);
  auto instances = suitable_queues(*site, options);
  TRY(instances);
  keep_in_states(*instances, options.states);

  TotalsByQueue queues;
  for (const QueueInstance& instance : *instances) {
    queues[instance.queue->name].add(instance);
  }
  std::vector counts(kStateGroups.begin(), kStateGroups.end());
  if (options.extended) counts.insert(counts.end(), kSingleStates.begin(), kSingleStates.end());
  (options.xml ? print_totals_xml : print_totals)(queues, counts);
  return {};
}

}  // namespace slipway::cli::gridengine::watch
