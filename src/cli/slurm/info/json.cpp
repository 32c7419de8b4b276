#include "cli/slurm/info/json.hpp"

#include <algorithm>
#include <unordered_map>

#include "cli/slurm/display/tres.hpp"
#include "cli/slurm/info/rows.hpp"
#include "cli/slurm/info/used_gres.hpp"
#include "cli/slurm/listing/json_document.hpp"

namespace slipway::cli::slurm::info {
namespace {

void write_settings(JsonWriter& json, const NodeSettings& settings) {
  const Hardware& hardware = settings.hardware;
  json.field("name", settings.name);
  json.field("hostname", settings.host_name.empty() ? settings.name : settings.host_name);
  json.field("address", settings.address.empty() ? settings.name : settings.address);
  json.field("boards", hardware.boards);
  json.field("sockets", hardware.sockets);
  json.field("cores", hardware.cores_per_socket);
  json.field("threads", hardware.threads_per_core);
  json.field("cpus", hardware.cpus);
  json.field("real_memory", hardware.memory.count);
  json.field("temporary_disk", hardware.tmp_disk.count);
  json.field("weight", settings.weight);
  json.field("features", join(settings.features, ","));
  json.field("active_features", join(settings.features, ","));
  json.field("gres", format_gres(settings.gres));
}

void write_facts(JsonWriter& json, const NodeFacts& facts) {
  json.field("architecture", facts.architecture);
  json.field("operating_system", facts.operating_system);
  json.field("boot_time", json_time(facts.booted));
  json.field("slurmd_start_time", json_time(facts.agent_started));
  json.field("slurmd_version", facts.agent_version);
}

void write_state(JsonWriter& json, const Node& node) {
  const NodeState state = state_of(node);
  json.field("state", to_lower(base_state_name(state.base)));
  json.field("state_flags", state_flag_names(state));
  json.field("reason", node.status.reason);
  json.field("reason_changed_at", json_time(node.status.reason_time));
  write_or_null(json, "reason_set_by_user", !node.status.reason.empty(), node.status.reason_user);
  json.field("comment", node.status.comment);
  json.field("last_busy", json_time(node.last_busy));
}

void write_use(JsonWriter& json, const ClusterView& cluster, const Node& node) {
  const NodeUse& use = node.use;
  json.field("alloc_cpus", use.cpus);
  json.field("idle_cpus", std::max(node.settings.hardware.cpus, use.cpus) - use.cpus);
  json.field("alloc_memory", use.memory.count);
  json.field("gres_used", used_gres_text(cluster, node));
  write_or_null(json, "tres_used", use.jobs != 0,
                tres_text({.cpus = use.cpus, .memory = use.memory, .gres = use.gres}));
}

auto partitions_by_node(const ClusterView& cluster) {
  std::unordered_map<std::string_view, std::vector<std::string>> partitions;
  for (const Partition& partition : cluster.partitions) {
    for (const std::string& node : partition.nodes) {
      partitions[node].push_back(partition.name);
    }
  }
  return partitions;
}

}  // namespace

void print_json(const ClusterView& cluster, const Options& options) {
  auto partitions = partitions_by_node(cluster);
  JsonWriter json = begin_document(JsonApi::controller, "nodes");
  for (const Node& node : cluster.nodes) {
    const std::vector<std::string>& own = partitions[node.settings.name];
    if (options.partitions && std::ranges::find_first_of(own, *options.partitions) == own.end()) continue;
    if (!is_selected(node, options)) continue;

    json.begin_object();
    write_settings(json, node.settings);
    json.field("tres", tres_text(capacity_of(node, cluster)));
    write_facts(json, node.status.facts.value_or(NodeFacts{}));
    write_state(json, node);
    write_use(json, cluster, node);
    json.field("partitions", own).end();
  }
  print_document(json);
}

}  // namespace slipway::cli::slurm::info
