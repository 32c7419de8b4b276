// The policy as a whole is tested through replays, in tests/unit/sim.
#include "sched/adaptive.hpp"

#include <gtest/gtest.h>

namespace slipway::sched {
namespace {

using namespace std::chrono_literals;

constexpr Likeness kSmall{1, 24h};
constexpr Likeness kLarge{64, 24h};
constexpr Instant kStart{std::chrono::days{20'000}};

void add_runs(Habit& habit, Likeness likeness, Duration run, int count) {
  for (int added = 0; added < count; ++added) {
    habit.add(likeness, run, {});
  }
}

TEST(Habit, PredictsTheTimeLimitAtFirstAndNeverMore) {
  Habit habit;
  EXPECT_EQ(habit.predict(kSmall), 24h);
  add_runs(habit, kSmall, 2h, 1);
  EXPECT_EQ(habit.predict(kSmall), 2h);
  EXPECT_EQ(habit.predict({1, kUnlimited}), 2h);
  EXPECT_EQ(habit.predict({1, 5s}), 5s);
}

TEST(Habit, LikeJobsCountMost) {
  Habit habit;
  for (int round = 0; round < 8; ++round) {
    add_runs(habit, kSmall, 1min, 1);
    add_runs(habit, kLarge, 10h, 1);
  }
  EXPECT_LT(habit.predict(kSmall), 3min);
  EXPECT_GT(habit.predict(kLarge), 4h);
}

TEST(Habit, FollowsAChangeAndForgetsWhatWentBefore) {
  Habit habit;
  add_runs(habit, kSmall, 10h, 100);
  add_runs(habit, kSmall, 1min, 8);
  EXPECT_LT(habit.predict(kSmall), 10min);
  add_runs(habit, kSmall, 1min, 24);
  EXPECT_EQ(habit.predict(kSmall), 1min);
}

TEST(Service, TakesAgeOnlyFromJobsBehind) {
  const Service service{.arrived = kStart, .until = kStart + 1h};
  EXPECT_EQ(service.age_counts_from(kStart), kStart + 1h);
  EXPECT_EQ(service.age_counts_from(kStart + 2h), kStart + 2h);
  EXPECT_EQ(service.age_counts_from(kStart - 1s), kStart - 1s);
}

TEST(Patience, IsInProportionToTheClustersOwnTimes) {
  for (const int scale : {1, 10, 100}) {
    Patience patience;
    EXPECT_EQ(patience.ages_at(kStart), kStart + 10min);
    patience.learn(scale * 2000s, scale * 600s, 0.5, kStart);
    EXPECT_EQ(std::chrono::round<Seconds>(patience.length()), scale * 2000s);
  }
}

TEST(Patience, DoesNotFeedOnTheWaitsThatItCauses) {
  Patience patience;
  for (Instant now = kStart; now < kStart + 1000h; now += 1h) {
    patience.learn(patience.length() + 1h, 0s, 1, now);
  }
  EXPECT_LT(patience.length(), 6h);
}

TEST(Patience, Fades) {
  Patience patience;
  patience.learn(100h, 0s, 1, kStart);
  const Duration before = patience.length();
  patience.learn(0s, 0s, 1, kStart + std::chrono::years{1});
  EXPECT_EQ(patience.length(), before / 2);
}

TEST(Patience, JobThatHasAgedStaysSo) {
  Patience patience;
  patience.learn(100h, 1h, 1, kStart);
  EXPECT_LE(patience.ages_at(kStart - 11min), kStart);
  EXPECT_GT(patience.ages_at(kStart - 9min), kStart + 50h);
}

}  // namespace
}  // namespace slipway::sched
