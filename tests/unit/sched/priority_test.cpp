#include "sched/priority.hpp"

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <random>

namespace slipway::sched {
namespace {

using namespace std::chrono_literals;

constexpr Instant kNow{std::chrono::days{20'000}};

class FairShare : public testing::Test {
 protected:
  Association& add_account(const std::string& name, const std::string& parent, std::uint32_t shares) {
    return associations.emplace_back(Association{.key = {name}, .parent = parent, .shares = shares});
  }

  Association& add_user(const std::string& name, const std::string& account, double used, std::uint32_t shares = 1) {
    usage.push_back({.association = {account, name}, .as_of = kNow, .tres_seconds = {{"billing", used}}});
    return associations.emplace_back(Association{.key = {account, name}, .shares = shares});
  }

  std::unique_ptr<Ledger> open_ledger() {
    accounts.associations = associations;
    std::ranges::sort(accounts.associations, {}, &Association::key);
    auto ledger =
        std::make_unique<Ledger>(std::make_shared<Accounts>(accounts), std::make_shared<Settings>(settings), usage);
    ledger->sum_up(kNow);
    return ledger;
  }

  // By the name of the user, or else of the account.
  std::map<std::string, Share> shares(Instant now = kNow) {
    std::map<std::string, Share> by_name;
    for (const Share& share : list_shares(*open_ledger(), settings.priority, now)) {
      by_name[share.key.user.empty() ? share.key.account : share.key.user] = share;
    }
    return by_name;
  }

  Settings settings;
  Accounts accounts;
  std::vector<Association> associations{{.key = {"root"}}};
  std::vector<UsageRecord> usage;
};

TEST_F(FairShare, TheClassicFormulaDrawsUseTowardsTheParents) {
  settings.priority.fair_tree = false;
  add_account("a", "root", 40);
  add_account("b", "a", 30);
  add_account("c", "a", 10);
  add_account("d", "root", 60);
  add_user("one", "b", 200);
  add_user("two", "c", 250);
  add_user("three", "c", 0);
  add_user("four", "d", 550);

  auto all = shares();
  EXPECT_NEAR(all["one"].effective_usage, 0.2 + ((0.45 - 0.2) * 0.75), 1e-9);
  EXPECT_NEAR(all["one"].factor, 0.408479, 1e-6);
  EXPECT_NEAR(all["two"].factor, 0.022097, 1e-6);
  EXPECT_NEAR(all["three"].factor, 0.125, 1e-6);

  settings.priority.dampening = 3;
  EXPECT_NEAR(shares()["three"].factor, 0.5, 1e-6);
}

TEST_F(FairShare, FairTreeRanksUsersByTheirAccountsFirst) {
  add_account("busy", "root", 1);
  add_account("quiet", "root", 1);
  add_user("idler", "busy", 0);
  add_user("hog", "busy", 900);
  add_user("most", "quiet", 80);
  add_user("least", "quiet", 20);

  auto all = shares();
  EXPECT_DOUBLE_EQ(all["quiet"].level, 5);
  EXPECT_EQ(std::vector({all["least"].factor, all["most"].factor, all["idler"].factor, all["hog"].factor}),
            std::vector({1.0, 0.75, 0.5, 0.25}));
}

TEST_F(FairShare, AccountsThatTieCompeteAsOneAndAUserTiesWithTheBestOfThem) {
  add_user("alone", "root", 100);
  add_account("a", "root", 1);
  add_account("b", "root", 1);
  add_user("a1", "a", 10);
  add_user("a2", "a", 90);
  add_user("b1", "b", 40);
  add_user("b2", "b", 60);

  auto all = shares();
  EXPECT_EQ(std::vector({all["alone"].factor, all["a1"].factor, all["b1"].factor, all["b2"].factor, all["a2"].factor}),
            std::vector({1.0, 1.0, 0.6, 0.4, 0.2}));
}

TEST_F(FairShare, TheMembersOfAnAccountWithItsParentsSharesCompeteInTheParent) {
  add_account("lab", "root", 1);
  add_account("group", "lab", 1).shares_of_parent = true;
  add_user("inner", "group", 30, 3);
  add_user("outer", "lab", 70, 1);

  auto all = shares();
  EXPECT_DOUBLE_EQ(all["group"].normalized_shares, all["lab"].normalized_shares);
  EXPECT_DOUBLE_EQ(all["inner"].normalized_shares, 0.75);
  EXPECT_DOUBLE_EQ(all["inner"].effective_usage, 0.3);
}

TEST_F(FairShare, UseHalvesInEachHalfLife) {
  add_user("one", "root", 800);
  EXPECT_NEAR(shares(kNow + (2 * settings.priority.half_life))["one"].usage, 200, 1e-6);
}

TEST_F(FairShare, EveryUserOfAnAccountThatIsOwedMoreComesFirst) {
  std::mt19937 random(7);  // NOLINT(cert-msc32-c,cert-msc51-cpp): the run must repeat
  for (int account = 0; account < 8; ++account) {
    add_account(fmt::format("a{}", account), "root", 1 + (random() % 50));
    for (int user = 0; user < 5; ++user) {
      add_user(fmt::format("u{}{}", account, user), fmt::format("a{}", account), static_cast<double>(random() % 1000));
    }
  }
  const auto all = shares();
  for (const auto& [name, one] : all) {
    for (const auto& [other_name, other] : all) {
      if (one.key.user.empty() || other.key.user.empty()) continue;
      const bool is_owed_more = all.at(one.key.account).level > all.at(other.key.account).level;
      EXPECT_TRUE(!is_owed_more || one.factor > other.factor) << name << " and " << other_name;
    }
  }
}

// Four nodes of 8 CPUs.
class Multifactor : public FairShare {
 protected:
  Multifactor() {
    settings.priority.policy = PriorityPolicy::multifactor;
    add_user("one", "root", 0);
  }

  std::uint32_t priority(std::uint32_t nodes, std::uint32_t cpus, Duration waited = 0s, std::int32_t nice = 0) {
    std::vector<Node> all;
    for (const char* name : {"a", "b", "c", "d"}) {
      all.push_back({.settings = {.name = name, .hardware = {.cpus = 8}}});
    }
    const Inventory inventory(std::move(all));
    const auto ledger = open_ledger();
    const Experience experience;
    const Partition partition{.name = "normal"};
    Ask ask{.shape = std::make_shared<Shape>(Shape{.demand = {.request = {.min_nodes = nodes}}}),
            .partition = &partition,
            .payer = &ledger->payer_for({.owner = {.name = "one"}, .account = "root"}, partition.name),
            .time_limit = 10min,
            .nice = nice,
            .size = {.cpus = cpus}};
    Ranker ranker(settings, accounts, *ledger, inventory, experience);
    ranker.weigh(ask);
    return ranker.priority(ask, {.since = kNow - waited}, kNow);
  }
};

TEST_F(Multifactor, AgeCountsUpToItsMaximum) {
  settings.priority.weights.age = 700;
  EXPECT_EQ(priority(1, 1, 84h), 350);
  EXPECT_EQ(priority(1, 1, 1000h), 700);
}

TEST_F(Multifactor, SizeIsTheMeanOfNodesAndCpusOrTheLargerForEachMinute) {
  settings.priority.weights.job_size = 1600;
  EXPECT_EQ(priority(2, 8), 600);
  settings.priority.favor_small = true;
  EXPECT_EQ(priority(2, 8), 1000);
  settings.priority.favor_small = false;
  settings.priority.size_relative_to_time = true;
  EXPECT_EQ(priority(2, 8), 80);
}

TEST_F(Multifactor, NiceNeverBringsAJobToZeroWhichWouldHoldIt) {
  settings.priority.weights.fair_share = 500;
  EXPECT_EQ(priority(1, 1, 0s, 100), 400);
  EXPECT_EQ(priority(1, 1, 0s, 9000), 1);
}

}  // namespace
}  // namespace slipway::sched
