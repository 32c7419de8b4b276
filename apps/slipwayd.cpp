// The daemons, which stay in the foreground and log to standard error, and the commands that need the database.
#include <fmt/core.h>

#include <array>
#include <cstdlib>

#include "agent/daemon.hpp"
#include "base/text.hpp"
#include "base/version.hpp"
#include "cli/common/console.hpp"
#include "cli/common/json.hpp"
#include "cli/common/subcommand.hpp"
#include "controller/daemon.hpp"
#include "controller/upkeep/backup.hpp"
#include "controller/upkeep/move.hpp"
#include "controller/upkeep/probe.hpp"
#include "controller/upkeep/restore.hpp"
#include "net/join_token.hpp"
#include "os/host.hpp"
#include "os/log.hpp"
#include "os/text_files.hpp"

namespace slipway::cli {
namespace {

Result<> read_token(agent::Options& options, std::string_view path) {
  const auto text = os::read_text_file(std::string(path), 4096);
  TRY(text);
  options.introduction.token = *text;
  return {};
}

template <auto Member>
Result<> introduce_by(agent::Options& options, std::string_view value) {
  options.introduction.*Member = value;
  return {};
}

Result<> set_controllers(agent::Options& options, std::string_view list) {
  options.introduction.controllers.clear();
  for (const std::string_view text : split(list, ',')) {
    auto address = Address::parse(text);
    TRY(address);
    options.introduction.controllers.push_back(*std::move(address));
  }
  return {};
}

Result<> set_transient(agent::Options& options, std::string_view value) {
  const auto seconds = parse_number<std::uint32_t>(value.empty() ? "0" : value);
  if (!seconds) return fail(Errc::invalid_input, fmt::format("'{}' is not a number of seconds", value));
  options.transient = Seconds{*seconds};
  return {};
}

template <class State>
constexpr Option<State> kStoreOption{{.name = "store",
                                      .value = "STORE",
                                      .env = "SLIPWAY_STORE",
                                      .help = "A database's URL, a slurmdbd.conf, or sqlite (the default). Remembered"},
                                     set_text<&State::store>};

template <class State>
constexpr Option<State> kLogFormatOption{
    {.name = "log-format", .value = "FORMAT", .env = os::kLogFormatVariable, .help = "text (the default) or json"},
    [](State& /*state*/, std::string_view name) { return os::set_log_format(name); }};

template <class State>
constexpr Option<State> kLogLevelOption{
    {.name = "log-level",
     .value = "LEVEL",
     .env = os::kLogLevelVariable,
     .help = "info (the default), warning or error"},
    [](State& /*state*/, std::string_view name) { return os::set_log_level(name); }};

template <auto Member>
Result<> set_web(controller::Options& options, std::string_view value) {
  options.web.*Member = value;
  return {};
}

using ControllerOption = Option<controller::Options>;
constexpr std::array kControllerOptions{
    kDirOption<controller::Options>,
    ControllerOption{{.name = "config", .value = "FILE", .help = "The slurm.conf of a new cluster"},
                     set_text<&controller::Options::config_file>},
    ControllerOption{{.name = "listen", .value = "ADDRESS", .help = "Where agents reach it: HOST[:PORT]. Remembered"},
                     set_address<&controller::Options::listen>},
    kStoreOption<controller::Options>,
    ControllerOption{{.name = "secret-file", .value = "FILE", .help = "Let hosts join that have the same secret"},
                     set_text<&controller::Options::secret_file>},
    ControllerOption{{.name = "web",
                      .value = "ADDRESS",
                      .env = "SLIPWAY_WEB",
                      .help = "Where it serves HTTP: HOST[:PORT], or off. Remembered"},
                     set_web<&web::Options::address>},
    ControllerOption{{.name = "web-url",
                      .value = "URL",
                      .env = "SLIPWAY_WEB_URL",
                      .help = "How users reach that, if through a proxy or another name"},
                     set_web<&web::Options::url>},
    ControllerOption{{.name = "web-certificate",
                      .value = "FILE",
                      .env = "SLIPWAY_WEB_CERTIFICATE",
                      .help = "The site's certificate for HTTPS, with its chain"},
                     set_web<&web::Options::certificate_file>},
    ControllerOption{{.name = "web-key", .value = "FILE", .env = "SLIPWAY_WEB_KEY", .help = "Its key"},
                     set_web<&web::Options::key_file>},
    kLogFormatOption<controller::Options>,
    kLogLevelOption<controller::Options>,
};

using AgentOption = Option<agent::Options>;
constexpr std::array kAgentOptions{
    kDirOption<agent::Options>,
    AgentOption{
        {.name = "join", .value = "ADDRESS", .help = "The controller: HOST[:PORT], or a list of them. Remembered"},
        set_controllers},
    AgentOption{
        {.name = "token", .value = "TOKEN", .env = "SLIPWAY_TOKEN", .help = "From 'slipway token', the first time"},
        introduce_by<&agent::Introduction::token>},
    AgentOption{{.name = "token-file", .value = "FILE", .help = "The same, kept out of the process list"}, read_token},
    AgentOption{{.name = "secret-file", .value = "FILE", .help = "Join by the controller's secret, with no token"},
                introduce_by<&agent::Introduction::secret_file>},
    AgentOption{{.name = "munge", .value = "[SOCKET]", .help = "Join by MUNGE, with no token"},
                introduce_by<&agent::Introduction::munge_socket>},
    AgentOption{{.name = "name", .value = "NODE", .help = "The node's name, if not the host's"},
                set_text<&agent::Options::name>},
    AgentOption{{.name = "listen", .value = "ADDRESS", .help = "HOST[:PORT] for the streams of steps, if not any port"},
                set_address<&agent::Options::listen>},
    AgentOption{{.name = "partition", .value = "NAME", .help = "Where the node goes, if it is not yet declared"},
                set_text<&agent::Options::partition>},
    AgentOption{{.name = "transient",
                 .value = "[SECONDS]",
                 .help = "Leave the cluster when stopped, and requeue jobs that do not finish in that time"},
                set_transient},
    AgentOption{{.name = "emulate", .help = "Believe the declared CPUs and GPUs, and bind to none. Remembered"},
                set_flag<&agent::Options::emulate>},
    AgentOption{{.name = "login", .help = "Serve this host's commands, and run no jobs"},
                set_flag<&agent::Options::login_only>},
    kLogFormatOption<agent::Options>,
    kLogLevelOption<agent::Options>,
};

// For a command whose outcome is an account in sentences.
template <class Options>
struct Accounted : Options {
  bool json = false;
};
using BackupOptions = Accounted<controller::BackupOptions>;
using RestoreOptions = Accounted<controller::RestoreOptions>;
using MoveOptions = Accounted<controller::MoveOptions>;

template <class State>
constexpr Option<State> kAsJsonOption{{.name = "json", .help = "Print JSON"}, set_flag<&State::json>};

constexpr std::array kBackupOptions{
    kDirOption<BackupOptions>,
    kAsJsonOption<BackupOptions>,
    Option<BackupOptions>{{.name = "force", .help = "Replace FILE if it exists"}, set_flag<&BackupOptions::replace>},
};

Result<> set_next_job(RestoreOptions& options, std::string_view value) {
  const auto id = parse_number<std::uint32_t>(value);
  if (id.value_or(0) == 0) return fail(Errc::invalid_input, fmt::format("'{}' is not a job id", value));
  options.next_job = JobId{*id};
  return {};
}

constexpr std::array kRestoreOptions{
    kDirOption<RestoreOptions>,
    kAsJsonOption<RestoreOptions>,
    kStoreOption<RestoreOptions>,
    Option<RestoreOptions>{
        {.name = "next-job-id", .value = "ID", .help = "An id above all that were given out, in place of a margin"},
        set_next_job},
};

constexpr std::array kMoveOptions{kDirOption<MoveOptions>, kAsJsonOption<MoveOptions>};

struct ProbeOptions {
  os::ClusterDir dir;
};
constexpr std::array kProbeOptions{kDirOption<ProbeOptions>};

// Last words are plain for a person, and one more entry where a program reads the log.
Result<> log_failure(Result<> outcome) {
  if (outcome || !os::log_is_parsed()) return outcome;
  os::log_error(outcome.error().problem, {{"remedy", outcome.error().remedy}});
  std::exit(1);
}

Result<> run_controller(const controller::Options& options) {
  os::set_log_daemon("controller");
  // MailProg may call the commands.
  ::setenv("SLIPWAY_DIR", options.dir.root.c_str(), 1);
  return log_failure(controller::run(options));
}

Result<> run_agent(const agent::Options& options) {
  os::set_log_daemon(options.login_only ? "login" : "agent-" + options.name);
  return log_failure(agent::run(options));
}

Result<> print_account(const Result<std::string>& account, bool as_json = false) {
  TRY(account);
  print(as_json ? JsonWriter().begin_object().field("notes", split_list(*account, '\n')).end().text() : *account);
  return {};
}

Result<> run_backup(const BackupOptions& options, const std::string& file) {
  return print_account(controller::back_up(options, file), options.json);
}

Result<> run_restore(const RestoreOptions& options, const std::string& file) {
  return print_account(controller::restore(options, file), options.json);
}

Result<> run_move(const MoveOptions& options, const std::string& destination) {
  return print_account(controller::move_store(options, destination), options.json);
}

Result<> run_probe(const ProbeOptions& options) {
  return print_account(controller::probe(options.dir));
}

int run_store(Arguments arguments, const os::ClusterDir& dir) {
  constexpr std::array<std::string_view, 1> kActions{"copy"};
  const std::string_view action = arguments.empty() ? std::string_view("--help") : arguments.front();
  if (action != kActions.front() && !action.starts_with('-')) return refuse_action("slipway store", action, kActions);
  const std::array<std::string, 1> help{"--help"};
  return run_subcommand({"slipway store copy",
                         "Moves the cluster to another store: a database's URL, a slurmdbd.conf, or sqlite.\n"
                         "Its controllers must be stopped. Jobs run on.",
                         "STORE",
                         "slipway store copy postgresql://slipway@db/slipway # Then: slipway up\n"
                         "slipway store copy sqlite # Back into the cluster's folder"},
                        kMoveOptions, action == kActions.front() ? arguments.subspan(1) : Arguments(help),
                        MoveOptions{{dir}}, run_move);
}

int run(Arguments arguments) {
  const std::string_view role = arguments.empty() ? std::string_view() : arguments.front();
  const os::ClusterDir dir = os::ClusterDir::for_daemons();
  if (role == "controller") {
    return run_subcommand({"slipwayd controller", "Decides, records and answers. Needs no root."}, kControllerOptions,
                          arguments.subspan(1), controller::Options{dir}, run_controller);
  }
  if (role == "agent") {
    return run_subcommand({"slipwayd agent", "Runs this host's jobs and serves its commands."}, kAgentOptions,
                          arguments.subspan(1), agent::Options{dir, os::host_name()}, run_agent);
  }
  if (role == "backup") {
    return run_subcommand({"slipway backup", "Copies the cluster's store, even while the controller runs.", "FILE",
                           "slipway backup /backups/slipway.db"},
                          kBackupOptions, arguments.subspan(1), BackupOptions{{dir}}, run_backup);
  }
  if (role == "restore") {
    return run_subcommand({"slipway restore", "Brings a backup back. The controller must be stopped.", "FILE",
                           "slipway restore /backups/slipway.db # Then: slipway up"},
                          kRestoreOptions, arguments.subspan(1), RestoreOptions{{dir}}, run_restore);
  }
  if (role == "store") return run_store(arguments.subspan(1), dir);
  if (role == "probe") {
    return run_subcommand({"slipwayd probe", "Succeeds if this folder's controller leads or stands by."}, kProbeOptions,
                          arguments.subspan(1), ProbeOptions{dir}, run_probe);
  }
  if (role == "--version") {
    print(fmt::format("slipwayd {}\n", product_version()));
    return 0;
  }
  constexpr std::string_view kUsage = "Usage: slipwayd controller|agent|probe [OPTION...]\nEach takes --help.";
  if (role == "--help" || role == "-h") {
    print(fmt::format("{}\n", kUsage));
    return 0;
  }
  print_error(kUsage);
  return 2;
}

// Every user of the host can read a command line for as long as its process runs.
void blot_out_secret(char* argument) {
  const std::string_view word = argument;
  const std::string_view value = word.starts_with("--") ? word.substr(word.find('=') + 1) : word;
  const bool may_hold_password = value.contains("://") && (value.contains('@') || value.contains("password="));
  if (may_hold_password || net::JoinToken::parse(value)) {
    std::fill_n(argument + (word.size() - value.size()), value.size(), '*');
  }
}

}  // namespace
}  // namespace slipway::cli

int main(int argc, char** argv) {
  const std::vector<std::string> arguments(argv + std::min(argc, 1), argv + argc);
  std::for_each_n(argv, argc, slipway::cli::blot_out_secret);
  return slipway::cli::run(arguments);
}
