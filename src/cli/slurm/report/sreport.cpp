#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/text.hpp"
#include "cli/common/console.hpp"
#include "cli/slurm/commands.hpp"
#include "cli/slurm/control/dialogue.hpp"
#include "cli/slurm/listing/command.hpp"
#include "cli/slurm/report/reports.hpp"
#include "os/host.hpp"

namespace slipway::cli::slurm {
namespace report {
namespace {

constexpr Program kProgram{"sreport", R"(Report on past use: sreport [OPTION...] KIND REPORT [CONDITION...]

  cluster      Utilization, AccountUtilizationByUser [Tree], UserUtilizationByAccount,
               WCKeyUtilizationByUser, UserUtilizationByWckey
  user         TopUsage [Group] [TopCount=N]
  job          SizesByAccount, SizesByWckey, SizesByAccountAndWckey
               [Grouping=N,...|individual] [FlatView] [AcctAsParent] [PrintJobCount] [Partitions=] [GID=]
  reservation  Utilization [Names=] [Nodes=]

All take Start= and End= (yesterday by default), Format=, Accounts=, Users= and Wckeys=. Words may be cut short.
Without a report, commands are read from the input.)"};

// A report may read the whole history.
constexpr Seconds kPatience{120};

struct Session : ListingOptions {
  Style style;
  std::string tres;
  bool all_clusters = false;
  bool failed = false;
  bool finished = false;

  void complain(std::string_view words) {
    print_error(words);
    failed = true;
  }
};

Result<> set_time_format(Session& session, std::string_view name) {
  if (const auto format = TimeFormat::parse(name)) {
    session.style.time = *format;
  } else {
    session.complain(fmt::format("unknown time format {}", name));
  }
  return {};
}

template <bool EndsLine>
Result<> set_parsable(Session& session, std::string_view /*value*/) {
  session.style.delimiter = {"|", EndsLine};
  return {};
}

Result<> set_padded(Session& session, std::string_view /*value*/) {
  session.style.delimiter.reset();
  return {};
}

Result<> drop_header(Session& session, std::string_view /*value*/) {
  session.style.no_header = true;
  return {};
}

constexpr auto kOptions = std::to_array<Option<Session>>({
    {{"time", 't', "FORMAT", nullptr, "Seconds, Minutes, Hours, Percent, SecPer, MinPer or HourPer"}, set_time_format},
    {{"tres", 'T', "NAMES", "SREPORT_TRES", "Report these, or ALL, and not CPUs"}, set_text<&Session::tres>},
    {{"parsable", 'p', nullptr, nullptr, "End each value with |"}, set_parsable<true>},
    {{"parsable2", 'P', nullptr, nullptr, "Part the values with |"}, set_parsable<false>},
    {{"noheader", 'n', nullptr, nullptr, "Leave the header out"}, drop_header},
    {{"cluster", 'M', "NAMES", "SREPORT_CLUSTER", "This cluster's name"}, set_text<&Session::clusters>},
    {{"all_clusters", 'a', nullptr, nullptr, "Whatever its name"}, set_flag<&Session::all_clusters>},
    {{"federation", 0, nullptr, nullptr, "No effect: there is one cluster"}, without_effect},
    {{"local", 0, nullptr, nullptr, "No effect: there is one cluster"}, without_effect},
    {{"quiet", 'Q', nullptr, nullptr, "No effect: only errors are printed"}, without_effect},
    {{"verbose", 'v', nullptr, nullptr, "No effect: there is no debugging output"}, without_effect},
    {{"help", 'h', nullptr, nullptr, "Show this text"}, set_flag<&Session::help>},
    {{"usage"}, set_flag<&Session::help>},
    {{"version", 'V', nullptr, nullptr, "Show the version of Slurm that this follows"}, set_flag<&Session::version>},
});

struct Kind {
  Family family = Family::cluster;
  std::string_view name;
  std::size_t least_letters = 1;
  std::string_view choices;
};

constexpr auto kKinds = std::to_array<Kind>({
    {Family::cluster, "cluster", 2,
     R"("AccountUtilizationByUser", "UserUtilizationByAccount", "UserUtilizationByWckey", "Utilization", )"
     R"(and "WCKeyUtilizationByUser")"},
    {Family::user, "user", 1, R"("Top")"},
    {Family::job, "job", 1, R"("SizesByAccount, SizesByAccountAndWcKey, and  SizesByWckey")"},
    {Family::reservation, "reservation", 2, R"("Utilization")"},
    {Family::reservation, "resv", 4, R"("Utilization")"},
});

struct Choice {
  Family family = Family::cluster;
  std::string_view name;
  std::size_t least_letters = 1;
  Result<Report> (*make)(Task& task) = nullptr;
  Names bare = &Conditions::users;  // What a word without a keyword names.
  std::string_view initials;
};

constexpr auto kChoices = std::to_array<Choice>({
    {Family::cluster, "Utilization", 2, cluster_utilization, &Conditions::clusters},
    {Family::cluster, "AccountUtilizationByUser", 1, accounts_by_user, &Conditions::users, "AU"},
    {Family::cluster, "UserUtilizationByAccount", 18, users_by_account, &Conditions::users, "UA"},
    {Family::cluster, "UserUtilizationByWckey", 18, users_by_wckey, &Conditions::users, "UW"},
    {Family::cluster, "WCKeyUtilizationByUser", 1, wckeys_by_user, &Conditions::users, "WU"},
    {Family::user, "TopUsage", 1, top_users},
    {Family::job, "SizesByAccount", 1, sizes_by_account, &Conditions::clusters},
    {Family::job, "SizesByWckey", 8, sizes_by_wckey, &Conditions::clusters},
    {Family::job, "SizesByAccountAndWckey", 15, sizes_by_account_and_wckey, &Conditions::clusters},
    {Family::reservation, "Utilization", 1, reservation_utilization, &Conditions::names},
});

// Slurm's own kinds come first, and stand in a report even where nothing measures them.
std::vector<std::string> all_tres(const UsageSummary& summary) {
  std::vector<std::string> names = split_list("cpu,mem,energy,node,billing,fs/disk,vmem,pages");
  for (const ClusterUse& use : summary.totals) {
    if (!contains(names, use.tres) && !use.tres.contains(':')) names.push_back(use.tres);
  }
  return names;
}

Result<std::vector<std::string>> choose_tres(std::string_view list, const UsageSummary& summary) {
  std::vector<std::string> names = split_list(to_lower(list));
  if (names.empty()) return names;
  std::vector<std::string> known = all_tres(summary);
  if (contains(names, "all")) return known;
  // The period may have seen none of a resource that the cluster has.
  std::erase_if(names, [&](const std::string& name) {
    return !contains(known, name) && !name.starts_with(kGresPrefix) && !name.starts_with(kLicensePrefix);
  });
  if (names.empty()) return kProgram.fatal("No valid TRES given", "choose from " + join(known, ", "));
  return names;
}

Result<Task> prepare(Session& session, const Choice& choice, Arguments words) {
  Task task{.conditions = {.clusters = split_list(session.clusters), .all_clusters = session.all_clusters},
            .style = session.style};
  for (const Error& error : read_conditions(words, choice.family, choice.bare, task.conditions)) {
    if (error.code == Errc::unsupported) return fail(error);
    session.complain(error.problem);
  }
  if (choice.make == cluster_utilization && contains(split_list(to_lower(session.tres)), kNodeTres)) {
    return kProgram.fatal(
        "TRES node usage is no longer reported in the Cluster Utilization report.  Please use TRES CPU instead.");
  }

  task.period = period_of(task.conditions, os::now());
  auto summary = Client().patience(kPatience).call(SummarizeUsage{task.period});
  if (!summary) return call_failed("sreport: error: Problem talking to the database", summary.error());
  auto tres = choose_tres(session.tres, *summary);
  TRY(tres);
  task.tres = *std::move(tres);
  if (task.conditions.admits_cluster(summary->cluster)) {
    task.summary = *std::move(summary);
  } else {
    print_hint("this cluster is called " + summary->cluster);
  }
  return task;
}

Result<> run_report(Session& session, const Kind& kind, Arguments words) {
  const std::string& name = words.front();
  const auto* const choice = std::ranges::find_if(kChoices, [&](const Choice& each) {
    return each.family == kind.family &&
           (shortens(name, each.name, each.least_letters) || shortens(name, each.initials, 2));
  });
  if (choice == kChoices.end()) {
    return fail(Errc::invalid_input,
                fmt::format("Not valid report {}\nValid {} reports are, {}", name, kind.name, kind.choices));
  }
  auto task = prepare(session, *choice, words.subspan(1));
  TRY(task);
  const auto report = choice->make(*task);
  TRY(report);
  for (const std::string& field : task->unknown_fields) {
    session.complain(fmt::format(" Unknown field '{}'", field));
  }
  TRY(print_sheet(report->sheet, report->title, session.style));
  if (!task->conditions.start && !task->conditions.end) print_hint("this is yesterday; add start=today end=now");
  return {};
}

// Each does as the option of its name would.
constexpr auto kCommands = std::to_array<Option<Session>>({
    {{"time", 0, "FORMAT"}, set_time_format},
    {{"parsable"}, set_parsable<true>},
    {{"parsable2"}, set_parsable<false>},
    {{"nonparsable"}, set_padded},
    {{"noheader"}, drop_header},
    {{"exit"}, set_flag<&Session::finished>},
    {{"quit"}, set_flag<&Session::finished>},
    {{"quiet"}, without_effect},
    {{"version"}, set_flag<&Session::version>},
    {{"verbose"}, without_effect},
    {{"help"}, set_flag<&Session::help>},
});

Result<> run_command(Session& session, Arguments words) {
  const std::string& word = words.front();
  const auto too_few = [&] { return fail(Errc::invalid_input, "too few arguments for keyword:" + word); };
  for (const Kind& kind : kKinds) {
    if (!shortens(word, kind.name, kind.least_letters)) continue;
    return words.size() < 2 ? too_few() : run_report(session, kind, words.subspan(1));
  }
  for (const auto& [syntax, set] : kCommands) {
    if (!shortens(word, syntax.name)) continue;
    if (syntax.value && words.size() < 2) return too_few();
    TRY(set(session, words.back()));
    kProgram.print_about(session, syntax_of(kOptions));
    session.help = session.version = false;
    return {};
  }
  return fail(Errc::invalid_input, "invalid keyword: " + word, "sreport --help lists the reports");
}

Result<> run(Session& session, Arguments arguments) {
  const auto words = read_options(kProgram, kOptions, arguments, session);
  TRY(words);
  if (kProgram.print_about(session, syntax_of(kOptions))) return {};
  if (!words->empty()) return run_command(session, *words);
  control::hold_dialogue(kProgram.name, [&](Arguments line) {
    if (exit_status(run_command(session, line)) != 0) session.failed = true;
    return !session.finished;
  });
  return {};
}

}  // namespace
}  // namespace report

int sreport(Arguments arguments) {
  report::Session session;
  const int status = exit_status(report::run(session, arguments));
  return session.failed ? 1 : status;
}

}  // namespace slipway::cli::slurm
