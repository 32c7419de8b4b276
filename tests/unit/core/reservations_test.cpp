#include <gmock/gmock.h>

#include <random>

#include "core/reserving/reservation_room.hpp"
#include "rig.hpp"

namespace slipway::core {
namespace {

using namespace std::chrono_literals;
using ::testing::ElementsAre;
using ::testing::IsEmpty;
using Names = std::vector<std::string>;

class Reservations : public ::testing::Test, public Rig {
 protected:
  static Settings four_nodes() {
    Settings settings{.partitions = {{.name = "normal", .nodes = {"c1", "c2", "c3", "c4"}, .is_default = true}}};
    for (const std::string& name : settings.partitions.front().nodes) {
      settings.nodes.push_back({.name = name, .hardware = {.cpus = 1, .memory = {4000}}});
    }
    settings.nodes[1].features = settings.nodes[3].features = {"fast"};
    settings.nodes[2].features = {"large"};
    settings.licenses = {{"matlab", 3}};
    settings.reservation_overrun = 5min;
    return settings;
  }

  static Accounts small_tree() {
    Accounts tree = initial_accounts();
    for (const auto& [account, parent] : {std::pair("science", "root"), {"physics", "science"}, {"arts", "root"}}) {
      tree.accounts.push_back({.name = account});
      tree.associations.push_back({.key = {account}, .id = ++tree.last_association_id, .parent = parent});
    }
    std::ranges::sort(tree.accounts, {}, &Account::name);
    std::ranges::sort(tree.associations, {}, &Association::key);
    return tree;
  }

  Reservations() : Rig(four_nodes(), small_tree()) {}

  // Nothing if it succeeds.
  std::optional<Errc> change(ReservationAction action, std::string name, ReservationUpdate update = {}) {
    const auto changed = core.change_reservation(kAdmin, {action, std::move(name), std::move(update)}, now);
    settle();
    return changed ? std::nullopt : std::optional(changed.error().code);
  }

  // By default it is Alice's, for the next hour.
  std::optional<Errc> create(std::string name, ReservationUpdate update) {
    update.start = update.start.value_or(now);
    update.duration = update.duration.value_or(1h);
    if (!update.users && !update.accounts) update.users = {"alice"};
    return change(ReservationAction::create, std::move(name), std::move(update));
  }

  Reservation only() { return core.list_reserves(kAdmin, now).reservations.at(0).reservation; }

  JobId submit_to(std::string reservation, Seconds time_limit = kUnlimited, Names nodes = {}) {
    SubmitJob request;
    request.spec.reservation = std::move(reservation);
    request.spec.time_limit = time_limit;
    request.spec.resources.required_nodes = std::move(nodes);
    return submit(request);
  }

  bool may_submit(const Caller& caller, std::string account = {}) {
    SubmitJob request{.test_only = true};
    request.spec.directory = "/";
    request.spec.reservation = "r";
    request.spec.account = std::move(account);
    return core.submit(caller, request, now).has_value();
  }

  void drain(const std::string& node) {
    ASSERT_TRUE(core.update_nodes(kAdmin, {.nodes = {node}, .action = NodeAction::drain, .reason = "fan"}, now));
    settle();
  }
};

constexpr std::nullopt_t kDone = std::nullopt;

TEST_F(Reservations, ShortJobsRunUpToMaintenanceAndLongOnesAfterIt) {
  ASSERT_EQ(create("m", {.start = now + 2h, .flags_set = {ReservationFlag::maintenance}, .nodes = {{"ALL"}}}), kDone);
  const JobId longer = submit_to("", 121min);
  const JobId shorter = submit_to("", 119min);
  EXPECT_EQ(job(longer).reason, Reason::nodes_in_maintenance);
  EXPECT_EQ(job(shorter).state, JobState::running);

  finish(shorter);
  pass(179min);
  EXPECT_EQ(job(longer).state, JobState::pending);
  pass(1min);
  EXPECT_EQ(job(longer).state, JobState::running);
}

TEST_F(Reservations, JobsOverrunTheEndOnlyAsFarAsIsAllowed) {
  ASSERT_EQ(create("r", {.nodes = {{"c1"}}}), kDone);
  const JobId running = submit_to("r");
  const JobId waiting = submit_to("r");

  pass(64min);
  EXPECT_EQ(job(running).state, JobState::running);
  EXPECT_FALSE(may_submit(kAlice));
  pass(1min);
  EXPECT_EQ(job(running).state, JobState::timeout);
  EXPECT_EQ(job(waiting).reason, Reason::reservation_deleted);

  hold(waiting, HoldAction::release);
  EXPECT_EQ(job(waiting).state, JobState::running);
}

TEST_F(Reservations, WaitingJobGetsTheNextOccurrenceAcrossARestart) {
  ASSERT_EQ(create("r", {.recurrence = Recurrence::daily, .nodes = {{"c1"}}}), kDone);
  pass(2h);
  const JobId waiting = submit_to("r");
  EXPECT_EQ(job(waiting).reason, Reason::reservation);

  restart_controller();
  pass(22h - 1s);
  EXPECT_EQ(job(waiting).state, JobState::pending);
  pass(1s);
  EXPECT_EQ(node_of(waiting), "c1");
}

TEST_F(Reservations, NodesAreChosenByFeaturesAndByWhenTheirJobsEnd) {
  submit_to("", 30min, {"c2"});
  const auto chosen = [&](std::string features, std::uint32_t count, Seconds delay) {
    if (create("r", {.start = now + delay, .node_count = count, .features = std::move(features)})) return Names();
    const Names nodes = only().nodes;
    change(ReservationAction::remove, "r");
    return nodes;
  };
  EXPECT_THAT(chosen("fast", 1, 29min), ElementsAre("c4"));
  EXPECT_THAT(chosen("fast", 2, 29min), IsEmpty());
  EXPECT_THAT(chosen("fast", 2, 30min), ElementsAre("c2", "c4"));
  EXPECT_THAT(chosen("[large|fast]", 2, 30min), ElementsAre("c2", "c4"));
  EXPECT_THAT(chosen("[large*1&fast*1]", 2, 0min), ElementsAre("c3", "c4"));
  EXPECT_EQ(create("r", {.node_count = 4}), Errc::nodes_busy);
  EXPECT_EQ(create("r", {.node_count = 5}), Errc::nodes_unsatisfiable);
}

TEST_F(Reservations, AChosenNodeThatIsDrainedIsReplacedUnlessItIsStatic) {
  ASSERT_EQ(create("r", {.node_count = 2}), kDone);
  drain("c1");
  EXPECT_THAT(only().nodes, ElementsAre("c2", "c3"));

  ASSERT_EQ(change(ReservationAction::update, "r", {.flags_set = {ReservationFlag::static_nodes}}), kDone);
  drain("c2");
  EXPECT_THAT(only().nodes, ElementsAre("c2", "c3"));
}

TEST_F(Reservations, OneOfAllNodesTakesInANewNode) {
  ASSERT_EQ(create("r", {.nodes = {{"ALL"}}}), kDone);
  Settings larger = *settings;
  larger.nodes.push_back({.name = "c5", .hardware = {.cpus = 1, .memory = {4000}}});
  core.reconfigure(std::make_shared<const Settings>(larger), now);
  settle();
  EXPECT_THAT(only().nodes, ElementsAre("c1", "c2", "c3", "c4", "c5"));
}

TEST_F(Reservations, ShrinkingKeepsTheNodesThatAreInUse) {
  ASSERT_EQ(create("r", {.node_count = 3}), kDone);
  submit_to("r", 10min, {"c1"});
  ASSERT_EQ(change(ReservationAction::update, "r", {.node_count = 1}), kDone);
  EXPECT_THAT(only().nodes, ElementsAre("c1"));
}

TEST_F(Reservations, ARefusedUpdateChangesNothing) {
  ASSERT_EQ(create("r", {.nodes = {{"c1"}}}), kDone);
  ASSERT_EQ(create("s", {.start = now + 2h, .nodes = {{"c1"}}}), kDone);
  EXPECT_EQ(change(ReservationAction::update, "r", {.duration = 3h, .users = {{"bob"}}}), Errc::reservation_overlap);
  EXPECT_EQ(change(ReservationAction::update, "r", {.recurrence = Recurrence::hourly}), Errc::reservation_overlap);
  EXPECT_EQ(change(ReservationAction::update, "r", {.nodes_removed = {"c1"}}), Errc::unknown_node);
  EXPECT_EQ(change(ReservationAction::update, "r", {.nodes_removed = {"c9"}}), Errc::unknown_node);
  EXPECT_EQ(change(ReservationAction::update, "r", {.duration_change = -1h}), Errc::invalid_time);
  EXPECT_EQ(only().period.until, now + 1h);
  EXPECT_THAT(only().access.users, ElementsAre("alice"));
}

TEST_F(Reservations, AListOfThoseDeniedIsChangedWithTheSameSigns) {
  ASSERT_EQ(create("r", {.nodes = {{"c1"}}, .users = {{"-bob"}}}), kDone);
  EXPECT_TRUE(may_submit(kAlice));
  EXPECT_FALSE(may_submit(kBob));
  ASSERT_EQ(change(ReservationAction::update, "r", {.users = {{"-alice", "+bob"}}}), kDone);
  EXPECT_FALSE(may_submit(kAlice));
  EXPECT_TRUE(may_submit(kBob));
}

TEST_F(Reservations, AWaitingJobStaysOutOnceItsOwnerIsTakenOffTheList) {
  ASSERT_EQ(create("r", {.start = now + 1h, .nodes = {{"c1"}}}), kDone);
  const JobId waiting = submit_to("r");
  ASSERT_EQ(change(ReservationAction::update, "r", {.users = {{"bob"}}}), kDone);
  pass(1h);
  EXPECT_EQ(job(waiting).reason, Reason::reservation);
}

TEST_F(Reservations, AnAccountBringsThoseBeneathIt) {
  ASSERT_EQ(create("r", {.nodes = {{"c1"}}, .accounts = {{"science"}}}), kDone);
  EXPECT_TRUE(may_submit(kAlice, "physics"));
  EXPECT_FALSE(may_submit(kAlice, "arts"));
}

TEST(ReservationsMeet, AsAWalkThroughEveryOccurrenceFinds) {
  std::mt19937 random(7);
  const auto any = [&] {
    const Instant from{std::chrono::days{20'000} + (random() % 5000) * 20min};
    return Reservation{.period = {from, from + (1 + random() % 12) * (random() % 3 == 0 ? 4h : 5min)},
                       .recurrence = static_cast<Recurrence>(random() % 6)};
  };
  const auto walk = [](const Reservation& a, const Reservation& b) {
    std::optional one = a.period;
    std::optional other = b.period;
    while (one && other && one->from < Instant{std::chrono::days{20'120}}) {
      if (one->overlaps(*other)) return true;
      if (one->until < other->until) {
        one = a.occurrence_after(*one);
      } else {
        other = b.occurrence_after(*other);
      }
    }
    return false;
  };
  for (int round = 0; round < 1000; ++round) {
    const Reservation a = any();
    const Reservation b = any();
    ASSERT_EQ(ever_meet(a, b), walk(a, b)) << "in round " << round;
  }
}

}  // namespace
}  // namespace slipway::core
