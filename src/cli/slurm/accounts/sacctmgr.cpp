#include <fmt/core.h>

#include <array>
#include <cstdio>

#include "cli/common/console.hpp"
#include "cli/slurm/accounts/files.hpp"
#include "cli/slurm/accounts/show.hpp"
#include "cli/slurm/commands.hpp"
#include "cli/slurm/control/dialogue.hpp"
#include "cli/slurm/listing/command.hpp"
#include "cli/slurm/wording.hpp"

namespace slipway::cli::slurm {
namespace accounts {
namespace {

struct Invocation : Session {
  bool help = false;
  bool version = false;
};

template <bool EndsLine>
Result<> set_parsable(Invocation& invocation, std::string_view /*value*/) {
  invocation.style.delimiter = Delimiter{"|", EndsLine};
  return {};
}

Result<> set_no_header(Invocation& invocation, std::string_view /*value*/) {
  invocation.style.no_header = true;
  return {};
}

constexpr auto kOptions = std::to_array<Option<Invocation>>({
    {{"associations", 's', nullptr, nullptr, "Show the associations of accounts and users"},
     set_flag<&Session::with_associations>},
    {{"help", 'h', nullptr, nullptr, "Show this help"}, set_flag<&Invocation::help>},
    {{"immediate", 'i', nullptr, nullptr, "Commit changes without asking"}, set_flag<&Session::immediate>},
    {{"noheader", 'n', nullptr, nullptr, "Leave out the header"}, set_no_header},
    {{"parsable", 'p', nullptr, nullptr, "End each value with |"}, set_parsable<true>},
    {{"parsable2", 'P', nullptr, nullptr, "Put | between values"}, set_parsable<false>},
    {{"quiet", 'Q', nullptr, nullptr, "No effect: as in Slurm, changes are still listed"}, without_effect},
    {{"readonly", 'r', nullptr, nullptr, "Refuse all changes"}, set_flag<&Session::read_only>},
    {{"usage"}, set_flag<&Invocation::help>},
    {{"verbose", 'v', nullptr, nullptr, "No effect: there is nothing more to tell"}, without_effect},
    {{"version", 'V', nullptr, nullptr, "Show the version of Slurm that is followed"}, set_flag<&Invocation::version>},
});

// A row with no function at all is an entity that Slurm has and Slipway does not.
struct Subject {
  Keyword keyword;
  Result<> (*show)(const Session& session, Arguments words) = nullptr;
  Planner add = nullptr;
  Planner modify = nullptr;
  Planner remove = nullptr;
  std::string_view instead;
};

constexpr auto kSubjects = std::to_array<Subject>({
    {{"associations", 2}, show_associations},
    {{"accounts", 1}, show_accounts, add_accounts, modify_accounts, delete_accounts},
    {{"acct", 4}, show_accounts, add_accounts, modify_accounts, delete_accounts},
    {{"clusters", 2}, show_cluster, add_cluster, modify_cluster, delete_cluster},
    {{"coordinators", 3}, nullptr, add_coordinators, nullptr, delete_coordinators, "sacctmgr show account withcoord"},
    {{"configuration", 2}, show_configuration},
    {{"problems", 1}, show_problems},
    {{"qos", 1}, show_qos, add_qos, modify_qos, delete_qos},
    {{"runawayjobs", 2}, show_runaway_jobs},
    {{"tres", 3}, show_tres},
    {{"users", 1}, show_users, add_users, modify_users, delete_users},
    {.keyword = {"events", 1}, .instead = "sreport cluster utilization shows how long nodes were down"},
    {.keyword = {"federations", 1}},
    {.keyword = {"jobs", 1}, .instead = "sacct lists jobs"},
    {.keyword = {"reservations", 5}, .instead = "scontrol show reservation"},
    {.keyword = {"resources", 4}, .instead = "Licenses= in slurm.conf declares licences"},
    {.keyword = {"stats", 1}, .instead = "sdiag"},
    {.keyword = {"transactions", 1}},
    {.keyword = {"wckeys", 1}},
});

Failure unsupported(std::string_view word, std::string_view remedy) {
  return refusal(fmt::format("sacctmgr: error: '{}' is not supported", word), std::string(remedy));
}

template <class Action>
Result<Action> find_action(Arguments words, Action Subject::* action, std::string_view verb, std::string_view choices) {
  const Subject* const subject = words.empty() ? nullptr : find_keyword(kSubjects, words.front());
  if (subject && subject->*action) return subject->*action;
  if (subject && !subject->show && !subject->add) return unsupported(words.front(), subject->instead);
  return refusal(fmt::format("No valid entity in {} command\nInput line must include {}", verb, choices),
                 std::string(subject ? subject->instead : ""));
}

Result<> change(const Session& session, Arguments words, const Result<Planner>& planner) {
  TRY(planner);
  return carry_out(session, [&](const AccountsView& view) { return (*planner)(view, words.subspan(1)); });
}

constexpr std::string_view kChangeable =
    R"("Account", "Cluster", "Coordinator", "Federation", "QOS", "Resource", or "User")";

Result<> add(Session& session, Arguments words) {
  return change(session, words, find_action(words, &Subject::add, "add", kChangeable));
}

Result<> remove(Session& session, Arguments words) {
  return change(session, words, find_action(words, &Subject::remove, "delete", kChangeable));
}

Result<> modify(Session& session, Arguments words) {
  constexpr std::string_view kChoices = R"("Account", "Cluster", "Federation", "Job", "QOS", "Resource" or "User")";
  return change(session, words, find_action(words, &Subject::modify, "modify", kChoices));
}

Result<> show(Session& session, Arguments words) {
  constexpr std::string_view kChoices = R"("Account", "Association", "Cluster", "Configuration",
"Event", "Federation", "Problem", "QOS", "Resource", "Reservation",
"RunAwayJobs", "Stats", "Transaction", "TRES", "User", or "WCKey")";
  const auto list = find_action(words, &Subject::show, "list", kChoices);
  TRY(list);
  return (*list)(session, words.subspan(1));
}

Result<> version(Session& /*session*/, Arguments /*words*/) {
  print(kVersionLine);
  return {};
}

Result<> quit(Session& session, Arguments /*words*/) {
  session.ended = true;
  return {};
}

Result<> list_associations_too(Session& session, Arguments /*words*/) {
  session.with_associations = true;
  return {};
}

Result<> nothing_to_do(Session& /*session*/, Arguments /*words*/) {
  return {};
}

Result<> help(Session& session, Arguments words);

struct Command {
  Keyword keyword;
  Result<> (*run)(Session& session, Arguments words) = nullptr;  // Null for what Slurm has and Slipway does not.
  std::string_view operands;
  std::string_view help;  // Empty keeps the row out of help. Without `run`, what to do instead.
};

constexpr auto kCommands = std::to_array<Command>({
    {{"show", 3},
     show,
     "WHAT [KEY=VALUE...] [format=FIELD,...]",
     "account, user, association, qos, cluster, tres, problem"},
    {{"add", 3}, add, "WHAT NAME [KEY=VALUE...]", "account, user, qos or coordinator"},
    {{"modify", 1}, modify, "WHAT [where] NAME set KEY=VALUE...", "account, user, qos or cluster; -1 clears a limit"},
    {{"delete", 3}, remove, "WHAT [where] NAME [KEY=VALUE...]", "account, user, qos or coordinator"},
    {{"dump", 3}, dump_file, "CLUSTER [file=FILE] [withqos]", "Save the tree of accounts and users"},
    {{"load", 2}, load_file, "FILE [clean]", "Add such a tree; clean removes the rest"},
    {{"rollup", 2}, nothing_to_do, "", "No effect: reports are always current"},
    {{"reconfigure", 4}, nothing_to_do, "", "No effect: there is no further daemon"},
    {{"list", 3}, show},
    {{"create", 3}, add},
    {{"update", 1}, modify},
    {{"remove", 3}, remove},
    {{"associations", 3}, list_associations_too},
    {{"help", 2}, help},
    {{"version", 4}, version},
    {{"quiet", 4}, nothing_to_do},
    {{"verbose", 4}, nothing_to_do},
    {{"quit", 4}, quit},
    {{"exit", 1}, quit},
    {{"archive", 3}, nullptr, "", "slipway history exports and purges the history"},
    {{"clear", 3}, nullptr, "", "sdiag --reset"},
    {{"shutdown", 4}, nullptr, "", "accounting is part of the controller"},
});

Result<> help(Session& /*session*/, Arguments /*words*/) {
  print("Usage: sacctmgr [OPTION...] [COMMAND]\n\nWith no command, reads commands from standard input.\n\n");
  for (const Command& command : kCommands) {
    if (command.help.empty() || !command.run) continue;
    print(fmt::format("  {:45}{}\n", fmt::format("{} {}", command.keyword.name, command.operands), command.help));
  }
  print("\n" + describe_options(syntax_of(kOptions)));
  return {};
}

Result<> run_command(Session& session, Arguments words) {
  const Command* const command = find_keyword(kCommands, words.front());
  if (!command) return refusal("invalid keyword: " + words.front(), "sacctmgr --help lists the commands");
  return command->run ? command->run(session, words.subspan(1)) : unsupported(words.front(), command->help);
}

int run(Arguments arguments) {
  Invocation invocation;
  const auto words = parse_options(kOptions, arguments, invocation);
  if (!words) return exit_status(Program{.name = "sacctmgr"}.bad_usage(words.error()));
  if (invocation.help || invocation.version) return exit_status((invocation.help ? help : version)(invocation, {}));

  // A question waits for input with a time limit, and so must find none in a buffer.
  std::setvbuf(stdin, nullptr, _IONBF, 0);
  int status = 0;
  const auto obey = [&](Arguments command) {
    const Result<> result = run_command(invocation, command);
    if (!result) status = result.error().problem.empty() ? 1 : exit_status(result);
    return !invocation.ended;
  };
  if (words->empty()) {
    control::hold_dialogue("sacctmgr", obey);
  } else {
    obey(*words);
  }
  return status;
}

}  // namespace
}  // namespace accounts

int sacctmgr(Arguments arguments) {
  return accounts::run(arguments);
}

}  // namespace slipway::cli::slurm
