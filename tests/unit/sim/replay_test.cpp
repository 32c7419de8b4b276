#include "sim/replay.hpp"

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <random>
#include <set>

#include "sim/summary.hpp"
#include "sim/swf.hpp"

namespace slipway::sim {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::Pair;

struct Task {
  std::int64_t submit = 0;
  std::int64_t run = 0;
  std::int64_t size = 1;
  std::int64_t limit = 0;
  int user = 1;
};

using Waits = std::vector<std::int64_t>;

Workload workload_of(const std::vector<Task>& tasks) {
  std::string text;
  for (const Task& task : tasks) {
    text += fmt::format("1 {} -1 {} -1 -1 -1 {} {} -1 1 {}\n", task.submit, task.run, task.size, task.limit, task.user);
  }
  return read_trace(text, {}).value();
}

Site site_with(std::string_view policy, std::uint32_t processors) {
  return with_policy(flat_machine(processors), *std::ranges::find(kPolicies, policy, &Policy::name));
}

Waits waits_of(const Schedule& schedule) {
  Waits waits;
  for (const std::optional<Run>& run : schedule.runs) {
    waits.push_back(run ? whole_seconds(run->wait).count() : -1);
  }
  return waits;
}

Waits waits_under(std::string_view policy, std::uint32_t processors, const std::vector<Task>& tasks) {
  return waits_of(replay(workload_of(tasks), site_with(policy, processors)));
}

Waits last_two(const Waits& waits) {
  return {waits.end() - 2, waits.end()};
}

// Each user has a usual size and run time. They keep 32 processors busy for most of the time.
std::vector<Task> random_tasks(unsigned seed, int count) {
  std::mt19937 random(seed);
  const auto below = [&](std::int64_t bound) { return static_cast<std::int64_t>(random() % bound); };
  std::vector<Task> tasks;
  for (std::int64_t now = 0; std::ssize(tasks) < count; now += below(1500)) {
    const int user = static_cast<int>(below(12));
    const std::int64_t usual = std::array{20, 300, 2000, 9000}[user % 4];
    tasks.push_back(
        {now, 1 + below(2 * usual), 1 + below(std::array{4, 12, 32}[user % 3]), (2 + below(3)) * usual, user});
  }
  return tasks;
}

// EASY as Lifka published it, to check the scheduler against.
class ReferenceEasy {
 public:
  ReferenceEasy(std::vector<Task> tasks, std::int64_t processors) : tasks_(std::move(tasks)), free_(processors) {}

  Waits run() {
    waits_.resize(tasks_.size());
    for (const Task& task : tasks_) {
      events_.insert(task.submit);
    }
    for (std::size_t next = 0; const std::int64_t now : events_) {
      std::erase_if(running_, [&](const auto& entry) { return release_if_ended(entry.second, now); });
      while (next < tasks_.size() && tasks_[next].submit == now) {
        queue_.push_back(next++);
      }
      schedule(now);
    }
    return waits_;
  }

 private:
  bool release_if_ended(std::size_t job, std::int64_t now) {
    const bool has_ended = tasks_[job].submit + waits_[job] + tasks_[job].run == now;
    if (has_ended) free_ += tasks_[job].size;
    return has_ended;
  }

  // Whether starting the task now would put off the first job that waits.
  bool would_delay_first(const Task& task, std::int64_t now) const {
    const std::int64_t needed = tasks_[queue_.front()].size;
    std::int64_t free = free_;
    std::int64_t shadow = now;
    for (const auto& [limit, job] : running_) {
      if (free >= needed && limit > shadow) break;
      free += tasks_[job].size;
      shadow = limit;
    }
    return now + task.limit > shadow && task.size > free - needed;
  }

  void schedule(std::int64_t now) {
    for (auto job = queue_.begin(); job != queue_.end();) {
      const Task& task = tasks_[*job];
      if (task.size > free_ || (job != queue_.begin() && would_delay_first(task, now))) {
        ++job;
        continue;
      }
      free_ -= task.size;
      waits_[*job] = now - task.submit;
      running_.emplace(now + task.limit, *job);
      events_.insert(now + task.run);
      job = queue_.erase(job);
    }
  }

  std::vector<Task> tasks_;
  std::int64_t free_;
  std::set<std::int64_t> events_;
  std::vector<std::size_t> queue_;
  std::multimap<std::int64_t, std::size_t> running_;  // By the end of the time limit.
  Waits waits_;
};

TEST(Replay, PoliciesDifferInWhomBackfillMayDelay) {
  const std::vector<Task> tasks{{0, 100, 3, 100}, {1, 100, 2, 100}, {2, 100, 4, 100}, {3, 300, 1, 300}, {4, 50, 1, 50}};
  EXPECT_THAT(waits_under("fifo", 4, tasks), ElementsAre(0, 99, 198, 297, 296));
  EXPECT_THAT(waits_under("easy", 4, tasks), ElementsAre(0, 99, 301, 0, 96));
  EXPECT_THAT(waits_under("backfill", 4, tasks), ElementsAre(0, 99, 198, 297, 0));
}

TEST(Replay, EasyGivesEveryJobThePublishedAlgorithmsWait) {
  for (unsigned seed = 1; seed <= 3; ++seed) {
    const std::vector<Task> tasks = random_tasks(seed, 400);
    EXPECT_EQ(waits_under("easy", 32, tasks), ReferenceEasy(tasks, 32).run()) << "seed " << seed;
  }
}

TEST(Replay, EveryPolicyRunsEveryJobWholeWithinTheMachine) {
  const Workload workload = workload_of(random_tasks(4, 200));
  for (const Policy& policy : kPolicies) {
    const Schedule schedule = replay(workload, with_policy(flat_machine(32), policy));
    std::map<Instant, std::int64_t> changes;
    for (std::size_t job = 0; job < schedule.runs.size(); ++job) {
      const sim::Run run = schedule.runs[job].value();
      EXPECT_EQ(run.length, workload.arrivals[job].run_time);
      changes[run.started()] += run.cpus;
      changes[run.ended()] -= run.cpus;
    }
    for (std::int64_t used = 0; const auto& [time, change] : changes) {
      ASSERT_LE(used += change, 32) << policy.name;
    }
  }
}

TEST(Replay, MachineMayBeHuge) {
  EXPECT_THAT(waits_under("adaptive", 200'000, {{0, 60, 150'000, 60}, {1, 60, 100'000, 60}}), ElementsAre(0, 59));
}

TEST(Replay, CountsJobsThatAConfigurationRefusesOrNeverStarts) {
  Site site = site_with("easy", 4);
  site.settings.partitions.front().max_time = 100s;
  const Schedule schedule = replay(workload_of({{0, 10, 8, 60}, {0, 10, 1, 600}, {0, 10, 1, 60}}), site);
  EXPECT_THAT(waits_of(schedule), ElementsAre(-1, -1, 0));
  EXPECT_THAT(schedule.unserved, ElementsAre(Pair("never started", 1), Pair(testing::StartsWith("refused: "), 1)));
}

TEST(Replay, LowerDefaultTimeCutsAJobShort) {
  Workload workload = workload_of({{0, 500, 1, 600}});
  JobSpec spec = *workload.arrivals.front().spec;
  spec.time_limit.reset();
  workload.arrivals.front().spec = std::make_shared<const JobSpec>(spec);
  Site site = site_with("easy", 1);
  site.settings.partitions.front().default_time = 120s;

  const Schedule schedule = replay(workload, site);
  EXPECT_EQ(schedule.runs.front().value().length, 120s);
  EXPECT_EQ(schedule.cut_short, 1);
}

// A job of 1000 s is preempted after 300 s by one of 100 s.
Schedule with_preemption(PreemptMode mode) {
  Site site = site_with("backfill", 1);
  site.settings.preemption = {.by = PreemptBy::partition, .mode = mode};
  site.settings.partitions.push_back({.name = "urgent", .nodes = {"machine"}, .priority_tier = 2});
  Workload workload = workload_of({{0, 1000, 1, 2000}, {300, 100, 1, 200}});
  JobSpec urgent = *workload.arrivals.back().spec;
  urgent.partitions = {"urgent"};
  workload.arrivals.back().spec = std::make_shared<const JobSpec>(urgent);
  return replay(workload, site);
}

TEST(Replay, PreemptedJobWaitsForAllTheTimeThatItLoses) {
  EXPECT_THAT(waits_of(with_preemption(PreemptMode::suspend)), ElementsAre(100, 0));
  EXPECT_THAT(waits_of(with_preemption(PreemptMode::requeue)), ElementsAre(400, 0));
  EXPECT_EQ(with_preemption(PreemptMode::cancel).cut_short, 1);
}

TEST(Summary, FollowsTheDefinitions) {
  const Schedule schedule{.cpus = 4,
                          .runs = {sim::Run{Instant(0s), 0s, 100s, 4}, std::nullopt, sim::Run{Instant(1s), 99s, 1s, 2},
                                   sim::Run{Instant(50s), 50s, 100s, 2}}};
  const Summary summary = summarize(schedule);
  EXPECT_EQ(summary.jobs, 3);
  EXPECT_DOUBLE_EQ(summary.mean_wait, 149.0 / 3);
  EXPECT_EQ(summary.median_wait, 50);
  EXPECT_EQ(summary.p95_wait, 99);
  EXPECT_DOUBLE_EQ(summary.mean_slowdown, (1 + 10 + 1.5) / 3);
  EXPECT_DOUBLE_EQ(summary.utilisation, 602.0 / 800);
}

TEST(Adaptive, SlowsJobsFarLessThanEasyAndStarvesNone) {
  for (unsigned seed = 1; seed <= 2; ++seed) {
    const Workload workload = workload_of(random_tasks(seed, 1500));
    const Summary easy = summarize(replay(workload, site_with("easy", 32)));
    const Summary adaptive = summarize(replay(workload, site_with("adaptive", 32)));
    EXPECT_LT(adaptive.mean_slowdown, 0.7 * easy.mean_slowdown) << "seed " << seed;
    EXPECT_LT(adaptive.longest_wait, 1.6 * easy.longest_wait) << "seed " << seed;
  }
}

TEST(Adaptive, CannotTellATrueRunTimeInAdvance) {
  std::vector<Task> tasks = random_tasks(5, 200);
  const Waits before = waits_under("adaptive", 32, tasks);
  const auto changed = std::ranges::max_element(before) - before.begin();
  const std::int64_t start = tasks[changed].submit + before[changed];
  tasks[changed].run = 1;

  const Waits after = waits_under("adaptive", 32, tasks);
  for (std::size_t job = 0; job < tasks.size(); ++job) {
    EXPECT_TRUE(tasks[job].submit + before[job] > start || after[job] == before[job]) << "job " << job;
  }
}

TEST(Adaptive, StartsTheJobOfTheUserWhoseRunsWereShort) {
  // The second user has used more, and a third holds the machine while they submit.
  const std::vector<Task> tasks{{0, 1000, 1, 3600, 1}, {0, 250, 4, 3600, 2},   {0, 20, 4, 3600, 2},
                                {0, 20, 4, 3600, 2},   {5000, 100, 4, 100, 3}, {5001, 50, 4, 3600, 1},
                                {5002, 50, 4, 3600, 2}};
  EXPECT_THAT(last_two(waits_under("adaptive", 4, tasks)), ElementsAre(149, 98));
}

TEST(Adaptive, OfLikeJobsStartsThatOfTheUserWhoHasUsedLess) {
  for (const int heavy : {1, 2}) {
    std::vector<Task> tasks(4, {0, 100, 1, 600, heavy});
    tasks.insert(tasks.end(), {{0, 100, 1, 600, 3 - heavy},
                               {1000, 100, 1, 600, 3},
                               {1001, 100, 1, 600, heavy},
                               {1002, 100, 1, 600, 3 - heavy}});
    EXPECT_THAT(last_two(waits_under("adaptive", 1, tasks)), ElementsAre(199, 98));
  }
}

TEST(Adaptive, FloodOfShortJobsShutsNobodyOut) {
  // Eight hours of work, and after four a long job from a user whose jobs are known to be long.
  std::vector<Task> tasks(2000, {0, 60, 1, 120, 1});
  tasks.insert(tasks.begin(), {0, 600, 4, 7200, 2});
  tasks.push_back({4L * 3600, 3600, 4, 7200, 2});
  EXPECT_LT(waits_under("adaptive", 4, tasks).back(), 1200);
}

TEST(Adaptive, StreamOfNewcomersCannotStarveAWideJob) {
  std::vector<Task> tasks{{0, 60, 1, 120, 1}, {1, 86400, 4, 86400, 2}};
  for (std::int64_t now = 2; now < 20'000; now += 20) {
    tasks.push_back({now, 60, 1, 120, 1});
  }
  EXPECT_LE(waits_under("adaptive", 4, tasks)[1], 600 + 120);
}

}  // namespace
}  // namespace slipway::sim
