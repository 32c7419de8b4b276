// Every client command. The name that it is called by picks the one to run.
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <new>

#include "base/text.hpp"
#include "base/version.hpp"
#include "cli/common/console.hpp"
#include "cli/common/script_check.hpp"
#include "cli/gridengine/commands.hpp"
#include "cli/native/admin/commands.hpp"
#include "cli/native/commands.hpp"
#include "cli/native/maintenance/commands.hpp"
#include "cli/native/watch/commands.hpp"
#include "cli/native/web_commands.hpp"
#include "cli/slurm/commands.hpp"
#include "os/files.hpp"

namespace slipway::cli {
namespace {

struct Command {
  std::string_view name;
  int (*run)(Arguments arguments);
  std::string_view summary;
};

constexpr std::array kSlurmCommands{
    Command{"sbatch", slurm::sbatch, "Submit a job script"},
    Command{"srun", slurm::srun, "Run tasks, in a new job or as a step of one"},
    Command{"salloc", slurm::salloc, "Hold resources while a shell or command runs"},
    Command{"squeue", slurm::squeue, "List waiting and running jobs"},
    Command{"scancel", slurm::scancel, "Cancel or signal jobs"},
    Command{"sinfo", slurm::sinfo, "List partitions and nodes"},
    Command{"sacct", slurm::sacct, "List the history of jobs"},
    Command{"seff", slurm::seff, "Show how well a job used its resources"},
    Command{"sreport", slurm::sreport, "Report on past use"},
    Command{"sacctmgr", slurm::sacctmgr, "Show and change accounts, users, QOS and their limits"},
    Command{"sstat", slurm::sstat, "Show what running steps have used"},
    Command{"sprio", slurm::sprio, "Show what the priorities of waiting jobs are made of"},
    Command{"sshare", slurm::sshare, "Show shares, and what has been used of them"},
    Command{"sdiag", slurm::sdiag, "Show what the controller has done, and how long it took"},
    Command{"scontrol", slurm::scontrol, "Show and change jobs, nodes and partitions"},
};

constexpr std::array kGridEngineCommands{
    Command{"qsub", gridengine::qsub, "Submit a job script or a command"},
    Command{"qrsh", gridengine::qrsh, "Run a command or shell, in a new job or within one"},
    Command{"qlogin", gridengine::qlogin, "Log in to a new job"},
    Command{"ugedsh", gridengine::ugedsh, "Run a command on each of a job's hosts"},
    Command{"qalter", gridengine::qalter, "Change a job"},
    Command{"qresub", gridengine::qresub, "Submit a copy of a job"},
    Command{"qdel", gridengine::qdel, "Delete jobs"},
    Command{"qhold", gridengine::qhold, "Keep jobs from starting"},
    Command{"qrls", gridengine::qrls, "Release held jobs"},
    Command{"qmod", gridengine::qmod, "Clear errors, suspend or reschedule jobs, and disable queues"},
    Command{"qacct", gridengine::qacct, "Show how jobs ended, and what they used"},
    Command{"qstat", gridengine::qstat, "List jobs and queues, or show all about a job"},
    Command{"qhost", gridengine::qhost, "List hosts, with their resources and jobs"},
    Command{"qselect", gridengine::qselect, "Name the queue instances that suit a request"},
    Command{"qconf", gridengine::qconf, "Show queues, resources, projects and other settings"},
    Command{"qrsub", gridengine::qrsub, "Reserve nodes in advance"},
    Command{"qrstat", gridengine::qrstat, "List advance reservations"},
    Command{"qrdel", gridengine::qrdel, "Cancel advance reservations"},
    Command{"show_point", gridengine::show_point, "Show what groups have used of their points"},
};

int check(Arguments arguments) {
  constexpr std::array kDialects{
      ScriptDialect{"sbatch", slurm::has_directives, slurm::check_script},
      ScriptDialect{"qsub", gridengine::has_directives, gridengine::check_script},
  };
  return check_scripts(kDialects, arguments);
}

constexpr std::array kSubcommands{
    Command{"jobs", native::jobs, "List jobs"},
    Command{"nodes", native::nodes, "List nodes, with what is held of each and by whom"},
    Command{"top", native::top, "Watch the nodes, their GPUs and the queue, live"},
    Command{"wait", native::wait, "Wait for jobs to end, and say how they did"},
    Command{"up", native::up, "Start a cluster on this machine"},
    Command{"down", native::down, "End that cluster and its jobs"},
    Command{"status", native::status, "Show the cluster's health"},
    Command{"drain", native::drain, "Keep new jobs off nodes, and hold those that wait for them"},
    Command{"resume", native::resume, "Return nodes to service, and release those jobs"},
    Command{"doctor", native::doctor, "Check the cluster, and give a remedy for all that is wrong"},
    Command{"events", native::events, "Show the audit trail"},
    Command{"why", native::why, "Say what a job is waiting for, and what would help"},
    Command{"attach", native::attach, "Run a shell or command inside a running job"},
    Command{"logs", native::logs, "Show a job's output, from any host"},
    Command{"web", native::web, "Print a link that signs you in to the dashboard"},
    Command{"api-token", native::api_token, "Make, list and revoke your tokens for the HTTP API"},
    Command{"history", slurm::manage_history, "Export finished jobs, or purge old ones"},
    Command{"simulate", native::simulate, "Replay a trace, or this cluster's history, through the scheduler"},
    Command{"token", native::token, "Make a token with which another machine can join"},
    Command{"hosts", native::hosts, "List the machines that have joined, or revoke one"},
    Command{"backup", native::backup, "Copy the cluster's store, even while it runs"},
    Command{"restore", native::restore, "Bring such a copy back"},
    Command{"store", native::store, "Move the cluster between SQLite, PostgreSQL and MariaDB"},
    Command{"check", check, "Show how a job script's directives are understood"},
    Command{"config", native::config, "Show and change the configuration while jobs run"},
};

std::string list(std::span<const Command> commands) {
  std::string text;
  for (const Command& command : commands) {
    text += fmt::format("  {:12}{}\n", command.name, command.summary);
  }
  return text;
}

std::string usage() {
  return fmt::format(
      "Usage: slipway COMMAND [OPTION...]\n\n{}\nSlurm's commands, under their own names:\n{}\nGrid Engine's:\n{}\n"
      "Each takes --help, or if it is Grid Engine's, -help.\n",
      list(kSubcommands), list(kSlurmCommands), list(kGridEngineCommands));
}

const Command* find(std::span<const Command> commands, std::string_view name) {
  const auto found = std::ranges::find(commands, name, &Command::name);
  return found == commands.end() ? nullptr : &*found;
}

const Command* find_in_dialects(std::string_view name) {
  const Command* const command = find(kSlurmCommands, name);
  return command ? command : find(kGridEngineCommands, name);
}

std::string advice_on(std::string_view word) {
  std::vector<std::string_view> names{"help", "--help", "--version"};
  std::ranges::transform(kSubcommands, std::back_inserter(names), &Command::name);
  std::ranges::transform(kSlurmCommands, std::back_inserter(names), &Command::name);
  std::ranges::transform(kGridEngineCommands, std::back_inserter(names), &Command::name);
  const auto meant = closest_word(word, names);
  if (!meant)
    return word.starts_with('-') ? "Options go after the command. Try 'slipway --help'." : "Try 'slipway --help'.";
  return fmt::format("Did you mean '{}{}'?", find_in_dialects(*meant) ? "" : "slipway ", *meant);
}

int refuse_unknown(std::string_view word) {
  print_error(fmt::format("slipway: error: no command is called '{}'", word));
  print_error(advice_on(word));
  return 2;
}

// "slipway help config apply" is "slipway config apply --help".
int help_on(Arguments words) {
  const Command* const command = find(kSubcommands, words.front());
  if (!command) return refuse_unknown(words.front());
  std::vector<std::string> arguments(words.begin() + 1, std::ranges::find(words, "--"));
  arguments.emplace_back("--help");
  return command->run(arguments);
}

int run(std::string_view program, Arguments arguments) {
  if (const Command* command = find_in_dialects(program)) return command->run(arguments);

  const std::string_view word = arguments.empty() ? std::string_view("help") : arguments.front();
  if (word == "help" && arguments.size() > 1) return help_on(arguments.subspan(1));
  if (word == "help" || word == "--help" || word == "-h") {
    print(usage());
    return 0;
  }
  if (word == "--version" || word == "-V") {
    print(fmt::format("slipway {}\n", product_version()));
    return 0;
  }
  const Command* const command = find(kSubcommands, word);
  return command ? command->run(arguments.subspan(1)) : refuse_unknown(word);
}

}  // namespace
}  // namespace slipway::cli

int main(int argc, char** argv) try {
  const std::string_view program = slipway::os::name_of(argc > 0 ? argv[0] : "slipway");
  const std::vector<std::string> arguments(argv + std::min(argc, 1), argv + argc);
  return slipway::cli::finish_output(program, slipway::cli::run(program, arguments));
} catch (const std::bad_alloc&) {
  std::fputs(program_invocation_short_name, stderr);
  std::fputs(": error: out of memory\n", stderr);
  return 1;
}
