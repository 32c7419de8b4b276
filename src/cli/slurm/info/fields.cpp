#include "cli/slurm/info/fields.hpp"

#include <fmt/core.h>

#include <array>
#include <utility>

#include "base/host_list.hpp"
#include "cli/slurm/display/node_state.hpp"
#include "cli/slurm/display/partitions.hpp"
#include "cli/slurm/display/times.hpp"
#include "cli/slurm/info/used_gres.hpp"

namespace slipway::cli::slurm::info {
namespace {

// For what a row's nodes share.
template <auto ValueOf>
Value of_node(const Row& row) {
  return row.nodes.empty() ? Value{} : ValueOf(*row.nodes.front());
}

// The least among the nodes, with a plus if some have more.
template <auto CountOf>
Value least(const Row& row) {
  if (row.nodes.empty()) return as::number(0);
  const auto [low, high] = std::ranges::minmax(row.nodes, {}, [](const Node* node) { return CountOf(*node); });
  Value value = as::number(CountOf(*low));
  if (CountOf(*high) != CountOf(*low)) value.text += '+';
  return value;
}

template <auto Count>
constexpr auto kHardware = least<[](const Node& node) { return node.settings.hardware.*Count; }>;

template <auto Size>
constexpr auto kSize = least<[](const Node& node) { return (node.settings.hardware.*Size).count; }>;

Value sockets_cores_threads(const Row& row) {
  Value value = kHardware<&Hardware::sockets>(row);
  value.text += fmt::format(":{}:{}", kHardware<&Hardware::cores_per_socket>(row).text,
                            kHardware<&Hardware::threads_per_core>(row).text);
  return value;
}

struct Tally {
  std::uint64_t allocated = 0;
  std::uint64_t idle = 0;
  std::uint64_t other = 0;

  // The part of a node that no job holds is idle only if a job could have it.
  void add(NodeState state, std::uint64_t held, std::uint64_t total) {
    allocated += held;
    (state.drain || state.base == BaseState::down ? other : idle) += total - std::min(held, total);
  }

  Value value() const {
    return {.text = fmt::format("{}/{}/{}/{}", allocated, idle, other, allocated + idle + other),
            .rank = static_cast<std::int64_t>(allocated)};
  }
};

Tally tally_nodes(const Row& row) {
  Tally tally;
  for (const Node* node : row.nodes) {
    const NodeState state = state_of(*node);
    tally.add(state, state.busy() ? 1 : 0, 1);
  }
  return tally;
}

Value cpu_states(const Row& row) {
  Tally tally;
  for (const Node* node : row.nodes) {
    tally.add(state_of(*node), node->use.cpus, node->settings.hardware.cpus);
  }
  return tally.value();
}

Value allocated_and_idle(const Row& row) {
  const Tally tally = tally_nodes(row);
  return {.text = fmt::format("{}/{}", tally.allocated, tally.idle), .rank = tally.value().rank};
}

Value node_list(const Row& row) {
  std::vector<std::string> names(row.nodes.size());
  std::ranges::transform(row.nodes, names.begin(), [](const Node* node) { return node->settings.name; });
  return as::hosts(fold_hosts(names), names.empty() ? "" : names.front());
}

template <auto Name>
Value name_or_own(const Node& node) {
  const std::string& name = (node.settings.*Name).empty() ? node.settings.name : node.settings.*Name;
  return as::hosts(name, name);
}

template <auto Words>
Value state(const Row& row) {
  if (row.nodes.empty()) return {.text = "n/a", .rank = -1};
  const NodeState state = state_of(*row.nodes.front());
  return {.text = to_lower(Words(state)), .rank = state.rank()};
}

Value reason_user(const Node& node) {
  return as::text(node.status.reason.empty() ? "Unknown" : node.status.reason_user);
}

Value reason_user_and_id(const Node& node) {
  Value value = reason_user(node);
  if (!node.status.reason.empty()) value.text += fmt::format("({})", node.status.reason_uid);
  return value;
}

Value used_gres(const Row& row) {
  return as::nullable(row.nodes.empty() ? "" : used_gres_text(*row.cluster, *row.nodes.front()));
}

Value partition_name(const Row& row) {
  return as::text(row.partition->name + (row.partition->is_default ? "*" : ""));
}

Value availability(const Row& row) {
  constexpr std::array kWords{"up", "down", "drain", "inactive"};
  const auto index = std::to_underlying(row.partition->state);
  return {.text = kWords[index], .rank = -index};
}

Value time_limit(std::optional<Seconds> limit) {
  if (!limit) return as::text("n/a");
  return {.text = limit == kUnlimited ? "infinite" : short_duration(*limit), .rank = limit->count()};
}

Value job_size(const Row& row) {
  const std::optional<std::uint32_t> most = row.partition->max_nodes;
  Value value = as::number(std::max(row.partition->min_nodes, 1U));
  if (most != value.rank) value.text += '-' + (most ? std::to_string(*most) : "infinite");
  return value;
}

Value max_cpus_per_node(const Row& row) {
  const std::optional<std::uint32_t> most = row.partition->max_cpus_per_node;
  return most ? as::number(*most) : Value{.text = "UNLIMITED", .rank = UINT32_MAX};
}

Value oversubscribe(const Row& row) {
  return as::text(row.partition->sharing == Sharing::exclusive ? "EXCLUSIVE" : "NO");
}

Value allowed(const std::vector<std::string>& names) {
  return as::text_or(join(names, ","), "all");
}

constexpr auto kFeatures = of_node<[](auto& n) { return as::nullable(join(n.settings.features, ",")); }>;

constexpr auto kFields = std::to_array<Field<Row>>({
    {'P', "Partition", "PARTITION", partition_name},
    {'R', "PartitionName", "PARTITION", [](auto& r) { return as::text(r.partition->name); }},
    {0, kConfiguredOrder, "", [](auto& r) { return as::number(r.partition - r.cluster->partitions.data()); }},
    {'a', "Available", "AVAIL", availability},
    {'l', "Time", "TIMELIMIT", [](auto& r) { return time_limit(r.partition->max_time); }},
    {'L', "DefaultTime", "DEFAULTTIME", [](auto& r) { return time_limit(r.partition->default_time); }},
    {'s', "Size", "JOB_SIZE", job_size},
    {'B', "MaxCPUsPerNode", "MAX_CPUS_PER_NODE", max_cpus_per_node},
    {'h', "OverSubscribe", "OVERSUBSCRIBE", oversubscribe},
    {0, "Share", "OVERSUBSCRIBE", oversubscribe},
    {'r', "Root", "ROOT", [](auto& r) { return as::text(r.partition->root_only ? "yes" : "no"); }},
    {'g', "Groups", "GROUPS", [](auto& r) { return allowed(r.partition->allowed_groups); }},
    {'S', "AllocNodes", "ALLOCNODES", [](auto& r) { return allowed(r.partition->allowed_submit_hosts); },
     Splits::never},
    {'p', "PriorityTier", "PRIO_TIER", [](auto& r) { return as::number(r.partition->priority_tier); }},
    {'I', "PriorityJobFactor", "PRIO_JOB_FACTOR", [](auto& r) { return as::number(r.partition->priority_job_factor); }},

    {'N', "NodeList", "NODELIST", node_list, Splits::never},
    {'D', "Nodes", "NODES", [](auto& r) { return as::number(r.nodes.size()); }, Splits::never},
    {'A', "NodeAI", "NODES(A/I)", allocated_and_idle, Splits::never},
    {'F', "NodeAIOT", "NODES(A/I/O/T)", [](auto& r) { return tally_nodes(r).value(); }, Splits::never},
    {'C', "CPUsState", "CPUS(A/I/O/T)", cpu_states, Splits::never},

    {'c', "CPUs", "CPUS", kHardware<&Hardware::cpus>, Splits::if_exact},
    {'X', "Sockets", "SOCKETS", kHardware<&Hardware::sockets>, Splits::if_exact},
    {'Y', "Cores", "CORES", kHardware<&Hardware::cores_per_socket>, Splits::if_exact},
    {'Z', "Threads", "THREADS", kHardware<&Hardware::threads_per_core>, Splits::if_exact},
    {'z', "SocketCoreThread", "S:C:T", sockets_cores_threads, Splits::if_exact},
    {'m', "Memory", "MEMORY", kSize<&Hardware::memory>, Splits::if_exact},
    {'d', "Disk", "TMP_DISK", kSize<&Hardware::tmp_disk>, Splits::if_exact},
    {'w', "Weight", "WEIGHT", least<[](auto& n) { return n.settings.weight; }>, Splits::if_exact},

    {'t', "StateCompact", "STATE", state<short_state_text>},
    {'T', "StateLong", "STATE", state<long_state_text>},
    {0, "StateComplete", "STATECOMPLETE", state<full_state_text>},
    {'n', "NodeHost", "HOSTNAMES", of_node<name_or_own<&NodeSettings::host_name>>},
    {'o', "NodeAddr", "NODE_ADDR", of_node<name_or_own<&NodeSettings::address>>},
    {'f', "Features", "AVAIL_FEATURES", kFeatures},
    {'b', "features_act", "ACTIVE_FEATURES", kFeatures},
    {'G', "Gres", "GRES", of_node<[](auto& n) { return as::nullable(format_gres(n.settings.gres)); }>},
    {0, "GresUsed", "GRES_USED", used_gres},
    {0, "AllocMem", "ALLOCMEM", least<[](auto& n) { return n.use.memory.count; }>},
    {0, "Comment", "COMMENT", of_node<[](auto& n) { return as::nullable(n.status.comment); }>},
    {'E', "Reason", "REASON", of_node<[](auto& n) { return as::text_or(n.status.reason, "none"); }>},
    {'H', "TimeStamp", "TIMESTAMP", of_node<[](auto& n) { return as::time(n.status.reason_time, "Unknown"); }>},
    {'u', "User", "USER", of_node<reason_user>},
    {'U', "UserLong", "USER", of_node<reason_user_and_id>},
    {'v', "Version", "VERSION",
     of_node<[](auto& n) { return as::optional(n.status.facts ? n.status.facts->agent_version : ""); }>},

    // Of features that Slipway lacks, and figures that agents do not report.
    {'V', "Cluster", "CLUSTER", as::kNotApplicable},
    {'O', "CPUsLoad", "CPU_LOAD", as::kNotApplicable},
    {'e', "FreeMem", "FREE_MEM", as::kNotApplicable},
    {0, "Extra", "EXTRA", as::kNull},
    {0, "Port", "PORT", as::kZero},
    {'M', "PreemptMode", "PREEMPT_MODE",
     [](auto& row) { return as::text(preempt_mode_text(*row.partition, row.cluster->preempt_mode)); }},
});

}  // namespace

Fields<Row> fields() {
  return kFields;
}

}  // namespace slipway::cli::slurm::info
