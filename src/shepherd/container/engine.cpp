#include "shepherd/container/engine.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <array>

#include "base/text.hpp"
#include "model/container_text.hpp"
#include "model/variables.hpp"
#include "os/files.hpp"
#include "os/host.hpp"
#include "os/users.hpp"
#include "shepherd/container/protocol.hpp"

namespace slipway::shepherd::container {
namespace {

using Words = std::vector<std::string>;

constexpr std::string_view kRegistryScheme = "docker://";
constexpr std::array kEngineNames{"", "podman", "docker", "apptainer"};

// Where users say how their own engine finds, keeps and fetches images.
constexpr auto kUsersSettings = std::to_array<std::string_view>(
    {"HOME=", "XDG_CACHE_HOME=", "XDG_CONFIG_HOME=", "XDG_DATA_HOME=", "XDG_RUNTIME_DIR=", "CONTAINERS_",
     "REGISTRY_AUTH_FILE=", "APPTAINER_CACHEDIR=", "APPTAINER_CONFIGDIR=", "APPTAINER_DOCKER_",
     "APPTAINER_TMPDIR=", "http_proxy=", "https_proxy=", "no_proxy=", "HTTP_PROXY=", "HTTPS_PROXY=", "NO_PROXY="});

// Before a colon, these have Podman read a file, which an engine that runs apart would do with its own rights.
constexpr auto kFileTransports =
    std::to_array<std::string_view>({"atomic", "containers-storage", "dir", "docker-archive", "docker-daemon", "oci",
                                     "oci-archive", "ostree", "sif", "tarball"});

void append(Words& words, const Words& more) {
  words.insert(words.end(), more.begin(), more.end());
}

Words engine_environment(const Plan& plan) {
  const Identity& owner = plan.charter->owner;
  const std::string& program = plan.policy().program;
  const auto user = os::find_user(plan.runs_apart() ? os::current_uid() : owner.uid);
  Words environment{fmt::format("PATH={}/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin",
                                program.empty() ? "" : os::parent_of(program) + ":"),
                    "HOME=" + (user ? user->home : "/")};
  if (plan.runs_apart()) return environment;

  environment.push_back("APPTAINER_TMPDIR=" + plan.scratch);
  for (const std::string& entry : plan.environment) {
    const auto begins_it = [&](std::string_view start) { return entry.starts_with(start); };
    if (std::ranges::any_of(kUsersSettings, begins_it)) lay_over(environment, std::array{entry});
  }
  return environment;
}

EngineCall begin_call(const Plan& plan) {
  const ContainerPolicy& policy = plan.policy();
  Words words{policy.program.empty() ? kEngineNames.at(std::to_underlying(policy.engine)) : policy.program};
  if (plan.runs_apart()) {
    words.push_back((policy.engine == ContainerEngine::docker ? "--host=unix://" : "--url=unix://") + plan.socket());
  } else if (policy.engine == ContainerEngine::podman) {
    // Otherwise systemd would take the container out of the job's cgroups.
    words.emplace_back("--cgroup-manager=cgroupfs");
  }
  append(words, policy.engine_options);
  return {words, engine_environment(plan)};
}

Result<std::string> image_for_oci(const Plan& plan) {
  std::string_view image = plan.wanted.image;
  if (image.starts_with(kRegistryScheme)) image.remove_prefix(kRegistryScheme.size());
  const auto is_plain = [](char c) {
    return std::isalnum(static_cast<unsigned char>(c)) != 0 || std::string_view("._-/:@").contains(c);
  };
  const bool is_reference = std::ranges::all_of(image, is_plain) && image.find_first_of("./-") != 0 &&
                            !contains(kFileTransports, image.substr(0, image.find(':')));
  if (image.starts_with('/') || (plan.runs_apart() && !is_reference)) {
    return fail(Errc::invalid_input, "this site's engine takes only an image's name, as in debian:12");
  }
  return std::string(image);
}

// Nothing but these holds a container that is not in the job's cgroups, nor started by its owner.
Words confinement(const Plan& plan) {
  const Charter& charter = *plan.charter;
  const ContainerShare& share = charter.container_share;
  Words words{fmt::format("--user={}:{}", std::to_underlying(charter.owner.uid), std::to_underlying(charter.owner.gid)),
              "--cap-drop=ALL", "--security-opt=no-new-privileges",
              fmt::format("--cpus={}", std::clamp<long>(share.cpus, 1, ::sysconf(_SC_NPROCESSORS_ONLN)))};
  for (const Gid group : charter.owner.groups) {
    words.push_back(fmt::format("--group-add={}", std::to_underlying(group)));
  }
  if (!charter.holdings.cpus.empty()) {
    words.push_back(fmt::format("--cpuset-cpus={}", fmt::join(charter.holdings.cpus, ",")));
  }
  if (share.memory) {
    append(words,
           {fmt::format("--memory={}m", share.memory->count), fmt::format("--memory-swap={}m", share.memory->count)});
  }
  return words;
}

Words identity_for_podman(const Plan& plan) {
  // A relative parent keeps root's container beneath the job's cgroups. Another user's gets none of its own.
  if (plan.charter->owner.uid == Uid::root) return {"--cgroups=no-conmon", "--cgroup-parent=.", "--user=0:0"};
  return {"--cgroups=no-conmon", "--userns=keep-id", "--group-add=keep-groups",
          fmt::format("--user={}:{}", std::to_underlying(plan.charter->owner.uid),
                      std::to_underlying(plan.charter->owner.gid))};
}

// The engines' 64 MiB would stop MPI and data loaders. What is written there counts as the job's memory.
std::uint64_t shared_memory_bytes() {
  return static_cast<std::uint64_t>(::sysconf(_SC_PHYS_PAGES)) * ::sysconf(_SC_PAGESIZE);
}

Result<Words> words_for_oci(const Plan& plan, const View& view) {
  const Words& site_options = plan.policy().run_options;
  // With its variable left as images set it, NVIDIA's runtime would add every GPU.
  Words words{"run",
              "--rm",
              "--name=" + plan.name,
              "--log-driver=none",
              "--no-healthcheck",
              "--security-opt=label=disable",
              "--env=NVIDIA_VISIBLE_DEVICES=void",
              "--workdir=/",
              fmt::format("--shm-size={}", shared_memory_bytes()),
              fmt::format("--entrypoint={}", kInitPath)};
  append(words, plan.runs_apart() ? confinement(plan) : identity_for_podman(plan));
  const auto chooses_network = [](const std::string& word) { return word.starts_with("--net"); };
  if (view.is_on_this_host && std::ranges::none_of(site_options, chooses_network)) {
    append(words, {"--network=host", "--uts=host"});
  }
  for (const std::string& device : plan.charter->container_share.devices) {
    words.push_back("--device=" + device);
  }
  for (const ContainerMount& mount : view.mounts) {
    words.push_back("--volume=" + format_mounts(std::array{mount}));
  }
  const auto image = image_for_oci(plan);
  TRY(image);
  append(words, site_options);
  append(words, {"--", *image});
  return words;
}

// It shows all of the node's devices, of which the job's cgroup lets it open its own.
Words words_for_apptainer(const Plan& plan, const View& view) {
  Words words{"exec", "--cleanenv", "--pid", "--no-init", "--pwd=/"};
  const Words& devices = plan.charter->container_share.devices;
  if (std::ranges::any_of(devices, [](const std::string& name) { return name.contains("nvidia"); })) {
    words.emplace_back("--nv");
  }
  if (contains(devices, "/dev/kfd")) words.emplace_back("--rocm");
  for (const ContainerMount& mount : view.mounts) {
    words.push_back("--bind=" + format_mounts(std::array{mount}));
  }
  const std::string& image = plan.wanted.image;
  append(words, plan.policy().run_options);
  append(words, {"--", image.starts_with('/') || image.contains(":/") ? image : std::string(kRegistryScheme) + image,
                 kInitPath});
  return words;
}

}  // namespace

Result<EngineCall> call_to_run(const Plan& plan, const View& view) {
  const auto words =
      plan.policy().engine == ContainerEngine::apptainer ? words_for_apptainer(plan, view) : words_for_oci(plan, view);
  TRY(words);
  EngineCall call = begin_call(plan);
  append(call.words, *words);
  return call;
}

std::optional<EngineCall> call_to_remove(const Plan& plan) {
  if (plan.policy().engine == ContainerEngine::apptainer) return std::nullopt;
  EngineCall call = begin_call(plan);
  append(call.words, {"rm", "--force", "--volumes", plan.name});
  if (plan.policy().engine == ContainerEngine::podman) call.words.emplace_back("--time=0");
  return call;
}

std::optional<EngineCall> call_to_reset(const Plan& plan, std::string_view complaint) {
  if (plan.runs_apart() || !complaint.contains("could not find any running process")) return std::nullopt;
  EngineCall call = begin_call(plan);
  append(call.words, {"system", "migrate"});
  return call;
}

}  // namespace slipway::shepherd::container
