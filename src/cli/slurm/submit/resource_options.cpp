// The options that say what a job needs, and on which nodes.
#include <fmt/core.h>

#include "base/host_list.hpp"
#include "cli/slurm/submit/draft.hpp"
#include "cli/slurm/syntax/counts.hpp"
#include "model/constraint.hpp"
#include "os/host.hpp"

namespace slipway::cli::slurm {
namespace {

using Request = ResourceRequest;

Result<> take_nodes(JobDraft& draft, std::string_view value) {
  const auto count = parse_node_count(value);
  TRY(count);
  draft.resources().min_nodes = count->least;
  draft.resources().max_nodes = count->most;
  return {};
}

Result<Mebibytes> read_size(std::string_view value) {
  if (const auto size = parse_size(value)) return *size;
  return invalid("write a whole number with K, M, G or T, such as 1500M or 4G");
}

template <MemoryScope Scope>
Result<> take_memory(JobDraft& draft, std::string_view value) {
  const auto size = read_size(value);
  TRY(size);
  // Zero asks for all of each node's memory, whichever option says it.
  draft.resources().memory = {size->count == 0 ? MemoryScope::node : Scope, *size};
  return {};
}

Result<> take_tmp_disk(JobDraft& draft, std::string_view value) {
  const auto size = read_size(value);
  TRY(size);
  draft.resources().tmp_disk = *size;
  return {};
}

Result<> take_gres(JobDraft& draft, std::string_view value) {
  auto requests = parse_gres_requests(value);
  TRY(requests);
  draft.gres = *std::move(requests);
  return {};
}

void replace_gres(JobDraft& draft, GresScope scope, const std::vector<GresRequest>& requests) {
  std::vector<GresRequest>& gres = draft.resources().gres;
  std::erase_if(gres, [&](const GresRequest& earlier) { return earlier.scope == scope; });
  gres.insert(gres.end(), requests.begin(), requests.end());
}

template <GresScope Scope>
Result<> take_gpus(JobDraft& draft, std::string_view value) {
  const auto requests = parse_gpu_requests(value, Scope);
  TRY(requests);
  replace_gres(draft, Scope, *requests);
  return {};
}

// "cpu=4,gres/gpu:v100=1"
Result<> take_tres_per_task(JobDraft& draft, std::string_view value) {
  std::vector<std::string> gres;
  for (std::string entry : split_list(value)) {
    std::ranges::replace(entry, '=', ':');
    if (entry.starts_with("cpu:")) {
      TRY(take_count<&Request::cpus_per_task>(draft, entry.substr(4)));
    } else {
      gres.push_back(entry);
    }
  }
  const auto requests = parse_gres_requests(join(gres, ","), GresScope::task);
  TRY(requests);
  if (!requests->empty()) replace_gres(draft, GresScope::task, *requests);
  return {};
}

Result<> take_constraint(JobDraft& draft, std::string_view value) {
  TRY(Constraint::parse(value));
  return take_text<&Request::constraint>(draft, value);
}

// A value with a slash names a file that holds the list.
template <auto Nodes, auto File>
Result<> take_node_list(JobDraft& draft, std::string_view value) {
  const bool is_file = value.contains('/');
  auto nodes = expand_hosts(is_file ? "" : value);
  if (!nodes && nodes.error().code != Errc::too_large) nodes.error().code = Errc::unknown_node;
  TRY(nodes);
  member_of(draft, Nodes) = *std::move(nodes);
  draft.*File = is_file ? value : "";
  return {};
}

Result<> take_exclusive(JobDraft& draft, std::string_view value) {
  const std::string kind = to_lower(value);
  if (kind == "mcs" || kind == "topo") return refuse<"use --exclusive or --exclusive=user">(draft, value);
  if (!kind.empty() && kind != "exclusive" && kind != "user") return invalid("write --exclusive or --exclusive=user");
  draft.resources().sharing = kind == "user" ? Sharing::exclusive_user : Sharing::exclusive;
  return {};
}

// SOCKETS[:CORES[:THREADS]]. Each is a least number, a range that starts with one, or * for any.
Result<> take_node_shape(JobDraft& draft, std::string_view value) {
  struct Part {
    std::string_view ordinal;
    std::uint32_t Request::* member;
  };
  static constexpr std::array kParts{Part{"first", &Request::sockets_per_node},
                                     Part{"second", &Request::cores_per_socket},
                                     Part{"third", &Request::threads_per_core}};
  const auto fields = split(value, ':');
  for (std::size_t i = 0; i < std::min(fields.size(), kParts.size()); ++i) {
    const auto least = fields[i] == "*" || fields[i].empty() ? 0 : parse_count(split(fields[i], '-').front());
    if (!least) {
      return fail(Errc::invalid_input,
                  fmt::format("Invalid numeric value \"{}\" for {} arg of -B.", fields[i], kParts[i].ordinal),
                  "write SOCKETS[:CORES[:THREADS]], with * for any number");
    }
    draft.resources().*kParts[i].member = *least;
  }
  return {};
}

Result<> take_hint(JobDraft& draft, std::string_view value) {
  constexpr std::array<std::string_view, 4> kHints{"compute_bound", "memory_bound", "multithread", "nomultithread"};
  for (const std::string& hint : split_list(to_lower(value))) {
    if (contains(kHints, hint)) continue;
    return fail(Errc::invalid_input, fmt::format("unrecognized --hint argument \"{}\", see --hint=help", hint),
                "write compute_bound, memory_bound, multithread or nomultithread");
  }
  draft.hint = to_lower(value);
  return {};
}

Result<> take_distribution(JobDraft& draft, std::string_view value) {
  constexpr std::array<std::string_view, 7> kMethods{"*", "block", "cyclic", "fcyclic", "arbitrary", "pack", "nopack"};
  std::string methods = to_lower(value);
  if (methods == "plane") methods += "=" + os::environment_variable("SLURM_DIST_PLANESIZE").value_or("");
  if (const auto size = methods.starts_with("plane=") ? parse_count(methods.substr(6)) : std::nullopt; size > 0U) {
    draft.distribution = {.method = DistributionMethod::plane, .plane_size = *size};
    TRY(pass_to_steps<"SLURM_DIST_PLANESIZE">(draft, std::to_string(*size)));
    return pass_to_steps<"SLURM_DISTRIBUTION">(draft, "plane");
  }
  std::ranges::replace(methods, ',', ':');
  const auto words = split(methods, ':');
  if (!std::ranges::all_of(words, [&](std::string_view word) { return contains(kMethods, word); })) {
    return invalid("write block, cyclic, arbitrary or plane=SIZE");
  }
  draft.distribution = {.pack = contains(words, "pack")};
  if (words.front() == "cyclic") draft.distribution.method = DistributionMethod::cyclic;
  if (words.front() == "arbitrary") draft.distribution.method = DistributionMethod::arbitrary;
  return pass_to_steps<"SLURM_DISTRIBUTION">(draft, value);
}

Result<> take_gres_flags(JobDraft& /*draft*/, std::string_view value) {
  constexpr std::array<std::string_view, 5> kFlags{"enforce-binding", "disable-binding", "allow-task-sharing",
                                                   "multiple-tasks-per-sharing", "one-task-per-sharing"};
  if (std::ranges::all_of(split(value, ','), [&](std::string_view flag) { return contains(kFlags, flag); })) return {};
  return invalid("write enforce-binding or disable-binding");
}

// Slurm's default configuration has the same answer.
template <Literal Option>
Result<> warn_of_specialization(JobDraft& draft, std::string_view value) {
  if (!parse_number<std::uint16_t>(value)) return invalid("write a whole number");
  draft.warnings.push_back(fmt::format(
      "error: Ignoring {} since it's not allowed by configuration (AllowSpecResourcesUsage = No)", Option.text()));
  return {};
}

// clang-format off
constexpr auto kResourceOptions = std::to_array<JobOption>({
    {{"nodes", 'N', "MIN[-MAX]", nullptr, "Number of nodes"}, take_nodes},
    {{"use-min-nodes", 0, nullptr, "SBATCH_USE_MIN_NODES", "Take the smallest number of nodes that -N allows"},
     take_flag<&JobDraft::use_min_nodes>},
    {{"ntasks", 'n', "N", nullptr, "Number of tasks"}, take_count<&Request::tasks>, Manner::bad_number},
    {{"ntasks-per-node", 0, "N", nullptr, "Tasks on each node; with -n, the most on each"},
     take_count<&Request::tasks_per_node>, Manner::bad_number},
    {{"tasks-per-node", 0, "N"}, take_count<&Request::tasks_per_node>, Manner::bad_number},
    {{"ntasks-per-socket", 0, "N", nullptr, "Most tasks on each socket"},
     take_count<&Request::tasks_per_socket>, Manner::bad_number},
    {{"ntasks-per-core", 0, "N", nullptr, "Most tasks on each core"},
     take_count<&Request::tasks_per_core>, Manner::bad_number},
    {{"ntasks-per-gpu", 0, "N", nullptr, "Tasks for each GPU"},
     take_count<&Request::tasks_per_gpu>, Manner::bad_number},
    {{"ntasks-per-tres", 0, "N"}, take_count<&Request::tasks_per_gpu>, Manner::bad_number},

    {{"cpus-per-task", 'c', "N", nullptr, "CPUs for each task"},
     take_count<&Request::cpus_per_task>, Manner::bad_number},
    {{"cpus-per-gpu", 0, "N", "SBATCH_CPUS_PER_GPU", "CPUs for each GPU"},
     take_count<&Request::cpus_per_gpu>, Manner::bad_number},
    {{"mincpus", 0, "N", nullptr, "Least CPUs on each node"},
     take_count<&Request::min_cpus_per_node>, Manner::bad_number},
    {{"overcommit", 'O', nullptr, "SBATCH_OVERCOMMIT", "Let tasks share CPUs"}, take_flag<&Request::overcommit>},
    {{"sockets-per-node", 0, "N", nullptr, "Only nodes with at least this many sockets"},
     take_count<&Request::sockets_per_node>, Manner::bad_number},
    {{"cores-per-socket", 0, "N", nullptr, "Only nodes with at least this many cores on a socket"},
     take_count<&Request::cores_per_socket>, Manner::bad_number},
    {{"threads-per-core", 0, "N", "SBATCH_THREADS_PER_CORE", "Threads to use on each core"},
     take_count<&Request::threads_per_core>, Manner::bad_number},
    {{"extra-node-info", 'B', "S[:C[:T]]", nullptr, "Sockets per node, cores per socket and threads per core"},
     take_node_shape, Manner::error},
    {{.value = "HINT", .env = "SLURM_HINT"}, take_hint, Manner::error},
    {{"hint", 0, "HINT", "SBATCH_HINT", "nomultithread, compute_bound and memory_bound use one thread of each core"},
     take_hint, Manner::error},

    {{"mem", 0, "SIZE", "SBATCH_MEM_PER_NODE", "Memory on each node; 0 for all of it"}, take_memory<MemoryScope::node>},
    {{"mem-per-cpu", 0, "SIZE", "SBATCH_MEM_PER_CPU", "Memory for each CPU"}, take_memory<MemoryScope::cpu>},
    {{"mem-per-gpu", 0, "SIZE", "SBATCH_MEM_PER_GPU", "Memory for each GPU"}, take_memory<MemoryScope::gpu>},
    {{"tmp", 0, "SIZE", nullptr, "Only nodes with at least this much temporary disk"}, take_tmp_disk},

    {{"gres", 0, "NAME[:TYPE][:N],...", "SBATCH_GRES", "Generic resources on each node"}, take_gres},
    {{"gpus", 'G', "N|TYPE:N", "SBATCH_GPUS", "GPUs for the whole job"}, take_gpus<GresScope::job>},
    {{"gpus-per-node", 0, "N|TYPE:N", "SBATCH_GPUS_PER_NODE", "GPUs on each node"}, take_gpus<GresScope::node>},
    {{"gpus-per-socket", 0, "N|TYPE:N", nullptr, "GPUs for each socket"}, take_gpus<GresScope::socket>},
    {{"gpus-per-task", 0, "N|TYPE:N", "SBATCH_GPUS_PER_TASK", "GPUs for each task"}, take_gpus<GresScope::task>},
    {{"tres-per-task", 0, "NAME=N,...", "SBATCH_TRES_PER_TASK", "For each task, as in cpu=4,gres/gpu=1"},
     take_tres_per_task},

    {{"constraint", 'C', "FEATURES", "SBATCH_CONSTRAINT", "Only nodes with these features, as in (a|b)&c"},
     take_constraint},
    {{"nodelist", 'w', "NODES", nullptr, "Nodes that the job must have; with a slash, a file of them"},
     take_node_list<&Request::required_nodes, &JobDraft::required_nodes_file>},
    {{"nodefile", 'F', "FILE", nullptr, "A file of nodes that the job must have"},
     take_text<&JobDraft::required_nodes_file>},
    {{"exclude", 'x', "NODES", nullptr, "Nodes that the job must not have; with a slash, a file of them"},
     take_node_list<&Request::excluded_nodes, &JobDraft::excluded_nodes_file>},
    {{"contiguous", 0, nullptr, nullptr, "Only neighbouring nodes"}, take_flag<&Request::contiguous>},
    {{"spread-job", 0, nullptr, "SBATCH_SPREAD_JOB", "Use as many nodes as possible"}, take_flag<&Request::spread>},
    {{"exclusive", 0, "[user]", "SBATCH_EXCLUSIVE", "Share no node with other jobs, or with other users"},
     take_exclusive},
    {{"oversubscribe", 's', nullptr, nullptr, "Undo --exclusive; two jobs never share a CPU"},
     take_flag<&Request::sharing, Sharing::shared>},

    {{"distribution", 'm', "METHOD", "SBATCH_DISTRIBUTION", "For steps: sets SLURM_DISTRIBUTION"}, take_distribution},
    {{"gpu-bind", 0, "TYPE", "SBATCH_GPU_BIND", "For steps: sets SLURM_GPU_BIND"}, pass_to_steps<"SLURM_GPU_BIND">},
    {{"mem-bind", 0, "TYPE", "SBATCH_MEM_BIND", "For steps: sets SLURM_MEM_BIND"}, pass_to_steps<"SLURM_MEM_BIND">},
    {{"tres-bind", 0, "LIST", "SBATCH_TRES_BIND", "For steps: sets SLURM_TRES_BIND"}, pass_to_steps<"SLURM_TRES_BIND">},
    {{"cpu-freq", 0, "SPEED", nullptr, "For steps: sets SLURM_CPU_FREQ_REQ"}, pass_to_steps<"SLURM_CPU_FREQ_REQ">},
    {{"gpu-freq", 0, "SPEED", "SBATCH_GPU_FREQ", "For steps: sets SLURM_GPU_FREQ"}, pass_to_steps<"SLURM_GPU_FREQ">},

    {{"core-spec", 'S', "N", "SBATCH_CORE_SPEC", "No effect, with a warning: jobs cannot set cores aside"},
     warn_of_specialization<"-S">, Manner::bad_number},
    {{"thread-spec", 0, "N", "SBATCH_THREAD_SPEC", "No effect, with a warning: jobs cannot set threads aside"},
     warn_of_specialization<"--thread-spec">, Manner::bad_number},
    {{"gres-flags", 0, "FLAGS", "SBATCH_GRES_FLAGS", "No effect: no device is tied to particular cores"},
     take_gres_flags},
    {{"switches", 0, "N[@TIME]", "SBATCH_REQ_SWITCH", "No effect: all nodes count as on one switch"}, without_effect},
    {{"segment", 0, "N", nullptr, "No effect: all nodes count as in one block"}, without_effect},
    {{"network", 0, "TYPE", "SBATCH_NETWORK", "No effect: it is for Cray networks"}, without_effect},
    {{"delay-boot", 0, "TIME", "SBATCH_DELAY_BOOT", "No effect: nodes are never rebooted"}, without_effect},
    {{"power", 0, "FLAGS", "SBATCH_POWER", "No effect: power is not capped"}, without_effect},

    {{"prefer", 0, "FEATURES", nullptr, "Not supported"}, refuse<"require the features with --constraint">},
    {{"reboot", 0, nullptr, nullptr, "Not supported"}, refuse<"nodes are never rebooted for a job">},
    {{"bb", 0, "SPEC", nullptr, "Not supported"}, refuse<"there are no burst buffers: copy the data in the script">},
    {{"bbf", 0, "FILE", nullptr, "Not supported"}, refuse<"there are no burst buffers: copy the data in the script">},
});
// clang-format on

}  // namespace

std::span<const JobOption> resource_options() {
  return kResourceOptions;
}

}  // namespace slipway::cli::slurm
