#include "controller/queries/usage_tally.hpp"

#include <gmock/gmock.h>

#include <algorithm>

namespace slipway::controller {
namespace {

constexpr double kHour = 3600;

Instant at(int hour) {
  return Instant{std::chrono::hours{hour}};
}

// Nodes c1 and c2 have had 4 CPUs each since hour 0.
class UsageTallyTest : public testing::Test {
 protected:
  void SetUp() override {
    set_down("c1", false, 0);
    set_down("c2", false, 0);
  }

  void set_down(const std::string& node, bool down, int hour) {
    const store::NodeCondition condition{down, {{"cpu", 4}}};
    ASSERT_TRUE(store_.commit({.timeline = {.at = at(hour), .nodes = {{node, condition}}}}));
  }

  void set_reservations(const std::vector<Reservation>& reservations, int hour) {
    ASSERT_TRUE(store_.commit({.timeline = {.at = at(hour), .reservations = reservations}}));
  }

  void add_job(std::uint32_t cpus, int eligible, Period run, const std::string& reservation = "",
               Duration suspended = {}) {
    const Job job{.id = JobId{++jobs_},
                  .spec = std::make_shared<const JobSpec>(JobSpec{.reservation = reservation}),
                  .state = JobState::completed,
                  .size = {.cpus = cpus},
                  .eligible = at(eligible),
                  .started = run.from,
                  .ended = run.until,
                  .suspended_before = suspended};
    ASSERT_TRUE(store_.commit({.jobs = {wire::JobPacker().pack(job)}}));
  }

  UsageSummary summary(int from, int until) { return tally_usage(store_, {at(from), at(until)}, {}, at(100)).value(); }

  // In CPU-hours: reported, allocated, down, planned down, planned and overcommitted.
  std::vector<double> hours(int from, int until) {
    const std::vector<ClusterUse> totals = summary(from, until).totals;
    const ClusterUse& use = *std::ranges::find(totals, "cpu", &ClusterUse::tres);
    return {use.reported / kHour,     use.allocated / kHour, use.down / kHour,
            use.planned_down / kHour, use.planned / kHour,   use.overcommitted / kHour};
  }

 private:
  store::Store store_ = store::Store::open(store::Location::file(":memory:")).value();
  std::uint64_t jobs_ = 0;
};

using testing::ElementsAre;

TEST_F(UsageTallyTest, CountsOnlyWhatLiesInThePeriodAndHasPassed) {
  add_job(2, 1, {at(1), at(5)});
  add_job(1, 2, {at(2), at(6)}, "", std::chrono::hours{2});
  set_down("c2", true, 3);
  set_down("c2", false, 20);
  EXPECT_THAT(hours(4, 10), ElementsAre(48, 3, 24, 0, 0, 0));
  EXPECT_THAT(hours(90, 200), ElementsAre(80, 0, 0, 0, 0, 0));
}

TEST_F(UsageTallyTest, PlansUnusedCpusForJobsThatWait) {
  add_job(5, 0, {at(0), at(2)});
  add_job(8, 1, {at(2), at(3)});
  EXPECT_THAT(hours(0, 4), ElementsAre(32, 18, 0, 0, 3, 5));
}

TEST_F(UsageTallyTest, CountsAReservationAndItsJobsOnce) {
  set_reservations({{.name = "course", .period = {at(1), at(5)}, .nodes = {"c1"}}}, 0);
  add_job(2, 1, {at(1), at(3)}, "course");
  EXPECT_THAT(hours(2, 10), ElementsAre(64, 12, 0, 0, 0, 0));
  EXPECT_EQ(amount_of(summary(4, 10).reservations.at(0).used_seconds, "cpu"), 4 * kHour);
}

TEST_F(UsageTallyTest, EndsMaintenanceWhenItIsDeleted) {
  set_reservations({{.name = "now", .period = {at(1), at(9)}, .flags = {ReservationFlag::maintenance}, .nodes = {"c1"}},
                    {.name = "later", .period = {at(6), at(9)}, .nodes = {"c2"}}},
                   0);
  set_down("c1", true, 2);
  set_reservations({}, 4);
  set_down("c1", false, 5);
  EXPECT_THAT(hours(0, 10), ElementsAre(80, 0, 4, 12, 0, 0));
}

}  // namespace
}  // namespace slipway::controller
