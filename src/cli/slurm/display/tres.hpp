// Amounts of resources, which Slurm calls TRES.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "model/requests.hpp"

namespace slipway::cli::slurm {

enum class SizeUnit : std::uint8_t { bytes, kibi, mebi, gibi, tebi, pebi };

// In `unit`, or else in the largest unit that keeps it to halves: "1800M", "1.50G", "3G". Zero is "0".
std::string size_text(std::uint64_t count, SizeUnit counted_in, std::optional<SizeUnit> unit = std::nullopt);
std::string memory_text(Mebibytes memory, std::optional<SizeUnit> unit = std::nullopt);

// A zero is left out of the text.
struct Tres {
  std::uint64_t cpus = 0;
  Mebibytes memory;
  std::uint64_t nodes = 0;
  std::uint64_t billing = 0;
  std::vector<Gres> gres;  // Entries of one name are added up, whatever their types.
  std::vector<License> licenses;
};

// One untyped entry for each name.
std::vector<Gres> totals_by_name(const std::vector<Gres>& list);

// What the job holds or held, or else what it asks for.
Tres tres_of(const Job& job);

// What it asks or asked for, which is less than it holds where it was given whole cores, or more nodes.
// Billing by weights then needs the `cluster`, and without it stays as it is for what the job holds.
Tres requested_tres_of(const Job& job, const ClusterView& cluster = {});

// All that it has, with the billing for all of it.
Tres capacity_of(const Node& node, const ClusterView& cluster);
Tres capacity_of(const Partition& partition, const ClusterView& cluster);

// As squeue and scontrol have it: "cpu=2,mem=3600M,node=1,billing=2,gres/gpu=1".
std::string tres_text(const Tres& tres, std::optional<SizeUnit> unit = std::nullopt);

// As sacct has it, in alphabetical order.
std::string sorted_tres_text(const Tres& tres, std::optional<SizeUnit> unit = std::nullopt);

// "gres/gpumem=1G,gres/gpuutil=80", as later versions of Slurm have it. Empty if no GPU was measured.
std::string gpu_usage_text(const Usage& usage, std::optional<SizeUnit> unit);

// What was asked for in one scope: "gres:gpu:v100:2". Empty for nothing, as are the next two.
std::string requested_gres_text(const ResourceRequest& request, GresScope scope);
std::string cpus_per_gres_text(const ResourceRequest& request);
std::string memory_per_gres_text(const ResourceRequest& request);

}  // namespace slipway::cli::slurm
