#include "model/capacity.hpp"

#include <algorithm>

#include "base/host_list.hpp"

namespace slipway {

TresList capacity_of(const NodeSettings& node, std::span<const Partition> partitions, bool bill_by_largest) {
  const JobSize whole{
      .nodes = 1, .cpus = node.hardware.cpus, .total_memory = node.hardware.memory, .total_gres = node.gres};
  TresList capacity = to_tres(whole, {});
  std::optional<std::uint64_t> billing;
  for (const Partition& partition : partitions) {
    if (!std::ranges::binary_search(partition.nodes, node.name, host_less)) continue;
    billing = std::max(billing.value_or(0), billing_for(capacity, partition.billing_weights, bill_by_largest));
  }
  tres_entry(capacity, kBillingTres) = billing.value_or(whole.cpus);
  return capacity;
}

}  // namespace slipway
