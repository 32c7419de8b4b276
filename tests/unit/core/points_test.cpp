#include <gmock/gmock.h>

#include <random>

#include "core/accounting/points_book.hpp"
#include "model/account_tree.hpp"
#include "rig.hpp"

namespace slipway::core {
namespace {

using namespace std::chrono_literals;

Points operator""_points(const char* text) {
  return parse_points(text).value();
}

// Nine hours ahead of UTC, so kDawn is 09:00.
const BookingCalendar kTokyo([](Instant) { return Seconds{9h}; });
const Day kToday = kTokyo.day_of(kDawn);
const Caller kManager{.identity = {.uid = Uid{1002}, .name = "carol"}, .coordinated = {"lab"}};

Settings priced_nodes() {
  Settings settings = two_nodes();
  settings.partitions.push_back({.name = "free", .nodes = {"c1", "c2"}});
  settings.partitions.push_back({.name = "urgent", .nodes = {"c1", "c2"}, .priority_tier = 2});
  settings.preemption = {.by = PreemptBy::partition, .mode = PreemptMode::requeue};
  settings.grid.resource_types = {
      {.name = "whole", .partition = "normal", .cpus = 4, .gpus = 2, .exclusive = true, .charge = 1_points},
      {.name = "gpu", .partition = "normal", .cpus = 1, .gpus = 1, .memory = {2000}, .charge = 0.3_points},
      {.name = "cpu", .partition = "normal", .cpus = 1, .memory = {1000}, .charge = 0.2_points}};
  settings.grid.priority_classes = {{.priority = -500, .is_default = true},
                                    {.priority = -400, .nice = -100, .factor = 1.5_points}};
  settings.grid.min_charged_time = 18s;
  return settings;
}

Accounts lab_with(Points budget) {
  Accounts tree = initial_accounts();
  put(tree.accounts, {.name = "lab", .budget = budget});
  put(tree.associations, {.key = {"lab"}, .id = ++tree.last_association_id, .parent = "root"});
  return tree;
}

SubmitJob lab_job(std::optional<Seconds> time_limit, ResourceRequest resources = {.sharing = Sharing::exclusive}) {
  return {.spec = {.directory = "/", .account = "lab", .resources = std::move(resources), .time_limit = time_limit}};
}

BookNodes days_from(Day first, int days, std::uint32_t nodes) {
  return {
      .booking = {.account = "lab", .by_the_day = true}, .period = {first, first + (days * kOneDay)}, .nodes = nodes};
}

class Lab : public Rig {
 public:
  explicit Lab(Points budget = 100_points, Settings given = priced_nodes()) : Rig(std::move(given), lab_with(budget)) {}

  Points used() const {
    Points total;
    for (const auto& [member, spent] : points) {
      total.units += spent.units;
    }
    return total;
  }

  Result<Booked> book(const BookNodes& request, const Caller& caller = kManager) {
    return after_settling(core.book_nodes(caller, request, kTokyo, now));
  }
  Result<Done> unbook(std::vector<std::uint32_t> ids, const Caller& caller = kManager) {
    return after_settling(core.cancel_bookings(caller, {std::move(ids)}, kTokyo, now));
  }
  JobsChanged set_limit(JobId id, Seconds limit) {
    return after_settling(core.update(kAdmin, {.jobs = {{id}}, .update = {.time_limit = limit}}, now));
  }
  void end_with(JobId id, EndCause cause, int code = 0) {
    for (const Job running = job(id); const NodeShare& share : running.allocation) {
      core.run_ended(share.node, {.run = running.run(), .cause = cause, .exit = {.code = code}, .at = now}, now);
    }
    settle();
  }

 private:
  template <class Outcome>
  Outcome after_settling(Outcome outcome) {
    settle();
    return outcome;
  }
};

TEST(Points, PricesAreCutToFourDecimalsAndNeverOverflow) {
  EXPECT_EQ(price_of(0.3_points, 1.5_points, 1h), 0.45_points);
  EXPECT_EQ(price_of(1_points, 1_points, 1s), 0.0002_points);
  EXPECT_EQ(price_of(1000000_points, 1000_points, 100h), 100000000000_points);
  EXPECT_GT(price_of(1000000000000_points, 1000000000000_points, kUnlimited), 1000000000000.9999_points);
}

TEST(Points, TheWholeLimitIsTakenAtTheStartAndSettledAtTheEnd) {
  Lab lab;
  SubmitJob request = lab_job(10h, {.min_nodes = 2, .sharing = Sharing::exclusive});
  request.spec.nice = -100;
  request.hold = true;
  const JobId id = lab.submit(request);
  EXPECT_EQ(lab.used(), 0_points);
  lab.hold(id, HoldAction::release);
  EXPECT_EQ(lab.used(), 30_points);
  lab.pass(30min);
  lab.restart_controller();
  lab.finish(id);
  EXPECT_EQ(lab.used(), 1.5_points);
}

TEST(Points, AJobPaysForItsOwnTypeOrTheCheapestThatCoversIt) {
  const auto price = [](ResourceRequest resources, std::string type = "", std::string partition = "normal") {
    Lab lab;
    SubmitJob request = lab_job(1h, std::move(resources));
    request.spec.terms.resource_type = std::move(type);
    request.spec.partitions = {std::move(partition)};
    lab.submit(request);
    return lab.used();
  };
  EXPECT_EQ(price({}), 0.2_points);
  EXPECT_EQ(price({}, "gpu"), 0.3_points);
  EXPECT_EQ(price({.memory = {MemoryScope::node, {1001}}}, "cpu"), 0.3_points);
  EXPECT_EQ(price({.gres = {{{"gpu", "", 1}}}}), 0.3_points);
  EXPECT_EQ(price({.tasks = 2}), 1_points);
  EXPECT_EQ(price({.tasks = 5}), 1.2_points);
  EXPECT_EQ(price({.tasks = 8}, "", "free"), 0_points);
}

TEST(Points, ARunCostsAtLeastTheMinimumAndAtMostItsLimitButALaunchThatFailsAtOnceNothing) {
  const auto price = [](Seconds run, EndCause cause) {
    Lab lab;
    const JobId id = lab.submit(lab_job(1h));
    lab.pass(run);
    lab.end_with(id, cause);
    return lab.used();
  };
  EXPECT_EQ(price(1s, EndCause::exited), 0.005_points);
  EXPECT_EQ(price(61min, EndCause::time_limit), 1_points);
  EXPECT_EQ(price(5s, EndCause::launch_failed), 0_points);
  EXPECT_EQ(price(30min, EndCause::launch_failed), 0.5_points);
}

TEST(Points, TheBillFollowsTheLimitButTimeThatHasRunStaysPaid) {
  Lab lab(10_points);
  const JobId id = lab.submit(lab_job(5h));
  EXPECT_EQ(lab.set_limit(id, 11h).problems.at(0).error.code, Errc::short_of_points);
  EXPECT_EQ(lab.set_limit(id, kUnlimited).problems.at(0).error.code, Errc::short_of_points);
  lab.set_limit(id, 10h);
  EXPECT_EQ(lab.used(), 10_points);
  lab.pass(4h);
  lab.set_limit(id, 1min);
  lab.end_with(id, EndCause::time_limit);
  EXPECT_EQ(lab.used(), 4_points);
}

TEST(Points, WhatCannotBePaidIsRefusedOrGoesToTheErrorState) {
  Lab lab(2_points);
  EXPECT_EQ(lab.core.submit(kAlice, lab_job(std::nullopt), lab.now).error().code, Errc::short_of_points);
  SubmitJob array = lab_job(5h, {});
  array.array = IndexSet::parse("1-9");
  const JobId id = lab.submit(array);
  EXPECT_EQ(lab.in_state(JobState::running).size(), 2);
  EXPECT_EQ(lab.job(id).array->tasks.size(), 7);
  EXPECT_THAT(lab.job(id).error.value().cause, testing::HasSubstr("1.0000 are needed, and 0.0000 of 2.0000 are left"));
  EXPECT_EQ(lab.core.submit(kBob, lab_job(1min), lab.now).error().code, Errc::short_of_points);
}

TEST(Points, AJobThatCannotPayPreemptsNobody) {
  Settings settings = priced_nodes();
  settings.partitions.front().priority_tier = 2;
  Lab lab(1_points, settings);
  const JobId victim = lab.submit({.spec = {.partitions = {"free"}, .resources = {.tasks = 8}}}, kBob);
  EXPECT_TRUE(lab.job(lab.submit(lab_job(2h))).error);
  EXPECT_EQ(lab.job(victim).shown_state(), JobState::running);
  lab.submit(lab_job(1h));
  EXPECT_EQ(lab.job(victim).shown_state(), JobState::completing);
}

TEST(Points, OnlyAnOperatorChangesABudgetOrAddsAnAccountBeneathOne) {
  Lab lab;
  const auto is_allowed = [&](const Caller& caller, Accounts records) {
    return lab.core.edit_accounts(caller, {lab.accounts.revision, std::move(records)}, lab.now).has_value();
  };
  EXPECT_FALSE(is_allowed(kManager, {.accounts = {{.name = "lab"}}}));
  EXPECT_FALSE(is_allowed(kManager, {.accounts = {{.name = "own"}}, .associations = {{{"own"}, 0, "lab"}}}));
  EXPECT_TRUE(is_allowed(kManager, {.accounts = {{.name = "lab", .description = "new", .budget = 100_points}}}));
}

TEST(Bookings, TheCalendarFollowsSummerTime) {
  static constexpr Day kSunday = std::chrono::year{2027} / 3 / 28;
  const BookingCalendar berlin([](Instant at) { return Seconds{at < kSunday + 1h ? 1h : 2h}; });
  const Period period = berlin.period(kSunday - kOneDay, kSunday);
  EXPECT_EQ(period.from, kSunday - kOneDay + 9h);
  EXPECT_EQ(period.until, kSunday + 7h + 30min);
  EXPECT_EQ(berlin.window(kSunday).until, kSunday - kOneDay + 20h);
}

TEST(Bookings, TheDeskOpensThirtyDaysAheadAndClosesTheEveningBefore) {
  Lab lab(10000_points);
  EXPECT_FALSE(lab.book(days_from(kToday, 1, 1)));
  EXPECT_FALSE(lab.book(days_from(kToday + (30 * kOneDay), 1, 1)));
  lab.pass(1h);
  EXPECT_TRUE(lab.book(days_from(kToday + (30 * kOneDay), 30, 1)));
  EXPECT_FALSE(lab.book(days_from(kToday + kOneDay, 31, 1)));
  EXPECT_FALSE(lab.book(days_from(kToday + kOneDay, 0, 1)));
  EXPECT_FALSE(lab.book(days_from(kToday + kOneDay, 1, 1), kAlice));

  lab.pass(11h - 1s);
  const std::uint32_t tomorrow = lab.book(days_from(kToday + kOneDay, 1, 1)).value().id;
  lab.pass(1s);
  EXPECT_FALSE(lab.book(days_from(kToday + kOneDay, 1, 1)));
  EXPECT_FALSE(lab.unbook({1, tomorrow}));
  EXPECT_EQ(lab.reservations.size(), 2);
}

TEST(Bookings, TheTypesLimitsHold) {
  const auto is_granted = [](BookingLimits limits, const BookNodes& second) {
    Settings settings = priced_nodes();
    settings.grid.resource_types.front().booking = limits;
    Lab lab(10000_points, settings);
    EXPECT_TRUE(lab.book(days_from(kToday + (5 * kOneDay), 1, 1)));
    return lab.book(second).has_value();
  };
  const Day first = kToday + kOneDay;
  EXPECT_FALSE(is_granted({.nodes = 1}, days_from(first, 1, 2)));
  EXPECT_TRUE(is_granted({.node_hours = 96}, days_from(first, 2, 2)));
  EXPECT_FALSE(is_granted({.node_hours = 95}, days_from(first, 2, 2)));
  EXPECT_TRUE(is_granted({.total_nodes = 1}, days_from(first, 4, 1)));
  EXPECT_FALSE(is_granted({.total_nodes = 1}, days_from(first, 5, 1)));
}

TEST(Bookings, OneIsPaidOnceItsJobsAreFreeAndItsEndTakesThem) {
  Lab lab(72_points);
  EXPECT_EQ(lab.book(days_from(kToday + kOneDay, 3, 1)).error().code, Errc::short_of_points);
  ASSERT_TRUE(lab.book(days_from(kToday + kOneDay, 2, 1)));
  SubmitJob request = lab_job(std::nullopt);
  request.spec.reservation = lab.reservations.at(0).name;
  const JobId first = lab.submit(request);
  const JobId second = lab.submit(request);
  lab.pass(25h);
  EXPECT_EQ(lab.job(first).state, JobState::running);

  lab.pass(47h + 30min);
  EXPECT_EQ(lab.job(first).state, JobState::timeout);
  EXPECT_EQ(lab.job(second).state, JobState::cancelled);
  EXPECT_EQ(lab.used(), 72_points);
}

TEST(Bookings, CancellingReturnsTheHoursLeftAndNoIdIsGivenAgain) {
  Lab lab;
  const BookNodes request{.booking = {.account = "lab"}, .period = {lab.now, lab.now + 9h + 1s}};
  ASSERT_EQ(lab.book(request, kAdmin).value().id, 1);
  EXPECT_EQ(lab.used(), 15_points);
  lab.pass(90min);
  EXPECT_FALSE(lab.unbook({1}));
  EXPECT_TRUE(lab.unbook({1, 1}, kAdmin));
  EXPECT_EQ(lab.used(), 3_points);
  lab.restart_controller();
  EXPECT_EQ(lab.book(days_from(kToday + kOneDay, 1, 1)).value().id, 2);
}

class Spender {
 public:
  Spender(Lab& lab, std::uint32_t seed) : lab_(&lab), random_(seed) {}

  void step() {
    const std::uint32_t roll = below(100);
    if (roll < 25 || lab_->stored.empty()) {
      submit();
    } else if (roll < 50) {
      end_a_job();
    } else if (roll < 55) {
      lab_->cancel({any_job()}, kAdmin);
    } else if (roll < 62) {
      lab_->requeue(any_job());
    } else if (roll < 70) {
      lab_->set_limit(any_job(), Seconds{1 + below(20'000)});
    } else if (roll < 75) {
      (void)lab_->book(days_from(kTokyo.day_of(lab_->now) + (10 + below(20)) * kOneDay, 1, 1));
    } else if (roll < 80) {
      (void)lab_->unbook({1 + below(5)});
    } else if (roll < 87) {
      lab_->restart_controller();
    } else {
      lab_->pass(Seconds{below(3000)});
    }
  }

 private:
  std::uint32_t below(std::size_t bound) { return random_() % bound; }
  JobId any_job() { return std::next(lab_->stored.begin(), below(lab_->stored.size()))->first; }

  void submit() {
    SubmitJob request = lab_job(Seconds{1 + below(20'000)}, {.tasks = 1 + below(6)});
    request.spec.nice = below(4) == 0 ? -100 : 0;
    request.spec.has_error_state = below(2) == 0;
    if (below(6) == 0) request.spec.partitions = {"urgent"};
    if (below(5) == 0) request.array = IndexSet::parse("1-3");
    (void)lab_->core.submit(below(2) == 0 ? kAlice : kBob, std::move(request), lab_->now);
    lab_->settle();
  }

  void end_a_job() {
    constexpr std::array kCauses{EndCause::exited, EndCause::exited, EndCause::launch_failed, EndCause::node_failure};
    constexpr std::array kCodes{0, 1, kExitToRunAgain, kExitToErrorState};
    const std::vector<JobId> ids = lab_->in_state(below(2) == 0 ? JobState::running : JobState::completing);
    if (ids.empty()) return;
    lab_->end_with(ids[below(ids.size())], kCauses.at(below(kCauses.size())), kCodes.at(below(kCodes.size())));
  }

  Lab* lab_;
  std::mt19937 random_;
};

// From the committed records alone.
void expect_sums_add_up(const Lab& lab) {
  std::map<std::string, std::int64_t> owed;
  const auto add = [&](const Job& job) {
    EXPECT_EQ(job.bill.has_value(), job.started && job.partition == "normal") << display_id(job);
    if (job.bill) owed[job.spec->owner.name] += job.bill->taken.units;
  };
  std::ranges::for_each(lab.past_attempts, add);
  for (const auto& [id, job] : lab.stored) {
    add(*job);
  }
  for (const Reservation& reservation : lab.reservations) {
    owed[reservation.booking->owner] += reservation.booking->price.units;
  }
  for (const auto& [member, used] : lab.points) {
    owed[member.second] -= used.units;
  }
  EXPECT_THAT(owed, testing::Each(testing::Pair(testing::_, 0)));
}

void expect_running_jobs_paid_in_full(const Lab& lab) {
  for (const auto& [id, job] : lab.stored) {
    if (!job->bill || job->state != JobState::running) continue;
    EXPECT_GE(job->bill->taken, price_of(job->bill->hourly, job->bill->factor, job->time_limit));
  }
}

void expect_past_attempts_settled(const Lab& lab) {
  for (const Job& job : lab.past_attempts) {
    if (!job.bill) continue;
    EXPECT_LE(job.bill->taken, price_of(job.bill->hourly, job.bill->factor, std::max(job.elapsed(lab.now), 18s)));
  }
}

TEST(Property, PointsAlwaysAddUpAndNeverPassTheBudget) {
  for (std::uint32_t seed = 1; seed <= 60 && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    const Points budget = seed % 2 == 0 ? 50_points : 5000_points;
    Lab lab(budget);
    Spender spender(lab, seed);
    for (int step = 0; step < 150 && !HasFailure(); ++step) {
      spender.step();
      expect_sums_add_up(lab);
      expect_running_jobs_paid_in_full(lab);
      EXPECT_LE(lab.used(), budget);
    }
    expect_past_attempts_settled(lab);
  }
}

}  // namespace
}  // namespace slipway::core
