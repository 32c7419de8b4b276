#include <gtest/gtest.h>

#include "cli/slurm/submit/environment.hpp"
#include "cli/slurm/submit/job_rules.hpp"
#include "cli/slurm/submit/pitfalls.hpp"

namespace slipway::cli::slurm {
namespace {

using namespace std::chrono_literals;
using namespace std::string_literals;
using Words = std::vector<std::string>;

JobScript script_of(std::string_view lines) {
  return {"job.sh", clean_script("#!/bin/sh\n"s.append(lines))};
}

// What sbatch makes of a script that has these lines under its first.
struct Reading {
  explicit Reading(std::string_view lines) {
    const Directives directives = read_directives(script_of(lines), false);
    refusals = directives.refusals.empty() ? apply_choices(directives.choices, draft) : directives.refusals;
    if (auto contradiction = settle(draft)) refusals.push_back(*contradiction);
  }

  BatchDraft draft;
  std::vector<Refusal> refusals;
};

// Each as "LINE: PROBLEM".
Words pitfalls_in(std::string_view lines) {
  const JobScript script = script_of(lines);
  Words found;
  for (const Finding& finding : find_pitfalls(script.text, read_directives(script, false), {})) {
    found.push_back(std::to_string(finding.line) + ": " + finding.problem);
  }
  return found;
}

TEST(BatchOptions, NamesAndLettersAreUnique) {
  for (const CommandOption& option : batch_options().rows()) {
    const auto clashes = [&](const CommandOption& other) {
      return &other != &option && ((option.syntax.name && other.name() == option.name()) ||
                                   (option.syntax.letter != 0 && other.syntax.letter == option.syntax.letter));
    };
    EXPECT_TRUE(std::ranges::none_of(batch_options().rows(), clashes)) << option.name();
  }
}

TEST(BatchOptions, FewValuesMayBeLeftOut) {
  Words optional;
  for (const CommandOption& option : batch_options().rows()) {
    if (option.syntax.value && option.syntax.value[0] == '[') optional.emplace_back(option.name());
  }
  EXPECT_EQ(optional, (Words{"exclusive", "get-user-env", "nice", "no-kill", "oom-kill-step", "propagate"}));
}

TEST(Script, LosesItsByteOrderMarkAndForeignLineEnds) {
  EXPECT_EQ(clean_script("\xEF\xBB\xBF#!/bin/sh\r\necho 'a\rb'\r\n"), "#!/bin/sh\necho 'a\rb'\n");
  EXPECT_EQ(clean_script("#!/bin/sh\rtrue\r"), "#!/bin/sh\ntrue\n");
}

TEST(Script, KeepsItsBinaryPayload) {
  EXPECT_EQ(clean_script("#!/bin/sh\r\nexit\r\n\x1F\0\r\n\r"s), "#!/bin/sh\nexit\n\x1F\0\r\n\r"s);
}

TEST(Directives, AreSplitMuchAsInAShell) {
  EXPECT_EQ(split_directive(R"( -J "a b#c"'d' --comment=x\#y "" # -t 5)").value(),
            (Words{"-J", "a b#cd", "--comment=x#y", ""}));
  EXPECT_EQ(split_directive(" -J a \\").value(), (Words{"-J", "a"}));
  EXPECT_FALSE(split_directive(" -J 'open"));
}

TEST(Directives, EndAtTheFirstCommand) {
  Reading reading("#SBATCH -t 10\n\n  # A note.\n#SBATCH --time=20 -Jname\n #SBATCH -c 2\ntrue\n#SBATCH -n 2\n");
  EXPECT_TRUE(reading.refusals.empty());
  EXPECT_EQ(reading.draft.spec().time_limit, 20min);
  EXPECT_EQ(reading.draft.spec().name, "name");
  EXPECT_EQ(reading.draft.resources(), ResourceRequest{});
}

TEST(Directives, FaultsKnowTheirLines) {
  const Reading reading("#SBATCH -t soon\n# A note.\n#SBATCH -n 0\n#SBATCH --bb=x\n");
  ASSERT_EQ(reading.refusals.size(), 3U);
  EXPECT_EQ(reading.refusals[0].line, 2U);
  EXPECT_EQ(reading.refusals[1].line, 4U);
  EXPECT_EQ(reading.refusals[1].manner, Manner::bad_number);
  EXPECT_EQ(reading.refusals[2].error.problem, "--bb=x is not supported");
}

TEST(Directives, AnOverriddenPlaceholderIsNoFault) {
  EXPECT_EQ(Reading("#SBATCH --array=1-$N\n").refusals.size(), 1U);
  const Reading reading("#SBATCH --array=1-$N\n#SBATCH --array=[1-9:2]%3\n");
  EXPECT_TRUE(reading.refusals.empty());
  EXPECT_EQ(reading.draft.request.array.value().size(), 5U);
  EXPECT_EQ(reading.draft.request.array_throttle, 3U);
}

TEST(Directives, OfPbsAreTranslatedUnlessIgnored) {
  Reading reading("#PBS -N name -j oe\n#PBS -l walltime=1:00:00,nodes=2:ppn=4,mem=2gb\n");
  EXPECT_EQ(reading.draft.spec().name, "name");
  EXPECT_EQ(reading.draft.spec().time_limit, 1h);
  EXPECT_EQ(reading.draft.resources().tasks, 8U);
  EXPECT_EQ(reading.draft.resources().memory.amount, Mebibytes{2048});
  EXPECT_EQ(Reading("#PBS -N name\n#SBATCH --ignore-pbs\n").draft.spec().name, "");
}

TEST(JobRules, NodesShrinkToTheTasks) {
  Reading reading("#SBATCH -n 2 -N 3-4\n");
  EXPECT_EQ(reading.draft.resources().min_nodes, 2U);
  EXPECT_EQ(reading.draft.resources().max_nodes, 2U);
  EXPECT_EQ(reading.draft.warnings.size(), 1U);
}

TEST(JobRules, RefuseContradictions) {
  for (const char* options : {"--mem=1G --mem-per-cpu=1G", "-G 1 -N 2", "-c 2 --cpus-per-gpu=2 -G 1", "-w a,b -N 1",
                              "--gpus-per-task=1", "--mem-per-gpu=1G", "-G 3 --gpus-per-node=2"}) {
    EXPECT_EQ(Reading("#SBATCH "s + options).refusals.size(), 1U) << options;
  }
}

TEST(Exports, TakeWhatIsNamedAndWhatLeadsToTheCluster) {
  const Environment callers{"A=1", "AB=2", "SLIPWAY_DIR=/d"};
  const auto exported = [&](std::string_view list) {
    Environment environment = exported_variables(list, callers);
    drop_shadowed(environment);
    return environment;
  };
  EXPECT_EQ(exported("ALL"), callers);
  EXPECT_EQ(exported("NONE"), Environment{"SLIPWAY_DIR=/d"});
  EXPECT_EQ(exported("A,C='x,y',ABSENT"), (Environment{"SLIPWAY_DIR=/d", "A=1", "C='x,y'"}));
  EXPECT_EQ(exported("ALL,A=3"), (Environment{"AB=2", "SLIPWAY_DIR=/d", "A=3"}));
}

TEST(Pitfalls, IgnoredDirectivesAreFound) {
  EXPECT_EQ(pitfalls_in(" #SBATCH -n 2\n#SBTACH -c 2\n#SBATCH -t 1\n#SBATCH -t 2\nset -e\n#SBATCH -N 2\n"),
            (Words{"2: this directive is ignored: it is indented", "3: this line is ignored: it starts with '#SBTACH'",
                   "4: --time=1 is ignored: line 5 overrides it",
                   "7: this directive is ignored: it comes after the first command, on line 6"}));
}

TEST(Pitfalls, MisleadingValuesAreFound) {
  EXPECT_EQ(pitfalls_in("#SBATCH -J \u201Cx\u201D\n#SBATCH -o $HOME/log\n#SBATCH --mail-user\n#SBATCH --hold\n"),
            (Words{"2: this directive holds a typographic quote",
                   "3: --output=$HOME/log is taken as it stands: no shell expands a directive",
                   "4: --mail-user has no value, and takes --hold for one"}));
}

TEST(Pitfalls, CommentsAndCommandsAreNone) {
  EXPECT_EQ(pitfalls_in("##SBATCH -n 2\n#SBATCH -c 2 # \u2013 $X\n# sbatch -p a job.sh\nsbatch -H next.sh\n"), Words{});
}

}  // namespace
}  // namespace slipway::cli::slurm
