#include "rig.hpp"

namespace slipway::core {
namespace {

using namespace std::chrono_literals;

// Jobs of the default partition give way to those of "urgent".
Rig rig_with(PreemptSettings preemption, Seconds grace_time = 0s) {
  Settings settings = two_nodes();
  settings.preemption = preemption;
  settings.preemption.by = PreemptBy::partition;
  settings.partitions.front().grace_time = grace_time;
  settings.partitions.push_back({.name = "urgent", .nodes = {"c1"}, .priority_tier = 2});
  return Rig(settings);
}

JobId submit_on_c1(Rig& rig, std::string partition, std::uint32_t cpus) {
  SubmitJob request;
  request.spec.partitions = {std::move(partition)};
  request.spec.resources.required_nodes = {"c1"};
  request.spec.resources.cpus_per_task = cpus;
  request.spec.resources.memory = {MemoryScope::node, {100}};
  return rig.submit(request);
}

TEST(Preemption, TheGraceTimeRunsOnAcrossARestart) {
  Rig rig = rig_with({.mode = PreemptMode::requeue}, 10min);
  const JobId victim = submit_on_c1(rig, "normal", 4);
  const RunId run = rig.job(victim).run();
  const JobId urgent = submit_on_c1(rig, "urgent", 4);

  rig.pass(9min);
  rig.restart_controller();
  rig.pass(59s);
  EXPECT_FALSE(rig.terminated.contains(run));
  rig.pass(1s);
  EXPECT_TRUE(rig.terminated.contains(run));
  EXPECT_EQ(rig.job(urgent).state, JobState::pending);

  rig.finish(victim);
  EXPECT_EQ(rig.job(urgent).state, JobState::running);
  EXPECT_EQ(rig.job(victim).state, JobState::pending);
  EXPECT_EQ(rig.past_attempts.at(0).state, JobState::preempted);
}

TEST(Preemption, AJobThatEndsWithinItsGraceTimeIsNotRequeued) {
  Rig rig = rig_with({.mode = PreemptMode::requeue}, 10min);
  const JobId victim = submit_on_c1(rig, "normal", 4);
  const JobId urgent = submit_on_c1(rig, "urgent", 4);
  rig.finish(victim);
  EXPECT_EQ(rig.job(victim).state, JobState::completed);
  EXPECT_EQ(rig.job(urgent).state, JobState::running);
}

TEST(Preemption, NoMoreJobsGoThanAreNeededHoweverLongTheyTake) {
  Rig rig = rig_with({.mode = PreemptMode::cancel, .youngest_first = true}, 10min);
  const JobId older = submit_on_c1(rig, "normal", 2);
  rig.pass(1min);
  const JobId younger = submit_on_c1(rig, "normal", 2);
  submit_on_c1(rig, "urgent", 2);
  rig.pass(1min);
  submit_on_c1(rig, "normal", 1);
  rig.pass(9min);
  EXPECT_EQ(rig.job(younger).state, JobState::preempted);
  EXPECT_FALSE(rig.job(older).preemption);
}

TEST(Preemption, NobodyGoesForAJobThatWouldStillNotFit) {
  Rig rig = rig_with({.mode = PreemptMode::cancel});
  const JobId small = submit_on_c1(rig, "normal", 2);
  submit_on_c1(rig, "urgent", 2);
  submit_on_c1(rig, "urgent", 3);
  EXPECT_EQ(rig.job(small).state, JobState::running);
}

TEST(Preemption, AJobIsExemptAtFirst) {
  Rig rig = rig_with({.mode = PreemptMode::cancel, .exempt_time = 1h});
  const JobId victim = submit_on_c1(rig, "normal", 4);
  EXPECT_EQ(rig.job(victim).preemptible_at, rig.now + 1h);
  submit_on_c1(rig, "urgent", 4);
  EXPECT_EQ(rig.core.next_timer(), rig.now + 1h);
  rig.pass(59min);
  EXPECT_EQ(rig.job(victim).state, JobState::running);
  rig.pass(1min);
  EXPECT_EQ(rig.job(victim).state, JobState::preempted);
}

TEST(Preemption, ASuspendedJobResumesBeforeItsPeersStartAndLosesNoTime) {
  Rig rig = rig_with({.mode = PreemptMode::suspend});
  const JobId victim = submit_on_c1(rig, "normal", 4);
  rig.pass(1min);
  const JobId urgent = submit_on_c1(rig, "urgent", 2);
  const JobId peer = submit_on_c1(rig, "normal", 2);
  EXPECT_EQ(rig.job(victim).shown_state(), JobState::suspended);

  rig.pass(1h);
  rig.finish(urgent);
  EXPECT_EQ(rig.job(victim).shown_state(), JobState::running);
  EXPECT_EQ(rig.job(victim).elapsed(rig.now), 1min);
  EXPECT_EQ(rig.job(peer).state, JobState::pending);
}

}  // namespace
}  // namespace slipway::core
