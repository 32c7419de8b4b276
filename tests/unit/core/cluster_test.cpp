#include <gmock/gmock.h>

#include "rig.hpp"

namespace slipway::core {
namespace {

using namespace std::chrono_literals;
using enum JobState;
using testing::ElementsAre;
using testing::IsEmpty;
using testing::SizeIs;

SubmitJob array_of(std::string_view tasks, std::uint32_t throttle = 0) {
  return {.array = IndexSet::parse(tasks), .array_throttle = throttle};
}

SubmitJob after(DependencyKind kind, JobId job) {
  return {.dependencies = {.conditions = {{.kind = kind, .job = job}}}};
}

SubmitJob whole_nodes(std::uint32_t count) {
  return {.spec = {.resources = {.min_nodes = count, .max_nodes = count, .sharing = Sharing::exclusive}}};
}

std::vector<std::string> names_in(const Rig& rig, JobState state) {
  std::vector<std::string> names;
  for (const JobId id : rig.in_state(state)) {
    names.push_back(display_id(rig.job(id)));
  }
  std::ranges::sort(names);
  return names;
}

TEST(Queue, ALargeJobIsNotOvertakenUnderSlurmsOrder) {
  Settings settings = two_nodes();
  settings.priority.policy = PriorityPolicy::basic;
  Rig rig(settings);
  const JobId first = rig.submit();
  const JobId large = rig.submit(whole_nodes(2));
  const JobId small = rig.submit();
  EXPECT_EQ(rig.job(large).reason, Reason::resources);
  EXPECT_EQ(rig.job(small).reason, Reason::priority);

  rig.finish(first);
  EXPECT_THAT(rig.in_state(running), ElementsAre(large));
  rig.finish(large);
  EXPECT_THAT(rig.in_state(running), ElementsAre(small));
}

TEST(Queue, ABeginTimeSetsATimer) {
  Rig rig;
  const JobId id = rig.submit({.begin = rig.now + 1h});
  EXPECT_EQ(rig.core.next_timer(), rig.now + 1h);
  rig.pass(59min);
  EXPECT_EQ(rig.job(id).reason, Reason::begin_time);
  rig.pass(1min);
  EXPECT_EQ(rig.job(id).state, running);
}

TEST(Queue, ACancelledJobKeepsItsNodesUntilItsProcessesAreGone) {
  Rig rig;
  const JobId first = rig.submit(whole_nodes(2));
  const JobId second = rig.submit();
  rig.cancel({first});
  EXPECT_THAT(rig.terminated, ElementsAre(rig.job(first).run()));
  EXPECT_EQ(rig.job(second).state, pending);

  rig.finish(first);
  EXPECT_EQ(rig.job(first).shown_state(), cancelled);
  EXPECT_EQ(rig.job(second).state, running);
}

TEST(Queue, OnlyTheOwnerOrAnAdminCancels) {
  Rig rig;
  const JobId id = rig.submit({.hold = true});
  EXPECT_EQ(rig.cancel({id}, kBob).problems.at(0).error.code, Errc::permission_denied);
  EXPECT_EQ(rig.job(id).state, pending);
  EXPECT_EQ(rig.cancel({id}, kAdmin).count, 1);
  EXPECT_EQ(rig.job(id).cancelled_by, Uid::root);
}

TEST(Arrays, TasksGetRecordsOnlyAsTheyStart) {
  Rig rig;
  rig.submit(array_of("0-999999"));
  EXPECT_THAT(rig.in_state(running), SizeIs(8));
  EXPECT_THAT(names_in(rig, pending), ElementsAre("1_[8-999999]"));
}

TEST(Arrays, TheThrottleHoldsAcrossARestart) {
  Rig rig;
  rig.submit(array_of("1-9:2", 2));
  rig.restart_controller();
  EXPECT_THAT(names_in(rig, running), ElementsAre("1_1", "1_3"));
  rig.finish(rig.in_state(running).front());
  EXPECT_THAT(names_in(rig, running), ElementsAre("1_3", "1_5"));
}

TEST(Arrays, WaitingTasksCanBeCancelledSingly) {
  Rig rig;
  const JobId id = rig.submit(array_of("1-6", 1));
  rig.cancel({id, IndexSet::parse("3-4")});
  EXPECT_THAT(names_in(rig, pending), ElementsAre("1_[2,5-6%1]"));
  EXPECT_THAT(names_in(rig, running), ElementsAre("1_1"));
}

TEST(Dependencies, EachKindFollowsTheExitStatus) {
  for (const int exit_code : {0, 1}) {
    Rig rig;
    const JobId first = rig.submit({.hold = true});
    const JobId on_start = rig.submit(after(DependencyKind::after_start, first));
    const JobId on_end = rig.submit(after(DependencyKind::after_any, first));
    const JobId on_success = rig.submit(after(DependencyKind::after_ok, first));
    const JobId on_failure = rig.submit(after(DependencyKind::after_not_ok, first));
    EXPECT_THAT(rig.in_state(running), IsEmpty());

    rig.hold(first, HoldAction::release);
    EXPECT_THAT(rig.in_state(running), ElementsAre(first, on_start));
    rig.finish(first, exit_code);
    EXPECT_THAT(rig.in_state(running), ElementsAre(on_start, on_end, exit_code == 0 ? on_success : on_failure));
    EXPECT_EQ(rig.job(exit_code == 0 ? on_failure : on_success).reason, Reason::dependency_never_satisfied);
  }
}

TEST(Dependencies, OnAnArrayWaitForEveryTask) {
  Rig rig;
  const JobId array = rig.submit(array_of("1-2"));
  const auto tasks = rig.in_state(running);
  const JobId follower = rig.submit(after(DependencyKind::after_ok, array));
  rig.finish(tasks.at(0));
  EXPECT_EQ(rig.job(follower).reason, Reason::dependency);
  rig.finish(tasks.at(1));
  EXPECT_EQ(rig.job(follower).state, running);
}

TEST(Dependencies, CorrespondingTasksFollowOneByOne) {
  Rig rig;
  const JobId first = rig.submit(array_of("1-3", 1));
  SubmitJob second = after(DependencyKind::after_corresponding, first);
  second.array = IndexSet::parse("1-3");
  const JobId follower = rig.submit(second);
  rig.finish(rig.in_state(running).at(0));
  EXPECT_THAT(names_in(rig, running), ElementsAre("1_2", to_string(JobRef{follower, IndexSet(1)})));
}

TEST(Dependencies, ASingletonWaitsOnlyForItsOwnersNamesakes) {
  Rig rig;
  const SubmitJob singleton = after(DependencyKind::singleton, {});
  const JobId first = rig.submit(singleton);
  const JobId second = rig.submit(singleton);
  const JobId bobs = rig.submit(singleton, kBob);
  EXPECT_THAT(rig.in_state(running), ElementsAre(first, bobs));
  rig.finish(first);
  EXPECT_THAT(rig.in_state(running), ElementsAre(second, bobs));
}

TEST(Dependencies, ABrokenChainIsCancelledWhereTheSettingsSaySo) {
  Settings settings = two_nodes();
  settings.kill_invalid_dependents = true;
  Rig rig(settings);
  const JobId first = rig.submit();
  const JobId second = rig.submit(after(DependencyKind::after_ok, first));
  const JobId third = rig.submit(after(DependencyKind::after_ok, second));
  rig.finish(first, 1);
  EXPECT_THAT(rig.in_state(cancelled), ElementsAre(second, third));
}

TEST(Dependencies, ACircleIsRefused) {
  Rig rig;
  const JobId first = rig.submit({.hold = true});
  const JobId second = rig.submit(after(DependencyKind::after_ok, first));
  const JobUpdate update{.dependencies = after(DependencyKind::after_ok, second).dependencies};
  const JobsChanged result = rig.core.update(kAlice, {{{first}}, update}, rig.now);
  EXPECT_EQ(result.problems.at(0).error.code, Errc::circular_dependency);
}

TEST(Holds, TheOwnerCannotLiftOrReplaceAnAdmins) {
  Rig rig;
  const JobId id = rig.submit({.hold = true});
  rig.hold(id, HoldAction::hold, kAdmin);
  rig.hold(id, HoldAction::user_hold);
  EXPECT_THAT(rig.hold(id, HoldAction::release).problems, SizeIs(1));
  EXPECT_EQ(rig.job(id).reason, Reason::held_by_admin);

  rig.hold(id, HoldAction::user_hold, kAdmin);
  rig.hold(id, HoldAction::release);
  EXPECT_EQ(rig.job(id).state, running);
}

TEST(Requeue, StartsANewAttemptAfterTheDelayAndIgnoresTheOldOnesReports) {
  Rig rig;
  const JobId id = rig.submit();
  const RunId old_run = rig.job(id).run();
  rig.requeue(id);
  rig.finish(id);
  EXPECT_EQ(rig.job(id).shown_state(), pending);
  EXPECT_EQ(rig.past_attempts.at(0).state, requeued);

  rig.pass(Settings().requeue_delay);
  rig.report(rig.node_of(id), old_run, 1);
  EXPECT_EQ(rig.job(id).state, running);
  EXPECT_EQ(rig.job(id).attempt, Attempt{1});
}

TEST(Reports, OnlyTheFirstFromTheJobsOwnNodeCounts) {
  Rig rig;
  const JobId id = rig.submit();
  ASSERT_EQ(rig.node_of(id), "c1");
  rig.report("c2", rig.job(id).run(), 1);
  EXPECT_EQ(rig.job(id).state, running);

  rig.finish(id, 2);
  rig.held["c1"].insert(rig.job(id).run());  // As if the acknowledgement were lost.
  rig.finish(id, 3);
  EXPECT_EQ(rig.job(id).exit.code, 2);
  EXPECT_THAT(rig.held["c1"], IsEmpty());
}

TEST(Reconnects, ALaunchIsRepeatedOnlyIfItNeverArrived) {
  Rig rig;
  const RunId arrived = rig.job(rig.submit()).run();
  const RunId lost = rig.job(rig.submit()).run();
  rig.held["c1"].erase(lost);
  rig.restart_controller();
  EXPECT_EQ(rig.launches[arrived], 1);
  EXPECT_EQ(rig.launches[lost], 2);
}

TEST(Reconnects, ARebootRequeuesTheJobsThatAllowIt) {
  Rig rig;
  const JobId again = rig.submit();
  const JobId once = rig.submit({.spec = {.requeue = false}});
  rig.held["c1"].clear();
  rig.connect("c1", "second boot");
  EXPECT_EQ(rig.job(again).state, pending);
  EXPECT_EQ(rig.job(once).state, node_fail);
}

TEST(Reconnects, ASilentNodeKeepsItsJobsByDefault) {
  Rig rig;
  const JobId id = rig.submit();
  rig.core.node_disconnected("c1", rig.now);
  rig.pass(std::chrono::days{30});
  EXPECT_EQ(rig.job(id).state, running);
  EXPECT_EQ(rig.node_of(rig.submit()), "c2");
}

TEST(Reconnects, AfterTheTimeoutTheJobMovesAndTheStaleAttemptIsEnded) {
  Settings settings = two_nodes();
  settings.node_timeout = 300s;
  Rig rig(settings);
  const JobId id = rig.submit();
  const RunId stale = rig.job(id).run();
  rig.core.node_disconnected("c1", rig.now);
  rig.pass(300s);
  rig.pass(settings.requeue_delay);
  EXPECT_EQ(rig.node_of(id), "c2");

  rig.terminated.clear();
  rig.connect("c1");
  EXPECT_THAT(rig.terminated, ElementsAre(stale));
}

}  // namespace
}  // namespace slipway::core
