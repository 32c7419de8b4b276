// Backfill, placement, limits and past use, each in the smallest case that shows it.
#include "rig.hpp"

namespace slipway::core {
namespace {

using namespace std::chrono_literals;

Settings in_order() {
  Settings settings = two_nodes();
  settings.priority.policy = PriorityPolicy::basic;
  return settings;
}

Settings one_node() {
  Settings settings = in_order();
  settings.nodes.pop_back();
  settings.partitions.front().nodes.pop_back();
  return settings;
}

SubmitJob job_of(std::uint32_t cpus, std::optional<Seconds> time_limit, std::uint64_t gpus = 0,
                 std::uint64_t memory = 1) {
  SubmitJob request{.spec = {.resources = {.cpus_per_task = cpus, .memory = {MemoryScope::node, {memory}}},
                             .time_limit = time_limit}};
  if (gpus != 0) request.spec.resources.gres.push_back({.gres = {"gpu", "", gpus}});
  return request;
}

bool runs(const Rig& rig, JobId id) {
  return rig.job(id).state == JobState::running;
}

TEST(Backfill, AJobGoesAheadOnlyIfItIsOverInTime) {
  Rig rig(one_node());
  rig.submit(job_of(2, 1h));
  const JobId wide = rig.submit(job_of(4, 1h));
  const JobId too_long = rig.submit(job_of(1, 61min));
  const JobId in_time = rig.submit(job_of(1, 1h));

  EXPECT_EQ(rig.job(wide).reason, Reason::resources);
  EXPECT_EQ(rig.job(too_long).reason, Reason::priority);
  EXPECT_TRUE(runs(rig, in_time) && rig.job(in_time).backfilled);
  EXPECT_EQ(rig.shown(wide).expected_start, rig.now + 1h);
  EXPECT_EQ(rig.shown(too_long).expected_start, rig.now + 2h);
}

TEST(Backfill, ALongJobTakesWhatTheJobAheadWillNotNeed) {
  Rig rig(one_node());
  rig.submit(job_of(1, 1h, 1));
  rig.submit(job_of(1, 1h, 2, 3000));
  EXPECT_FALSE(runs(rig, rig.submit(job_of(1, 9h, 1))));
  EXPECT_FALSE(runs(rig, rig.submit(job_of(1, 9h, 0, 1001))));
  EXPECT_TRUE(runs(rig, rig.submit(job_of(1, 9h, 0, 500))));
}

TEST(Backfill, TheSecondJobThatWaitsIsProtectedToo) {
  for (const std::uint32_t depth : {1, 2}) {
    Settings settings = one_node();
    settings.backfill.max_planned = depth;
    Rig rig(settings);
    rig.submit(job_of(3, 1h));
    rig.submit(job_of(2, 1h));
    rig.submit(job_of(4, 1h));
    EXPECT_EQ(runs(rig, rig.submit(job_of(1, 3h))), depth == 1);
  }
}

TEST(Backfill, BehindAJobWithoutALimitOnlyJobsWithOneGoAhead) {
  Rig rig(one_node());
  rig.submit(job_of(1, std::nullopt));
  const JobId wide = rig.submit(job_of(4, std::nullopt));
  EXPECT_FALSE(runs(rig, rig.submit(job_of(1, std::nullopt))));
  EXPECT_TRUE(runs(rig, rig.submit(job_of(1, 1000h))));
  EXPECT_EQ(rig.shown(wide).expected_start, std::nullopt);
}

TEST(Backfill, AMinimumTimeLetsAJobShrinkIntoTheGap) {
  Rig rig(one_node());
  rig.submit(job_of(2, 47min));
  rig.submit(job_of(4, 1h));
  SubmitJob elastic = job_of(1, 5h);
  elastic.spec.min_time = 10min;
  const JobId id = rig.submit(elastic);
  EXPECT_TRUE(runs(rig, id));
  EXPECT_EQ(rig.job(id).time_limit, 47min);
}

TEST(Backfill, AMinimumTimeOfZeroIsNone) {
  Rig rig(one_node());
  SubmitJob request = job_of(1, 5h);
  request.spec.min_time = parse_time_limit("0");
  EXPECT_EQ(rig.job(rig.submit(request)).spec->min_time, std::nullopt);
}

TEST(Backfill, WithoutItNothingPasses) {
  Settings settings = one_node();
  settings.backfill.enabled = false;
  Rig rig(settings);
  rig.submit(job_of(2, 1h));
  rig.submit(job_of(4, 1h));
  EXPECT_FALSE(runs(rig, rig.submit(job_of(1, 1min))));
}

TEST(Backfill, ALongQueueForOneNodeNeitherHidesNorExposesTheJobsForAnother) {
  Settings settings = in_order();
  settings.backfill.max_tested = 3;
  Rig rig(settings);
  const auto on = [](const char* node, SubmitJob request) {
    request.spec.resources.required_nodes = {node};
    return request;
  };
  for (int job = 0; job < 250; ++job) {
    rig.submit(on("c1", job_of(4, Seconds{60 * (1 + (job / 220 * job))})));
  }
  EXPECT_TRUE(runs(rig, rig.submit(on("c2", job_of(2, 1h)))));

  settings.backfill.max_tested = 500;
  rig.core.reconfigure(std::make_shared<const Settings>(settings), rig.now);
  rig.submit(on("c2", job_of(4, 1h)));
  EXPECT_FALSE(runs(rig, rig.submit(on("c2", job_of(1, 2h)))));
}

TEST(Backfill, AJobThatWaitsForLicensesIsPromisedThem) {
  Settings settings = in_order();
  settings.licenses = {{"solver", 2}};
  Rig rig(settings);
  const auto with = [](const char* licenses, Seconds time_limit) {
    SubmitJob request = job_of(1, time_limit);
    request.spec.licenses = licenses;
    return request;
  };
  rig.submit(with("solver", 1h));
  const JobId both = rig.submit(with("solver:2", 1h));
  EXPECT_EQ(rig.job(both).reason, Reason::licenses);
  EXPECT_FALSE(runs(rig, rig.submit(with("solver", 2h))));
  EXPECT_TRUE(runs(rig, rig.submit(with("solver", 1h))));
  EXPECT_TRUE(runs(rig, rig.submit(with("", 9h))));
}

TEST(Placement, AJobWithoutGpusKeepsOffThemWhereItCan) {
  Settings settings = in_order();
  settings.nodes.back().gres.clear();
  Rig rig(settings);
  EXPECT_EQ(rig.node_of(rig.submit(job_of(4, 1h))), "c2");
  EXPECT_EQ(rig.node_of(rig.submit(job_of(4, 1h))), "c1");
}

TEST(Placement, AJobWithoutGpusLeavesIdleOnesSomethingToRunOn) {
  Rig rig(in_order());
  SubmitJob on_c2 = job_of(1, 1h, 2);
  on_c2.spec.resources.required_nodes = {"c2"};
  rig.submit(on_c2);
  EXPECT_EQ(rig.node_of(rig.submit(job_of(3, 1h))), "c2");
  EXPECT_TRUE(runs(rig, rig.submit(job_of(2, 1h, 2))));
}

// Alice and Bob in the account "lab".
Accounts lab() {
  Accounts accounts = initial_accounts();
  accounts.accounts.insert(accounts.accounts.begin(), {.name = "lab"});
  accounts.users.insert(accounts.users.begin(), {{"alice", "lab"}, {"bob", "lab"}});
  accounts.associations.insert(accounts.associations.begin(), {{.key = {"lab"}, .id = 3, .parent = "root"},
                                                               {.key = {"lab", "alice"}, .id = 4},
                                                               {.key = {"lab", "bob"}, .id = 5}});
  return accounts;
}

Settings enforcing() {
  Settings settings = in_order();
  settings.enforce = {.associations = true, .limits = true, .qos = true};
  return settings;
}

TEST(Limits, JobsThatALimitStopsTakeNoDepthAndHoldNobodyBack) {
  Settings settings = enforcing();
  settings.backfill.max_tested = 1;
  Accounts accounts = lab();
  accounts.associations[1].each_user.running_jobs = 1;
  Rig rig(settings, accounts);
  rig.submit(job_of(1, 1h));
  std::vector<JobId> stopped;
  for (const Seconds time_limit : {1h, 1h, 2h, 3h}) {
    stopped.push_back(rig.submit(job_of(4, time_limit)));
  }

  EXPECT_TRUE(runs(rig, rig.submit(job_of(4, 9h), kBob)));
  for (const JobId id : stopped) {
    EXPECT_EQ(rig.shown(id).detail, "AssocMaxJobsLimit");
  }
}

TEST(Limits, WhatAnExclusiveJobIsGivenCountsAndNotWhatItAsked) {
  Accounts accounts = lab();
  accounts.associations[0].group.tres = {{"cpu", 6}};
  Rig rig(enforcing(), accounts);
  SubmitJob whole_node = job_of(1, 1h);
  whole_node.spec.resources.sharing = Sharing::exclusive;
  EXPECT_TRUE(runs(rig, rig.submit(whole_node)));
  EXPECT_EQ(rig.shown(rig.submit(whole_node, kBob)).detail, "AssocGrpCpuLimit");
}

TEST(Limits, AQosLimitHidesTheAssociationsEvenIfItIsHigher) {
  Accounts accounts = lab();
  accounts.associations[0].each_job.wall = 1h;
  accounts.qos.front().each_job.wall = 2h;
  Rig rig(enforcing(), accounts);
  EXPECT_EQ(rig.job(rig.submit(job_of(1, std::nullopt))).time_limit, 2h);
  EXPECT_EQ(rig.job(rig.submit(job_of(1, 3h))).detail, "QOSMaxWallDurationPerJobLimit");
}

TEST(Limits, ASpentBudgetEndsAJobAndDecayLetsTheNextStart) {
  Settings settings = enforcing();
  settings.priority.half_life = 1000h;
  Accounts accounts = lab();
  accounts.associations[0].group.tres_minutes = {{"cpu", 100}};
  Rig rig(settings, accounts);
  const JobId greedy = rig.submit(job_of(4, 1h));
  rig.pass(24min);
  EXPECT_TRUE(runs(rig, greedy));
  rig.pass(2min);
  EXPECT_EQ(rig.job(greedy).state, JobState::timeout);
  rig.finish(greedy);

  const JobId next = rig.submit(job_of(1, 1h), kBob);
  EXPECT_EQ(rig.shown(next).detail, "AssocGrpCPUMinutesLimit");
  rig.pass(1000h);
  EXPECT_TRUE(runs(rig, next));
}

TEST(Limits, SafeStartsOnlyWhatTheBudgetCovers) {
  Settings settings = enforcing();
  settings.enforce.safe = true;
  Accounts accounts = lab();
  accounts.associations[0].group.tres_minutes = {{"cpu", 100}};
  Rig rig(settings, accounts);
  EXPECT_TRUE(runs(rig, rig.submit(job_of(1, 60min))));
  EXPECT_FALSE(runs(rig, rig.submit(job_of(1, 41min))));
  EXPECT_TRUE(runs(rig, rig.submit(job_of(1, 40min))));
}

double usage_of(Rig& rig, const std::string& user) {
  const std::vector<Share> shares = rig.core.describe_shares(kAdmin, rig.now).shares;
  return std::ranges::find(shares, user, [](const Share& share) { return share.key.user; })->usage;
}

TEST(Usage, IsBilledByWeightHalvesWithTimeAndOutlastsRestarts) {
  Settings settings = in_order();
  settings.partitions.front().billing_weights = {{"cpu", 1}, {"gres/gpu", 10}};
  Rig rig(settings);
  const JobId id = rig.submit(job_of(2, 1h, 1));
  rig.pass(40s);
  rig.restart_controller();
  rig.pass(60s);
  rig.finish(id);
  const double charged = usage_of(rig, "alice");
  EXPECT_NEAR(charged, 1200, 0.1);

  rig.pass(settings.priority.half_life);
  rig.restart_controller();
  EXPECT_NEAR(usage_of(rig, "alice"), charged / 2, 0.001);
  EXPECT_NEAR(usage_of(rig, ""), charged / 2, 0.001);
}

TEST(Usage, AnEndThatIsReportedLateIsChargedAsItWas) {
  Rig rig(in_order());
  const JobId id = rig.submit(job_of(1, 9h));
  const Instant ended = rig.now + 100s;
  rig.pass(5h);
  rig.core.run_ended("c1", {.run = rig.job(id).run(), .at = ended}, rig.now);
  EXPECT_NEAR(usage_of(rig, "alice"), 98, 1);
}

TEST(Usage, AResetKeepsOnlyWhatCameAfterIt) {
  Settings settings = in_order();
  settings.priority.half_life = 0s;
  settings.priority.usage_reset = UsageReset::daily;
  Rig rig(settings);
  rig.submit(job_of(1, 100h));
  rig.pass(25h);
  EXPECT_DOUBLE_EQ(usage_of(rig, "alice"), 3600);
  rig.now += 25h;
  rig.restart_controller();
  EXPECT_DOUBLE_EQ(usage_of(rig, "alice"), 7200);
}

TEST(Priority, WhoeverHasUsedLessGoesFirstWithNoAccountsSetUp) {
  for (const PriorityPolicy policy : {PriorityPolicy::multifactor, PriorityPolicy::adaptive}) {
    Settings settings = one_node();
    settings.priority = {.policy = policy, .weights = {.fair_share = policy == PriorityPolicy::adaptive ? 0U : 1000U}};
    Rig rig(settings);
    const JobId first = rig.submit(job_of(4, 1h));
    rig.pass(1h);
    SubmitJob made_up_account = job_of(4, 1h);
    made_up_account.spec.account = "fresh";
    const JobId hers = rig.submit(made_up_account);
    const JobId his = rig.submit(job_of(4, 1h), kBob);
    rig.finish(first);
    EXPECT_TRUE(runs(rig, his) && !runs(rig, hers));
  }
}

}  // namespace
}  // namespace slipway::core
