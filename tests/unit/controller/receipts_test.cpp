#include "controller/engine/receipts.hpp"

#include <gtest/gtest.h>

#include <cstdlib>
#include <filesystem>

namespace slipway::controller {
namespace {

constexpr Uid kAlice{1000};
constexpr Uid kBob{1001};

class ReceiptsTest : public testing::Test {
 protected:
  void SetUp() override { ASSERT_NE(::mkdtemp(folder_.data()), nullptr); }
  void TearDown() override { std::filesystem::remove_all(folder_); }

  store::Store open() const { return store::Store::open(store::Location::file(folder_ + "/store.db")).value(); }

  Result<std::string> reply(const Receipts& receipts, Uid user, Key key, const store::Writes& pending = {}) const {
    return receipts.reply_to(user, key, pending, *archive_in(open()));
  }

 private:
  std::string folder_ = std::filesystem::temp_directory_path() / "receipts-XXXXXX";
};

TEST_F(ReceiptsTest, AKeyIsKnownAtEveryStageOfItsCommit) {
  Receipts receipts({}, {});
  store::Writes writes;
  receipts.add(kAlice, {1, 2}, "first", {}, writes);
  receipts.add(kBob, {1, 2}, "second", {}, writes);
  EXPECT_TRUE(receipts.has(kAlice, {1, 2}));
  EXPECT_FALSE(receipts.has(kAlice, {2, 1}));
  EXPECT_FALSE(receipts.has(Uid::root, {1, 2}));

  EXPECT_EQ(reply(receipts, kAlice, {1, 2}, writes).value(), "first");
  EXPECT_EQ(reply(receipts, kAlice, {1, 2}).error().code, Errc::outcome_unknown);
  ASSERT_TRUE(open().commit(writes));
  EXPECT_EQ(reply(receipts, kAlice, {1, 2}).value(), "first");

  const Receipts restarted(open().load_foundation()->receipts, {});
  EXPECT_EQ(reply(restarted, kAlice, {1, 2}).value(), "first");
  EXPECT_EQ(reply(restarted, kBob, {1, 2}).value(), "second");
}

TEST_F(ReceiptsTest, OneIsDroppedOnlyAfterTwiceTheLongestRetry) {
  Receipts receipts({}, {});
  store::Writes writes;
  receipts.add(kAlice, {0, 1}, "old", {}, writes);
  receipts.add(kAlice, {0, 2}, "newer", 2 * kLongestRetry, writes);
  EXPECT_TRUE(receipts.has(kAlice, {0, 1}));

  receipts.add(kAlice, {0, 3}, "newest", (2 * kLongestRetry) + Seconds{1}, writes);
  ASSERT_TRUE(open().commit(writes));
  EXPECT_FALSE(receipts.has(kAlice, {0, 1}));
  EXPECT_EQ(open().load_foundation()->receipts.size(), 2U);
  EXPECT_EQ(reply(receipts, kAlice, {0, 2}).value(), "newer");
}

}  // namespace
}  // namespace slipway::controller
