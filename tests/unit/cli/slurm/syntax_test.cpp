#include <gtest/gtest.h>

#include <csignal>
#include <cstdlib>
#include <ctime>

#include "cli/common/instants.hpp"
#include "cli/slurm/syntax/counts.hpp"
#include "cli/slurm/syntax/dependencies.hpp"
#include "cli/slurm/syntax/job_refs.hpp"
#include "cli/slurm/syntax/job_states.hpp"
#include "cli/slurm/syntax/mail_types.hpp"
#include "cli/slurm/syntax/signals.hpp"

namespace slipway::cli::slurm {
namespace {

using namespace std::chrono_literals;

TEST(JobRefs, CommasInsideBracketsBelongToTheTasks) {
  const auto refs = parse_job_refs("7,8_3,9_[1-2,5%4],10_*");
  ASSERT_TRUE(refs);
  std::string shown;
  for (const JobRef& ref : *refs) {
    shown += to_string(ref) + ' ';
  }
  EXPECT_EQ(shown, "7 8_3 9_[1-2,5] 10 ");
}

TEST(JobRefs, RefuseWhatIsNoId) {
  for (const char* text : {"", "0", "x", "7x", "7_", "7_x", "7_[1-", "-7", "99999999999999999999"}) {
    EXPECT_FALSE(parse_job_ref(text)) << text;
  }
}

TEST(JobStates, RareStatesAreAcceptedAndMatchNothing) {
  EXPECT_EQ(parse_job_states("pd,CF,Running").value(), (std::vector{JobState::pending, JobState::running}));
  EXPECT_TRUE(parse_job_states("SE").value().empty());
  EXPECT_EQ(parse_job_states("R,foo").error().problem, "Invalid job state specified: foo");
}

// As seen on 2026-12-25 at 07:00 UTC.
std::string resolve(std::string_view text, Tense tense = Tense::future) {
  ::setenv("TZ", "UTC", 1);
  ::tzset();
  const Instant now = std::chrono::sys_days{2026y / 12 / 25} + 7h;
  const auto instant = parse_instant(text, now, tense);
  return instant ? format_instant(*instant) : instant.error().problem;
}

TEST(Instants, TakeAllOfSlurmsForms) {
  const std::initializer_list<std::pair<const char*, const char*>> cases{
      {"now+90", "2026-12-25T07:01:30"},
      {"now-2hours", "2026-12-25T05:00:00"},
      {"NOW + 1week", "2027-01-01T07:00:00"},
      {"16:00", "2026-12-25T16:00:00"},
      {"1:00", "2026-12-26T01:00:00"},
      {"4:30 PM", "2026-12-25T16:30:00"},
      {"12:00am", "2026-12-26T00:00:00"},
      {"teatime", "2026-12-25T16:00:00"},
      {"noon tomorrow", "2026-12-26T12:00:00"},
      {"tomorrowT10:00", "2026-12-26T10:00:00"},
      {"2030-01-20T12:34", "2030-01-20T12:34:00"},
      {"01/20", "2027-01-20T00:00:00"},
      {"01/20/30-12:30", "2030-01-20T12:30:00"},
      {"012030", "2030-01-20T00:00:00"},
      {"uts2000000000", "2033-05-18T03:33:20"},
  };
  for (const auto& [text, expected] : cases) {
    EXPECT_EQ(resolve(text), expected) << text;
  }
}

TEST(Instants, LookBackForHistory) {
  EXPECT_EQ(resolve("1:00", Tense::past), "2026-12-25T01:00:00");
  EXPECT_EQ(resolve("12/26", Tense::past), "2025-12-26T00:00:00");
}

TEST(Instants, PointAtTheFault) {
  EXPECT_EQ(resolve("junk"), "Invalid time specification (pos=0): junk");
  EXPECT_EQ(resolve("2030-13-01"), "Invalid time specification (pos=5): 2030-13-01");
  EXPECT_EQ(resolve("13:00pm"), "Invalid time specification (pos=5): 13:00pm");
  EXPECT_EQ(resolve("now+2min"), "Invalid time specification (pos=4): now+2min");
}

TEST(Dependencies, HaveAConditionForEachJobAndTask) {
  const auto parsed = parse_dependencies("afterok:7:8_[1,3]?after:9+10?singleton");
  ASSERT_TRUE(parsed);
  EXPECT_TRUE(parsed->any);
  ASSERT_EQ(parsed->conditions.size(), 5U);
  EXPECT_EQ(parsed->conditions[2].job, JobId{8});
  EXPECT_EQ(parsed->conditions[2].task, 3U);
  EXPECT_EQ(parsed->conditions[3].delay, 10min);
  EXPECT_EQ(parsed->conditions[4].kind, DependencyKind::singleton);
}

TEST(Dependencies, RefuseWhatAnEmptyVariableLeavesBehind) {
  for (const char* text : {"afterok", "afterok:", "afterok:7:", "afterok:7,", "sometime:7", "7:8", "singleton:3"}) {
    EXPECT_EQ(parse_dependencies(text).error().code, Errc::invalid_dependency) << text;
  }
}

TEST(Signals, WarnAMinuteAheadUnlessTold) {
  EXPECT_EQ(parse_warning_signal("sigusr1").value().lead, 60s);
  const WarningSignal warning = parse_warning_signal("B:USR2@30").value();
  EXPECT_EQ(warning.number, SIGUSR2);
  EXPECT_EQ(warning.lead, 30s);
  EXPECT_EQ(warning.scope, SignalScope::batch_shell);
  for (const char* text : {"0", "999", "X:USR1", "USR1@x", "NOSUCH"}) {
    EXPECT_FALSE(parse_warning_signal(text)) << text;
  }
}

TEST(MailTypes, NeedOneKnownWord) {
  EXPECT_EQ(parse_mail_types("end,junk").value().events, std::vector{MailEvent::end});
  EXPECT_TRUE(parse_mail_types("END,NONE").value().events.empty());
  EXPECT_FALSE(parse_mail_types("junk"));
}

TEST(Counts, NodesAreANumberOrARange) {
  EXPECT_EQ(parse_node_count("1k").value().most, 1024U);
  EXPECT_EQ(parse_node_count("-4").value().least, 1U);
  EXPECT_EQ(parse_node_count("2-1").error().problem, "Maximum node count 1 is less than minimum node count 2");
}

TEST(Counts, GpusMayHaveAType) {
  const std::vector<GresRequest> expected{{{"gpu", "v100", 2}, GresScope::job}, {{"gpu", "", 1}, GresScope::job}};
  EXPECT_EQ(parse_gpu_requests("v100:2,1", GresScope::job).value(), expected);
  EXPECT_TRUE(parse_gres_requests("gpu").value().front().count_implied);
}

}  // namespace
}  // namespace slipway::cli::slurm
