#include <fmt/core.h>

#include <array>

#include "base/host_list.hpp"
#include "base/text.hpp"
#include "cli/common/console.hpp"
#include "cli/common/json.hpp"
#include "cli/common/subcommand.hpp"
#include "cli/native/commands.hpp"
#include "cli/native/local_cluster.hpp"
#include "config/config.hpp"
#include "os/files.hpp"
#include "os/pid_file.hpp"
#include "os/store_name.hpp"
#include "os/web_files.hpp"

namespace slipway::cli::native {
namespace {

constexpr std::array kUpOptions{
    kDirOption<UpOptions>,
    Option<UpOptions>{
        {.name = "config", .value = "FILE", .help = "The slurm.conf of a new cluster (default: this machine)"},
        set_text<&UpOptions::config_file>},
    Option<UpOptions>{{.name = "web",
                       .value = "ADDRESS",
                       .help = "Serve the dashboard and the API at HOST[:PORT], or off. Remembered"},
                      set_text<&UpOptions::web>},
    Option<UpOptions>{{.name = "emulate", .help = "Run an agent here for each declared node"},
                      set_flag<&UpOptions::emulate>},
    Option<UpOptions>{
        {.name = "listen", .value = "ADDRESS", .help = "Let other machines join at HOST[:PORT]. Remembered"},
        set_address<&UpOptions::listen>},
    Option<UpOptions>{{.name = "store",
                       .value = "STORE",
                       .env = "SLIPWAY_STORE",
                       .help = "A database's URL, a slurmdbd.conf, or sqlite (the default). Remembered"},
                      set_text<&UpOptions::store>},
    Option<UpOptions>{{.name = "json", .help = "Print JSON"}, set_flag<&UpOptions::json>},
};

void note(std::string_view text) {
  print_error(fmt::format("slipway up: {}", text));
}

// Before anything is made, so that a bad file leaves nothing behind.
Result<> check_config(const UpOptions& options) {
  const auto loaded = config::load(*options.config_file, [](const std::string& path) { return os::read_file(path); });
  TRY(loaded);
  if (loaded->obstacle) return fail(*loaded->obstacle);
  if (options.emulate && loaded->settings.nodes.size() > kMaxEmulatedNodes) {
    return fail(Errc::too_large, fmt::format("at most {} nodes can be emulated", kMaxEmulatedNodes));
  }
  std::ranges::for_each(loaded->warnings, note);
  if (!loaded->unsupported.empty()) note("unsupported, and without effect: " + join(loaded->unsupported, " "));
  return {};
}

void summarise(const ClusterView& view, const UpOptions& options) {
  const os::ClusterDir& dir = options.dir;
  std::vector<std::string> connected;
  for (const Node& node : view.nodes) {
    if (node.connected) connected.push_back(node.settings.name);
  }
  if (options.json) {
    JsonWriter json;
    json.begin_object().field("cluster", view.name).field("nodes", view.nodes.size()).field("connected", connected);
    print(json.field("env", dir.env()).field("web", view.web_address).end().text());
    return;
  }
  print(fmt::format("Cluster {} is up, with {} of {} nodes{}{}.\nTo use it:  . {}\n", view.name, connected.size(),
                    view.nodes.size(), connected.empty() ? "" : ": ", fold_hosts(connected),
                    dir.env().contains(' ') ? shell_quoted(dir.env()) : dir.env()));
  if (!view.web_address.empty()) print_hint("'slipway web' then prints a link to its dashboard");
}

// A second controller here would take this machine's commands away from the cluster that it has joined.
Result<> check_not_joined(const os::ClusterDir& dir) {
  std::vector<std::pair<std::string, std::string>> agents{{dir.login_agent(), "--login"}};
  for (const std::string& name : os::list_directory(dir.agents())) {
    agents.emplace_back(dir.agent(name), "--name " + name);
  }
  for (const auto& [home, option] : agents) {
    const auto address = os::read_file(home + "/controller-address");
    if (!address) continue;
    return fail(Errc::invalid_input, fmt::format("this machine has joined the cluster at {}", trim(*address)),
                fmt::format("start its agent with 'slipwayd agent {}', or choose another --dir", option));
  }
  return {};
}

// The controller runs in another working folder. One that runs already would not look at the name.
Result<> settle_store(UpOptions& options) {
  std::string& name = *options.store;
  name = os::lasting_store_name(name);
  const os::ClusterDir& dir = options.dir;
  if (!os::pid_file_holder(dir.pid_file("controller")) || !os::exists(dir.local_token())) return {};
  if (os::remembered_store(dir) == name) return {};
  return fail(Errc::in_use, "the controller is running with another store",
              "stop it first; 'slipway store copy' moves a cluster");
}

// Jobs go on while the controller moves to its new address, and it returns to the old one if that fails.
Result<ClusterView> bring_up_at_address(const UpOptions& options) {
  const os::ClusterDir& dir = options.dir;
  const auto differs = [](const std::string& file, const std::string& wanted) {
    return trim(os::read_file(file).value_or("")) != wanted;
  };
  const bool moves = os::pid_file_holder(dir.pid_file("controller")) &&
                     ((options.listen && differs(dir.listen(), options.listen->to_string())) ||
                      (options.web && differs(os::WebFiles{dir}.listen(), *options.web)));
  if (moves) stop_daemon(dir.pid_file("controller"));
  auto view = bring_up(options);
  if (!view && moves && bring_up({dir})) note("the controller stays at its old address");
  return view;
}

Result<> run(const UpOptions& given) {
  UpOptions options = given;
  const os::ClusterDir& dir = options.dir;
  if (!os::exists(dir.controller())) TRY(check_not_joined(dir));
  if (options.store) TRY(settle_store(options));
  // The controller makes this file once it has committed its first configuration.
  if (options.config_file && os::exists(dir.local_token())) {
    note(fmt::format("{} keeps its own configuration, so {} is not read", dir.root,
                     *std::exchange(options.config_file, {})));
    print_hint("'slipway config apply FILE' changes it");
  } else if (options.config_file) {
    options.config_file = os::absolute_path(*options.config_file, os::current_directory().value_or("/"));
    TRY(check_config(options));
  }

  TRY(os::make_directories(dir.root, 0755));
  TRY(os::replace_file(dir.env(), dir.shell_settings(), 0644));
  const auto view = bring_up_at_address(options);
  TRY(view);
  summarise(*view, options);
  return {};
}

}  // namespace

int up(Arguments arguments) {
  return run_subcommand(
      {"slipway up", "Starts whatever is not running of a cluster on this machine, and waits until it is ready.", "",
       "slipway up # This machine alone\n"
       "slipway up --listen 10.0.0.1 # Other machines can join\n"
       "slipway up --dir ~/trial --config slurm.conf --emulate # Try out a whole cluster here"},
      kUpOptions, arguments, UpOptions{os::ClusterDir::for_daemons()}, run);
}

}  // namespace slipway::cli::native
