// News that reaches the core late, or in the same batch as other news.

#include <gmock/gmock.h>

#include "rig.hpp"

namespace slipway::core {
namespace {

using namespace std::chrono_literals;

SubmitJob once_succeeded(JobId job) {
  return {.dependencies = {.conditions = {{.kind = DependencyKind::after_ok, .job = job}}}};
}

void report_end_at(Rig& rig, JobId id, Instant at) {
  rig.core.run_ended(rig.node_of(id), {.run = rig.job(id).run(), .at = at}, rig.now);
  rig.settle();
}

double cpu_seconds_on_record(Rig& rig) {
  rig.restart_controller();
  return rig.core.describe_shares(kAdmin, rig.now).shares.front().usage;
}

Settings without_decay() {
  Settings settings = two_nodes();
  settings.priority.half_life = 0s;
  return settings;
}

TEST(Lateness, AnEndOlderThanMinJobAgeStillMeetsADependency) {
  Rig rig;
  const JobId first = rig.submit();
  const JobId second = rig.submit(once_succeeded(first));
  rig.pass(1h);
  report_end_at(rig, first, kDawn + 1s);
  EXPECT_EQ(rig.job(second).state, JobState::running);
  EXPECT_FALSE(rig.core.knows({first}));
}

TEST(Lateness, AnArrayWhoseLeadEndedLongBeforeItsLastTaskMeetsADependency) {
  Rig rig;
  const JobId array = rig.submit({.array = IndexSet::parse("1-2")});
  const JobId second = rig.submit(once_succeeded(array));
  rig.finish(array);
  rig.pass(1h);
  rig.finish(rig.in_state(JobState::running).at(0));
  EXPECT_EQ(rig.job(second).state, JobState::running);
}

TEST(Lateness, AnOldEndMeetsADependencyThatALongReviewHasYetToReach) {
  Rig rig;
  const JobId first = rig.submit();
  for (int count = 0; count < 1000; ++count) {
    rig.submit({.hold = true});
  }
  const JobId last = rig.submit(once_succeeded(first));
  rig.pass(1h);
  rig.is_time_up = [] { return true; };
  rig.restart_controller();
  report_end_at(rig, first, kDawn + 1s);
  ASSERT_TRUE(rig.core.is_reviewing());
  // After another crash, the first would be only in the history.
  EXPECT_THAT(rig.stored.at(last)->dependencies.conditions, testing::IsEmpty());

  rig.is_time_up = sched::never;
  rig.settle();
  EXPECT_EQ(rig.job(last).state, JobState::running);
}

TEST(Lateness, AnAttemptThatIsLostBeforeItsCommitIsNotLaunched) {
  Rig rig;
  const SubmitJob request{.spec = {.directory = "/", .resources = {.required_nodes = {"c1"}}, .requeue = false}};
  const JobId id = rig.core.submit(kAlice, request, rig.now).value().id;
  rig.core.carry_on(rig.now, sched::never);
  rig.connect("c1", "second boot");
  EXPECT_EQ(rig.job(id).state, JobState::node_fail);
  EXPECT_THAT(rig.launches, testing::IsEmpty());
}

TEST(Lateness, ANodeThatWasRemovedWhileAwayEndsItsStaleRuns) {
  Rig rig;
  const JobId id = rig.submit({.spec = {.resources = {.required_nodes = {"c2"}}}});
  const RunId stale = rig.job(id).run();
  rig.core.node_disconnected("c2", rig.now);
  ASSERT_TRUE(rig.core.update_nodes(kAdmin, {{"c2"}, NodeAction::down, "gone"}, rig.now));
  Settings settings = two_nodes();
  settings.nodes.pop_back();
  settings.partitions.front().nodes.pop_back();
  rig.reconfigure(settings);
  ASSERT_TRUE(rig.core.has_removed("c2"));

  rig.terminated.clear();
  rig.connect("c2");
  EXPECT_TRUE(rig.terminated.contains(stale));
}

TEST(Lateness, UseSurvivesAChangeOfSettingsInTheSameCommit) {
  Rig rig(without_decay());
  const JobId id = rig.submit();
  rig.pass(100s);
  rig.core.run_ended(rig.node_of(id), {.run = rig.job(id).run(), .at = rig.now}, rig.now);
  rig.reconfigure(without_decay());
  EXPECT_DOUBLE_EQ(cpu_seconds_on_record(rig), 100);
}

TEST(Lateness, AJobThatEndedBeforeItsSuspensionIsChargedForItsRun) {
  Rig rig(without_decay());
  const JobId id = rig.submit();
  rig.pass(30s);
  rig.core.suspend(kAdmin, {{{id}}}, rig.now);
  rig.pass(100s);
  report_end_at(rig, id, kDawn + 20s);
  EXPECT_EQ(rig.job(id).elapsed(rig.now), 20s);
  EXPECT_DOUBLE_EQ(cpu_seconds_on_record(rig), 20);
}

TEST(Lateness, CancellingAJobOnItsWayBackToTheQueueDoesNotLengthenIt) {
  Rig rig;
  const JobId id = rig.submit();
  rig.pass(10s);
  rig.requeue(id);
  rig.pass(20s);
  rig.cancel({id});
  rig.finish(id);
  EXPECT_EQ(rig.job(id).state, JobState::cancelled);
  EXPECT_EQ(rig.job(id).elapsed(rig.now), 10s);
}

}  // namespace
}  // namespace slipway::core
