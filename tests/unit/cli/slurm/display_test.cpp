#include <gtest/gtest.h>

#include "cli/common/printable.hpp"
#include "cli/slurm/display/cells.hpp"
#include "cli/slurm/display/job_text.hpp"
#include "cli/slurm/display/node_state.hpp"
#include "cli/slurm/display/times.hpp"
#include "cli/slurm/display/tres.hpp"

namespace slipway::cli::slurm {
namespace {

using namespace std::chrono_literals;

TEST(Cells, ACutNeverSplitsACharacter) {
  std::string line;
  append_fitted(line, "größer", 4, Align::left);
  append_fitted(line, "日本", 6, Align::right);
  append_fitted(line, "日本", 3, Align::left);
  EXPECT_EQ(line, "größ  日本日 ");
}

TEST(Cells, ControlCharactersAreMasked) {
  EXPECT_EQ(without_controls("a\x1b[2J\n\xc2\x9b£"), "a?[2J??£");
}

TEST(Times, DurationsDropTheirLeadingZeros) {
  EXPECT_EQ(short_duration(5s), "0:05");
  EXPECT_EQ(short_duration(1h), "1:00:00");
  EXPECT_EQ(short_duration(36h), "1-12:00:00");
  EXPECT_EQ(short_duration(kUnlimited), "UNLIMITED");
}

TEST(Times, TheRelativeStyleCountsDays) {
  const Instant now = std::chrono::sys_days{2026y / 6 / 15} + 12h;
  EXPECT_TRUE(styled_time(now - 24h, "relative", now).starts_with("Ystday "));
  EXPECT_TRUE(styled_time(now + 24h, "relative", now).starts_with("Tomorr "));
  EXPECT_TRUE(styled_time(now + 24h * 365, "relative", now).ends_with(" Jun 2027"));
  EXPECT_EQ(styled_time(now, "%Y/%m", now), "2026/06");
}

TEST(Sizes, ALargerUnitIsTakenOnlyForHalves) {
  EXPECT_EQ(memory_text({1800}), "1800M");
  EXPECT_EQ(memory_text({1536}), "1.50G");
  EXPECT_EQ(memory_text({2 << 20}), "2T");
  EXPECT_EQ(memory_text({1800}, SizeUnit::gibi), "1.76G");
  EXPECT_EQ(memory_text({0}), "0");
}

TEST(Sizes, TypesOfOneResourceAddUp) {
  const Tres tres{.cpus = 2, .memory = {3072}, .billing = 2, .gres = {{"gpu", "a100", 1}, {"gpu", "v100", 2}}};
  EXPECT_EQ(tres_text(tres), "cpu=2,mem=3G,billing=2,gres/gpu=3");
  EXPECT_EQ(sorted_tres_text(tres), "billing=2,cpu=2,gres/gpu=3,mem=3G");
}

TEST(JobText, DependenciesShowTheirFate) {
  Dependencies dependencies{.any = true};
  dependencies.conditions.push_back({.kind = DependencyKind::after_ok, .job = JobId{4}, .on_whole_array = true});
  dependencies.conditions.push_back({.kind = DependencyKind::after_start, .job = JobId{2}, .delay = 5min});
  dependencies.conditions.push_back({.job = JobId{4}, .task = 7, .failed = true});
  EXPECT_EQ(dependency_text(dependencies), "afterok:4_*(unfulfilled)?after:2+5(unfulfilled)?afterany:4_7(failed)");
}

TEST(NodeStates, FollowUseDrainingAndSilence) {
  Node node{.settings = {.hardware = {.cpus = 4}}};
  EXPECT_EQ(short_state_text(state_of(node)), "unk*");

  node.connected = true;
  node.status.facts.emplace();
  node.use = {.jobs = 1, .cpus = 1};
  EXPECT_EQ(long_state_text(state_of(node)), "mixed");

  node.use = {.jobs = 2, .completing_jobs = 1, .cpus = 4};
  EXPECT_EQ(short_state_text(state_of(node)), "alloc+");

  node.status.drain = true;
  node.connected = false;
  EXPECT_EQ(long_state_text(state_of(node)), "draining*");
  EXPECT_EQ(full_state_text(state_of(node)), "ALLOCATED+COMPLETING+DRAIN+NOT_RESPONDING");
}

}  // namespace
}  // namespace slipway::cli::slurm
