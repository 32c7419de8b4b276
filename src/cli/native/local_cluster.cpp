#include "cli/native/local_cluster.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <map>

#include "base/text.hpp"
#include "client/client.hpp"
#include "os/disks.hpp"
#include "os/files.hpp"
#include "os/host.hpp"
#include "os/pid_file.hpp"
#include "os/process.hpp"

namespace slipway::cli::native {
namespace {

using namespace std::chrono_literals;

constexpr Seconds kStopPatience{10};
constexpr Duration kPollInterval = 5ms;

enum class Scope : std::uint8_t { all_daemons, new_nodes };

class Starter {
 public:
  Starter(const UpOptions& options, Scope scope) : options_(&options), dir_(options.dir), scope_(scope) {}

  // The cluster if it is ready, and Errc::unreachable with what is missing if it may yet become so.
  Result<ClusterView> step() {
    if (scope_ == Scope::all_daemons) {
      TRY(ensure("controller", controller_arguments()));
      TRY(ensure("login", {"agent", "--login"}));
    }
    auto view = Client(dir_).patience(0s).call(DescribeCluster{});
    TRY(view);
    if (options_->emulate && view->nodes.size() > kMaxEmulatedNodes) {
      return fail(Errc::too_large, fmt::format("at most {} nodes can be emulated", kMaxEmulatedNodes));
    }

    std::vector<std::string> missing;
    for (const Node& node : view->nodes) {
      if (!is_ours(node) || (scope_ == Scope::new_nodes && node.status.facts)) continue;
      const std::string daemon = "agent-" + node.settings.name;
      std::vector<std::string> arguments{"agent", "--name", node.settings.name};
      if (node.status.facts ? node.status.facts->emulated : options_->emulate) arguments.emplace_back("--emulate");
      TRY(ensure(daemon, std::move(arguments)));
      // The controller may not have noticed yet that the last agent is gone.
      const bool is_current =
          node.connected && (!started_.contains(daemon) || node.status.facts->agent_started >= began_);
      if (!is_current) missing.push_back(node.settings.name);
    }
    if (!missing.empty()) return fail(Errc::unreachable, "no connection from node " + join(missing, ", "));
    return view;
  }

 private:
  struct Started {
    pid_t pid = 0;
    off_t log_offset = 0;
  };

  std::vector<std::string> controller_arguments() const {
    std::vector<std::string> arguments{"controller"};
    if (options_->config_file) arguments.push_back("--config=" + *options_->config_file);
    if (options_->listen) arguments.push_back("--listen=" + options_->listen->to_string());
    if (options_->web) arguments.push_back("--web=" + *options_->web);
    return arguments;
  }

  // A store's name may hold a password, which is for neither the process list nor the agents.
  std::vector<std::string> environment_of(const std::string& daemon) const {
    std::vector<std::string> variables = os::environment();
    const std::string_view withheld = daemon == "controller" ? "SLIPWAY_STORE=" : "SLIPWAY_STORE";
    std::erase_if(variables, [&](const std::string& variable) { return variable.starts_with(withheld); });
    if (daemon == "controller" && options_->store) variables.push_back("SLIPWAY_STORE=" + *options_->store);
    return variables;
  }

  // A node whose agent runs on another machine is never taken over.
  bool is_ours(const Node& node) const {
    if (os::exists(dir_.agent(node.settings.name))) return true;
    if (node.status.facts) return false;
    const std::vector names{node.settings.name, node.settings.host_name.substr(0, node.settings.host_name.find('.'))};
    return options_->emulate || contains(names, os::host_name()) || node.settings.name == "localhost";
  }

  Result<> ensure(const std::string& daemon, std::vector<std::string> arguments) {
    const auto holder = os::pid_file_holder(dir_.pid_file(daemon));
    if (holder && os::is_being_killed(*holder))
      return fail(Errc::unreachable, "the old " + daemon + " has not yet gone");
    if (holder) return {};
    if (const auto started = started_.find(daemon); started != started_.end()) {
      int status = 0;
      if (::waitpid(started->second.pid, &status, WNOHANG) == 0) return {};
      if (!WIFSIGNALED(status)) return last_words(daemon, started->second, "did not start");
      return last_words(daemon, started->second,
                        fmt::format("did not start, and ended by signal {}", WTERMSIG(status)));
    }

    const auto log = os::open_file(dir_.log_file(daemon), O_WRONLY | O_CREAT | O_APPEND, 0640);
    TRY(log);
    const off_t log_offset = ::lseek(log->get(), 0, SEEK_END);
    arguments.insert(arguments.begin(), os::program_directory() + "/slipwayd");
    arguments.push_back("--dir=" + dir_.root);
    const auto pid =
        os::spawn({.arguments = std::move(arguments), .environment = environment_of(daemon), .output = log->get()});
    TRY(pid);
    started_[daemon] = {*pid, log_offset};
    return {};
  }

  Failure last_words(const std::string& daemon, const Started& started, std::string_view fate) const {
    const auto log = os::open_file(dir_.log_file(daemon), O_RDONLY);
    const bool readable = log && ::lseek(log->get(), started.log_offset, SEEK_SET) >= 0;
    const std::string words = readable ? os::read_all(log->get(), 1 << 20).value_or("") : "";
    return fail(Errc::system, fmt::format("the {} {}:\n{}", daemon, fate, trim(words)));
  }

  const UpOptions* options_;
  os::ClusterDir dir_;
  Scope scope_;
  Instant began_ = os::now();
  std::map<std::string, Started> started_;
};

Result<ClusterView> start(const UpOptions& options, Scope scope) {
  TRY(os::make_directories(options.dir.logs(), 0755));
  const Duration deadline = os::uptime() + options.patience;
  Starter starter(options, scope);
  while (true) {
    auto view = starter.step();
    if (view || view.error().code != Errc::unreachable) return view;
    if (os::uptime() > deadline) {
      return fail(Errc::system, "the cluster is not ready: " + view.error().problem,
                  "see the logs in " + options.dir.logs());
    }
    os::pause_for(kPollInterval);
  }
}

}  // namespace

Result<ClusterView> bring_up(const UpOptions& options) {
  auto view = start(options, Scope::all_daemons);
  // The daemons could not even have logged it.
  if (!view && os::is_full(options.dir.root))
    view.error().problem.insert(0, fmt::format("the disk under {} is full, and ", options.dir.root));
  return view;
}

bool is_emulated_here(const os::ClusterDir& dir) {
  struct stat controller{};
  if (::stat(dir.controller().c_str(), &controller) != 0 || controller.st_uid != ::geteuid()) return false;
  const auto view = Client(dir).call(DescribeCluster{});
  if (!view) return false;
  const auto address = Address::parse(view->controller_address);
  return address && address->is_loopback() && std::ranges::any_of(view->nodes, [&](const Node& node) {
           return node.status.facts && node.status.facts->emulated && os::exists(dir.agent(node.settings.name));
         });
}

Result<> emulate_new_nodes(const os::ClusterDir& dir) {
  TRY(start({.dir = dir, .emulate = true}, Scope::new_nodes));
  return {};
}

void stop_daemon(const std::string& pid_file) {
  const auto pid = os::pid_file_holder(pid_file);
  // The kernel gives 0 for a process in another pid namespace.
  if (!pid || *pid <= 0) return;
  for (const int signal : {SIGTERM, SIGKILL}) {
    ::kill(*pid, signal);
    for (const Duration deadline = os::uptime() + kStopPatience; os::uptime() < deadline; os::pause_for(1ms)) {
      if (os::pid_file_holder(pid_file) != pid) return;
    }
  }
}

}  // namespace slipway::cli::native
