#include "isolation/kernel_log.hpp"

#include <gtest/gtest.h>

namespace slipway::isolation {
namespace {

constexpr std::string_view kKill =
    "6,912,41593977774,-;oom-kill:constraint=CONSTRAINT_MEMCG,nodemask=(null),cpuset=/,mems_allowed=0,"
    "oom_memcg=/host/slipway-5a30,task_memcg=/host/slipway-5a30/step-1,task=my worker,pid=27207,uid=1000\n";

TEST(KernelLog, NamesOnlyAVictimOfThatVeryCgroup) {
  EXPECT_EQ(victim_in("/sys/fs/cgroup/memory/host/slipway-5a30/step-1", kKill), "my worker (pid 27207)");
  EXPECT_EQ(victim_in("/sys/fs/cgroup/slipway-5a30/step-1", kKill), "my worker (pid 27207)");
  EXPECT_EQ(victim_in("/sys/fs/cgroup/slipway-5a30", kKill), std::nullopt);
  EXPECT_EQ(victim_in("/sys/fs/cgroup/slipway-77aa/step-1", kKill), std::nullopt);
  EXPECT_EQ(victim_in("/sys/fs/cgroup/slipway-5a30/step-1", kKill.substr(0, kKill.find(",pid="))), std::nullopt);
}

}  // namespace
}  // namespace slipway::isolation
