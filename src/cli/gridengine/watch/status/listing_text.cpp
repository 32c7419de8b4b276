#include <fmt/core.h>

#include "cli/common/console.hpp"
#include "cli/common/printable.hpp"
#include "cli/common/unicode.hpp"
#include "cli/gridengine/watch/status/job_table.hpp"
#include "cli/gridengine/watch/status/listing.hpp"

namespace slipway::cli::gridengine::watch {
namespace {

constexpr std::string_view kQueueHeading =
    "queuename                      qtype resv/used/tot. load_avg arch          states";
constexpr std::string_view kPendingBanner =
    " - PENDING JOBS - PENDING JOBS - PENDING JOBS - PENDING JOBS - PENDING JOBS";
constexpr std::string_view kFinishedBanner =
    " --  FINISHED JOBS  -  FINISHED JOBS  -  FINISHED JOBS  -  FINISHED JOBS  --";

// Univa made the id three columns wider, and left the rule as it was.
constexpr std::size_t kRuleShortfall = 3;

void print_plain(const JobRows& rows, const JobTable& table) {
  if (rows.started.empty() && rows.waiting.empty() && rows.finished.empty()) return;
  const std::string heading = table.heading();
  print(fmt::format("{}\n{}\n", heading, std::string(heading.size() - kRuleShortfall, '-')));
  table.print_rows(rows.started);
  table.print_rows(rows.waiting);
  table.print_rows(rows.finished);
}

void print_section(const QueueSection& section, const JobTable& table) {
  const QueueInstance& instance = section.instance;
  const Node& node = *instance.node;
  print(std::string(kQueueHeading.size(), '-') + '\n');
  print(fmt::format("{} {:5} {:14} {:8} {:13} {}\n", padded_to(instance.name(), 30), kQueueType, instance.slot_counts(),
                    node.connected ? fmt::format("{:.2f}", load_of(node)) : "-NA-",
                    node.connected ? architecture_of(node) : "-NA-", instance.states()));
  for (const std::string& explanation : section.explanations) {
    print(fmt::format("\t{}\n", without_controls(explanation)));
  }
  for (const Offer& offer : section.offers) {
    print(fmt::format("\t{}\n", offer.line()));
  }
  table.print_rows(section.rows);
}

void print_under_banner(std::string_view banner, const std::vector<JobRow>& rows, const JobTable& table) {
  if (rows.empty()) return;
  print(fmt::format("\n{0}\n{1}\n{0}\n", std::string(76, '#'), banner));
  table.print_rows(rows);
}

}  // namespace

void print_listing(const Listing& listing, const JobLayout& layout) {
  const JobTable table(layout);
  if (!layout.by_queue) {
    print_plain(listing.rows, table);
    return;
  }
  if (!listing.sections.empty()) print(fmt::format("{}\n", kQueueHeading));
  for (const QueueSection& section : listing.sections) {
    print_section(section, table);
  }
  print_under_banner(kPendingBanner, listing.rows.waiting, table);
  print_under_banner(kFinishedBanner, listing.rows.finished, table);
}

}  // namespace slipway::cli::gridengine::watch
