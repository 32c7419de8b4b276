#include "cli/gridengine/watch/status/host_report.hpp"

#include <fmt/core.h>

#include <array>

#include "cli/common/console.hpp"
#include "cli/common/unicode.hpp"
#include "cli/gridengine/syntax/display.hpp"
#include "cli/gridengine/watch/status/xml.hpp"

namespace slipway::cli::gridengine::watch {
namespace {

struct HostColumn {
  std::string_view format;
  std::string_view heading;
  std::string_view element;
  std::string (*cell)(const Node& node) = nullptr;
  bool is_topology = false;
};

std::string host_size(Mebibytes size) {
  return scaled_bytes(bytes_in(size), 1);
}

// Jobs are given no swap.
std::string no_swap(const Node& /*node*/) {
  return host_size({});
}

constexpr auto kHostColumns = std::to_array<HostColumn>({
    {" {:12}", "ARCH", "arch_string", architecture_of},
    {" {:>4}", "NCPU", "num_proc", [](const Node& node) { return std::to_string(node.settings.hardware.cpus); }},
    {" {:>4}", "NSOC", "m_socket", [](const Node& node) { return std::to_string(node.settings.hardware.sockets); },
     true},
    {" {:>4}", "NCOR", "m_core", [](const Node& node) { return std::to_string(cores_of(node.settings.hardware)); },
     true},
    {" {:>4}", "NTHR", "m_thread", [](const Node& node) { return std::to_string(node.settings.hardware.cpus); }, true},
    {" {:>5}", "LOAD", "load_avg", [](const Node& node) { return fmt::format("{:.2f}", load_of(node)); }},
    {" {:>7}", "MEMTOT", "mem_total", [](const Node& node) { return host_size(node.settings.hardware.memory); }},
    {" {:>7}", "MEMUSE", "mem_used", [](const Node& node) { return host_size(node.use.memory); }},
    {" {:>7}", "SWAPTO", "swap_total", no_swap},
    {" {:>7}", "SWAPUS", "swap_used", no_swap},
});

std::vector<HostColumn> host_columns(const HostLayout& layout) {
  std::vector columns(kHostColumns.begin(), kHostColumns.end());
  if (layout.no_topology) std::erase_if(columns, [](const HostColumn& column) { return column.is_topology; });
  return columns;
}

std::string host_cell(const HostReport& host, const HostColumn& column) {
  return host.node != nullptr && host.node->connected ? column.cell(*host.node) : "-";
}

// Unlike qstat, qhost gives decimals to every number.
Offer with_decimals(Offer offer) {
  if (offer.is_count) offer.value += ".000000";
  return offer;
}

void print_offers(const std::vector<Offer>& offers, const HostLayout& layout) {
  std::string_view label = layout.resources_named ? "    Host Resource(s):   " : "";
  for (const Offer& offer : offers) {
    print(fmt::format("{}   {}\n", std::exchange(label, ""), with_decimals(offer).line()));
  }
}

void print_slot(const JobRow& row, bool with_queue) {
  const JobSpec& spec = *row.job->spec;
  const std::string job =
      row.continues ? ""
                    : fmt::format("{:10} {:.5f} {} {} {:5} {}", row.job->family(), row.priority,
                                  fitted_to(as_one_word(spec.name), 10), fitted_to(as_one_word(spec.owner.name), 12),
                                  row.state, table_time(row.since()));
  print(fmt::format("{} {}{:6} {}\n", padded_to(job, 68), with_queue ? fitted_to(row.queue(), 10) + " " : "", row.role,
                    row.continues ? "" : row.tasks));
}

void print_queues_and_jobs(const HostReport& host) {
  for (const QueueInstance& instance : host.queues) {
    print(fmt::format("   {} {:5} {:13} {}\n", padded_to(instance.queue->name, 20), kQueueType, instance.slot_counts(),
                      instance.states()));
    for (const JobRow& row : host.rows) {
      if (row.job->partition == instance.queue->name) print_slot(row, false);
    }
  }
}

void print_jobs_alone(const HostReport& host, bool& has_heading) {
  for (const JobRow& row : host.rows) {
    if (!std::exchange(has_heading, true)) {
      print("   job-ID  prior   name       user         state submit/start at     queue      master ja-task-ID\n");
      print(fmt::format("   {}\n", std::string(94, '-')));
    }
    print_slot(row, true);
  }
}

std::string named(std::string_view name) {
  return attribute("name", name, '\'');
}

void write_queue(const XmlElement& host, const QueueInstance& instance) {
  const auto entry = host.child("queue", named(instance.queue->name));
  const auto write = [&](std::string_view name, const auto& value) {
    entry.text("queuevalue", fmt::format("{}", value), attribute("qname", instance.queue->name, '\'') + named(name));
  };
  write("qtype_string", kQueueType);
  write("slots_used", instance.used_slots());
  write("slots", instance.total_slots());
  write("slots_resv", instance.reserved_slots());
  write("state_string", instance.states());
}

void write_slot(const XmlElement& host, const JobRow& row, const HostLayout& layout) {
  const std::string id = fmt::format("{}", row.job->family());
  const auto entry = host.child("job", named(id));
  const auto write = [&](std::string_view name, std::string_view value) {
    entry.text("jobvalue", value, attribute("jobid", id, '\'') + named(name));
  };
  write("priority", fmt::format("'{:.6f}'", row.priority));
  write("qinstance_name", row.queue());
  write("job_name", row.job->spec->name);
  write("job_owner", row.job->spec->owner.name);
  write("job_state", row.state);
  write("start_time", std::to_string(unix_seconds(row.since())));
  if (!layout.with_queues) write("queue_name", row.queue());
  write("pe_master", row.role);
  if (!row.tasks.empty()) write("taskid", row.tasks);
}

}  // namespace

void print_hosts(const std::vector<HostReport>& hosts, const HostLayout& layout) {
  if (hosts.empty()) return;
  const auto columns = host_columns(layout);
  const auto line = [&](std::string_view name, const auto& cell) {
    std::string text = fmt::format("{:23}", name);
    for (const HostColumn& column : columns) {
      text += fmt::format(fmt::runtime(column.format), cell(column));
    }
    return text;
  };
  const std::string heading = line("HOSTNAME", [](const HostColumn& column) { return column.heading; });
  print(fmt::format("{}\n{}\n", heading, std::string(heading.size(), '-')));

  bool has_job_heading = false;
  for (const HostReport& host : hosts) {
    print(line(host.name, [&](const HostColumn& column) { return host_cell(host, column); }) + '\n');
    print_offers(host.offers, layout);
    if (layout.with_queues) {
      print_queues_and_jobs(host);
    } else {
      print_jobs_alone(host, has_job_heading);
    }
  }
}

void print_hosts_xml(const std::vector<HostReport>& hosts, const HostLayout& layout) {
  const auto columns = host_columns(layout);
  const auto document = XmlElement::root("qhost", "qhost/qhost");
  for (const HostReport& host : hosts) {
    const auto entry = document.child("host", named(host.name));
    for (const HostColumn& column : columns) {
      entry.text("hostvalue", host_cell(host, column), named(column.element));
    }
    for (const Offer& offer : host.offers) {
      entry.text("resourcevalue", with_decimals(offer).value,
                 named(offer.name) + attribute("dominance", offer.origin, '\''));
    }
    for (const QueueInstance& instance : host.queues) {
      write_queue(entry, instance);
    }
    for (const JobRow& row : host.rows) {
      write_slot(entry, row, layout);
    }
  }
}

}  // namespace slipway::cli::gridengine::watch
