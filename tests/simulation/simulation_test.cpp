#include "tests/simulation/simulation.hpp"

#include <gmock/gmock.h>

#include "tests/simulation/checkers/checkers.hpp"

namespace slipway::simulation {
namespace {

using testing::HasSubstr;
using testing::Optional;

constexpr std::uint64_t kQuickSeeds = 1000;

Outcome expect_no_finding(const Trial& trial) {
  Outcome outcome = simulate(trial);
  EXPECT_FALSE(outcome.finding) << "simulate " << trial.seed
                                << (trial.crash_at ? fmt::format(" --crash-at {}", *trial.crash_at) : "") << ": "
                                << outcome.finding->checker << ": " << outcome.finding->complaint;
  return outcome;
}

TEST(Simulation, TheQuickSetFindsNothingAndReachesEveryPath) {
  Coverage coverage{};
  for (std::uint64_t seed = 1; seed <= kQuickSeeds; ++seed) {
    std::ranges::transform(coverage, expect_no_finding({seed}).coverage, coverage.begin(), std::plus());
  }
  for (std::size_t path = 0; path < kPathNames.size(); ++path) {
    EXPECT_GT(coverage.at(path), 0) << kPathNames.at(path);
  }
}

TEST(Simulation, ACrashAtAnyCommitBoundaryDoesNoHarm) {
  for (const std::uint64_t seed : {1, 2}) {
    const Outcome undisturbed = simulate({seed});
    ASSERT_GT(undisturbed.commit_boundaries, 0);
    for (std::uint32_t boundary = 0; boundary < undisturbed.commit_boundaries; ++boundary) {
      expect_no_finding({seed, boundary});
    }
    EXPECT_NE(simulate({seed, 0}).digest, undisturbed.digest);
  }
}

TEST(Simulation, ASeedGivesTheSameRunAgainEvenWhenItIsTraced) {
  std::map<std::uint64_t, std::uint64_t> seeds_by_digest;
  for (std::uint64_t seed = 1; seed <= 30; ++seed) {
    EXPECT_TRUE(seeds_by_digest.emplace(simulate({seed}).digest, seed).second);
  }
  std::size_t lines = 0;
  for (const auto& [digest, seed] : seeds_by_digest) {
    EXPECT_EQ(simulate({.seed = seed, .tracer = [&](std::string_view /*line*/) { ++lines; }}).digest, digest) << seed;
  }
  EXPECT_GT(lines, 1000);
}

// Job 1 has run for an hour on n1 with a GPU, and paid for it. Each test spoils one thing.
class Doctored : public testing::Test {
 protected:
  Doctored() {
    const JobSpec spec{.owner = {.name = "alice"}, .comment = "script", .account = "lab"};
    job = {.id = JobId{1},
           .spec = std::make_shared<const JobSpec>(spec),
           .state = JobState::completed,
           .time_limit = 2h,
           .size = {.cpus = 3},
           .allocation = {{.node = "n1", .cpus = 3, .memory = {100}, .gpus = {0}}},
           .started = Instant(),
           .ended = Instant(1h),
           .bill = Bill{.hourly = {500}, .factor = {Points::kOne}, .taken = {500}}};
    records.settings = {{.nodes = {{.name = "n1", .hardware = {.cpus = 4, .memory = {150}}, .gres = {{"gpu", "", 2}}}},
                         .priority = {.half_life = 0s}}};
    records.accounts.accounts = {{.name = "lab", .budget = Points{500}}};
    records.points[{"lab", "alice"}] = {500};
    records.usage[{}] = {.association = {"lab", "alice"}, .tres_seconds = {{"cpu", 3 * 3600}}};
    evidence.submissions = {{.script = "script", .acknowledged_as = job.id}};
    evidence.executions = {{job.run(), "n1", "script", 0s, 1h, 1h, ExitStatus{}}};
  }

  Job& add_job_like_it() {
    Job& other = records.jobs[JobId{2}] = job;
    other.id = JobId{2};
    return other;
  }

  Complaint start_beside_it(NodeShare share) {
    job.state = JobState::running;
    add_job_like_it().allocation = {std::move(share)};
    evidence.news.started = {JobId{2}};
    return check_allocation(evidence);
  }

  Evidence evidence;
  Records& records = evidence.records;
  Job& job = records.jobs[JobId{1}];
};

TEST_F(Doctored, NothingIsFoundUntilItIsSpoilt) {
  for (const Checker& checker : kCheckers) {
    EXPECT_EQ(checker.check(evidence), std::nullopt) << checker.name;
  }
}

TEST_F(Doctored, AJobIsLostOrMadeTwice) {
  add_job_like_it();
  EXPECT_THAT(check_submissions(evidence), Optional(HasSubstr("both job 1 and job 2")));
  records.jobs.clear();
  EXPECT_THAT(check_submissions(evidence), Optional(HasSubstr("is not in the store")));
}

TEST_F(Doctored, AnArrayLosesATask) {
  evidence.submissions.front().tasks = IndexSet::parse("1-3");
  job.array = {.id = job.id, .tasks = *IndexSet::parse("1,3")};
  EXPECT_THAT(check_submissions(evidence), Optional(HasSubstr("the tasks 1,3")));
}

TEST_F(Doctored, AJobStartsBeforeWhatItWaitsFor) {
  add_job_like_it().spec = std::make_shared<const JobSpec>();
  evidence.submissions.front().dependency = {.kind = DependencyKind::after_ok, .job = JobId{2}};
  EXPECT_THAT(check_dependencies(evidence), Optional(HasSubstr("started before job 2")));
}

TEST_F(Doctored, AnAttemptStartsTwice) {
  evidence.executions.push_back({job.run(), "n1", "script", 2h});
  EXPECT_THAT(check_starts(evidence), Optional(HasSubstr("1/0 started twice")));
}

TEST_F(Doctored, TwoAttemptsRunAtOnce) {
  records.past_attempts[job.run()] = job;
  job.attempt = Attempt{1};
  evidence.executions.push_back({job.run(), "n1", "script", 30min});
  EXPECT_THAT(check_starts(evidence), Optional(HasSubstr("1/1 started on n1 while 1/0 ran")));
}

TEST_F(Doctored, ARunWasNeverCommitted) {
  evidence.executions.front().node = "n2";
  EXPECT_THAT(check_starts(evidence), Optional(HasSubstr("no record says so")));
}

TEST_F(Doctored, AFailureIsRecordedAsASuccess) {
  evidence.executions.front().own_exit = {.code = 1};
  EXPECT_THAT(check_outcomes(evidence), Optional(HasSubstr("did not succeed")));
}

TEST_F(Doctored, ANodeIsOverAllocated) {
  EXPECT_EQ(start_beside_it({.node = "n1", .cpus = 1, .memory = {50}, .gpus = {1}}), std::nullopt);
  EXPECT_THAT(start_beside_it({.node = "n1", .cpus = 2}), Optional(HasSubstr("5 CPUs")));
  EXPECT_THAT(start_beside_it({.node = "n1", .memory = {51}}), Optional(HasSubstr("151 MiB")));
  EXPECT_THAT(start_beside_it({.node = "n1", .gpus = {0}}), Optional(HasSubstr("GPU 0 of n1")));
}

TEST_F(Doctored, AGpuIsUsedTwiceOnItsMachine) {
  evidence.executions.push_back({add_job_like_it().run(), "n1", "script", 30min});
  EXPECT_THAT(check_machines(evidence), Optional(HasSubstr("2/0 began on GPU 0")));
}

TEST_F(Doctored, ARunOutlivesItsAllocation) {
  job.allocation.front().released = true;
  evidence.executions.front().stopping.reset();
  EXPECT_THAT(check_strays(evidence), Optional(HasSubstr("still runs")));
}

TEST_F(Doctored, PointsDoNotAddUp) {
  records.accounts.accounts.front().budget = Points{499};
  EXPECT_THAT(check_points(evidence), Optional(HasSubstr("more than its budget")));
  records.points.clear();
  EXPECT_THAT(check_points(evidence), Optional(HasSubstr("-500 units")));
  job.bill->taken = {499};
  EXPECT_THAT(check_points(evidence), Optional(HasSubstr("pays 0.0499")));
}

TEST_F(Doctored, UseDoesNotAddUp) {
  job.suspended_before = 1s;
  EXPECT_THAT(check_usage(evidence), Optional(HasSubstr("for jobs of 10797")));
}

TEST_F(Doctored, SomethingIsLeftOver) {
  evidence.held_by_agents["n1"] = {job.run()};
  EXPECT_THAT(check_drained(evidence), Optional(HasSubstr("n1 still holds 1/0")));
  job.state = JobState::pending;
  EXPECT_THAT(check_drained(evidence), Optional(HasSubstr("still PENDING")));
}

}  // namespace
}  // namespace slipway::simulation
