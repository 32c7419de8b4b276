#include "cli/slurm/display/tres.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/host_list.hpp"
#include "base/text.hpp"
#include "model/capacity.hpp"

namespace slipway::cli::slurm {
namespace {

constexpr std::string_view kUnitLetters = " KMGTP";

int natural_unit(std::uint64_t count, int unit) {
  for (; count >= 1024 && count % 512 == 0 && unit < std::to_underlying(SizeUnit::pebi); count /= 1024) {
    ++unit;
    if (count % 1024 != 0) break;
  }
  return unit;
}

std::vector<std::string> tres_entries(const Tres& tres, std::optional<SizeUnit> unit) {
  std::vector<std::string> entries;
  if (tres.cpus != 0) entries.push_back(fmt::format("cpu={}", tres.cpus));
  if (tres.memory.count != 0) entries.push_back("mem=" + memory_text(tres.memory, unit));
  if (tres.nodes != 0) entries.push_back(fmt::format("node={}", tres.nodes));
  if (tres.billing != 0) entries.push_back(fmt::format("billing={}", tres.billing));
  for (const Gres& gres : totals_by_name(tres.gres)) {
    if (gres.count != 0) entries.push_back(fmt::format("gres/{}={}", gres.name, gres.count));
  }
  for (const License& license : tres.licenses) {
    if (license.count != 0) entries.push_back(fmt::format("{}{}={}", kLicensePrefix, license.name, license.count));
  }
  return entries;
}

std::uint64_t billing_in(const Partition& partition, const Tres& tres, const ClusterView& cluster) {
  const JobSize size{.nodes = static_cast<std::uint32_t>(tres.nodes),
                     .cpus = static_cast<std::uint32_t>(tres.cpus),
                     .total_memory = tres.memory,
                     .total_gres = tres.gres};
  return billing_for(to_tres(size, tres.licenses), partition.billing_weights, cluster.bill_by_largest);
}

// Of a job that has started.
Tres without_extras(const Job& job) {
  Tres tres = tres_of(job);
  const JobSize& size = job.size;
  tres.cpus = std::min(tres.cpus, std::uint64_t{size.tasks} * size.cpus_per_task);

  const ResourceRequest& request = job.spec->resources;
  const std::uint64_t for_tasks = request.tasks_per_node == 0 ? 1 : divide_up(size.tasks, request.tasks_per_node);
  const auto nodes_asked = std::max({std::uint64_t{request.min_nodes}, request.required_nodes.size(), for_tasks});
  tres.nodes = std::min(tres.nodes, nodes_asked);
  if (size.memory.scope == MemoryScope::cpu) tres.memory = size.memory.amount * tres.cpus;
  if (size.memory.scope == MemoryScope::node && size.memory.amount.count != 0) {
    tres.memory = size.memory.amount * tres.nodes;
  }

  const auto is_per_node = [](const GresRequest& wanted) { return wanted.scope == GresScope::node; };
  if (!std::ranges::all_of(request.gres, is_per_node)) return tres;
  tres.gres.clear();
  for (const GresRequest& wanted : request.gres) {
    gres_entry(tres.gres, wanted.gres).count += wanted.gres.count * tres.nodes;
  }
  return tres;
}

}  // namespace

std::string size_text(std::uint64_t count, SizeUnit counted_in, std::optional<SizeUnit> unit) {
  if (count == 0) return "0";
  const int from = std::to_underlying(counted_in);
  const int to = unit ? std::to_underlying(*unit) : natural_unit(count, from);
  const double amount = std::ldexp(static_cast<double>(count), 10 * (from - to));
  return fmt::format("{:.{}f}{}", amount, amount == std::floor(amount) ? 0 : 2, trim(kUnitLetters.substr(to, 1)));
}

std::string memory_text(Mebibytes memory, std::optional<SizeUnit> unit) {
  return size_text(memory.count, SizeUnit::mebi, unit);
}

std::vector<Gres> totals_by_name(const std::vector<Gres>& list) {
  std::vector<Gres> totals;
  for (const Gres& gres : list) {
    const Gres total{.name = gres.name, .count = count_gres(list, gres.name)};
    if (!contains(totals, total)) totals.push_back(total);
  }
  return totals;
}

Tres tres_of(const Job& job) {
  const JobSize& size = job.size;
  return {.cpus = size.cpus,
          .memory = size.total_memory,
          .nodes = size.nodes,
          .billing = size.billing,
          .gres = size.total_gres,
          .licenses = parse_licenses(job.spec->licenses).value_or(std::vector<License>())};
}

Tres requested_tres_of(const Job& job, const ClusterView& cluster) {
  Tres held = tres_of(job);
  if (!job.started) return held;
  Tres asked = without_extras(job);
  if (tres_text(asked) == tres_text(held)) return held;
  const auto partition = std::ranges::find(cluster.partitions, job.partition, &Partition::name);
  if (partition != cluster.partitions.end()) {
    asked.billing = billing_in(*partition, asked, cluster);
  } else if (held.billing == held.cpus) {
    asked.billing = asked.cpus;
  }
  return asked;
}

Tres capacity_of(const Node& node, const ClusterView& cluster) {
  const NodeSettings& settings = node.settings;
  const TresList all = slipway::capacity_of(settings, cluster.partitions, cluster.bill_by_largest);
  return {.cpus = settings.hardware.cpus,
          .memory = settings.hardware.memory,
          .billing = find_tres(all, kBillingTres).value_or(0),
          .gres = settings.gres};
}

Tres capacity_of(const Partition& partition, const ClusterView& cluster) {
  Tres total{.nodes = partition.nodes.size()};
  for (const Node& node : cluster.nodes) {
    if (!std::ranges::binary_search(partition.nodes, node.settings.name, host_less)) continue;
    total.cpus += node.settings.hardware.cpus;
    total.memory = total.memory + node.settings.hardware.memory;
    for (const Gres& gres : node.settings.gres) {
      gres_entry(total.gres, gres).count += gres.count;
    }
  }
  total.billing = billing_in(partition, total, cluster);
  return total;
}

std::string tres_text(const Tres& tres, std::optional<SizeUnit> unit) {
  return join(tres_entries(tres, unit), ",");
}

std::string sorted_tres_text(const Tres& tres, std::optional<SizeUnit> unit) {
  auto entries = tres_entries(tres, unit);
  std::ranges::sort(entries);
  return join(entries, ",");
}

std::string gpu_usage_text(const Usage& usage, std::optional<SizeUnit> unit) {
  if (!usage.gpu_percent) return {};
  return fmt::format("gres/gpumem={},gres/gpuutil={}", memory_text(usage.peak_gpu_memory, unit), *usage.gpu_percent);
}

std::string requested_gres_text(const ResourceRequest& request, GresScope scope) {
  std::vector<std::string> entries;
  for (const GresRequest& wanted : request.gres) {
    if (wanted.scope != scope) continue;
    std::string entry = "gres:" + format_gres({wanted.gres});
    if (wanted.count_implied) entry.erase(entry.rfind(':'));
    entries.push_back(std::move(entry));
  }
  return join(entries, ",");
}

std::string cpus_per_gres_text(const ResourceRequest& request) {
  return request.cpus_per_gpu == 0 ? "" : fmt::format("gres:gpu:{}", request.cpus_per_gpu);
}

std::string memory_per_gres_text(const ResourceRequest& request) {
  return request.memory.scope == MemoryScope::gpu ? fmt::format("gres:gpu:{}", request.memory.amount.count) : "";
}

}  // namespace slipway::cli::slurm
