#include "sim/swf.hpp"

#include <fmt/core.h>
#include <gmock/gmock.h>

namespace slipway::sim {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Pair;

struct Fields {
  int job = 1;
  double submit = 0;
  double wait = -1;
  double run = 100;
  double allocated = 2;
  double requested = 2;
  double limit = 600;
  int status = 1;
  int user = 7;
};

std::string record(const Fields& fields) {
  return fmt::format("{} {} {} {} {} -1 -1 {} {} -1 {} {} 1 -1 -1 -1 -1 -1\n", fields.job, fields.submit, fields.wait,
                     fields.run, fields.allocated, fields.requested, fields.limit, fields.status, fields.user);
}

Workload read(const std::string& text, const TraceOptions& options = {}) {
  return read_trace(text, options).value();
}

std::uint32_t size_of(const Arrival& arrival) {
  return arrival.spec->resources.cpus_per_task;
}

TEST(Trace, GivesTheRequestAndWhatWasRecorded) {
  const Arrival job = read(record({.submit = 50, .wait = 30})).arrivals.at(0);
  EXPECT_EQ(job.at, Instant(50s));
  EXPECT_EQ(job.run_time, 100s);
  EXPECT_EQ(job.spec->time_limit, 600s);
  EXPECT_EQ(job.recorded.value().started(), Instant(80s));
  EXPECT_FALSE(read(record({})).arrivals.at(0).recorded);
}

TEST(Trace, SizeIsTheRequestedOrElseTheAllocated) {
  EXPECT_EQ(size_of(read(record({.allocated = 4, .requested = 3})).arrivals.at(0)), 3);
  EXPECT_EQ(size_of(read(record({.allocated = 4, .requested = -1})).arrivals.at(0)), 4);
}

TEST(Trace, JobEndsAtItsRequestedTime) {
  EXPECT_EQ(read(record({.run = 700})).arrivals.at(0).run_time, 600s);
}

TEST(Trace, FractionsAreKept) {
  const Arrival job = read(record({.submit = 1.5, .run = 0.25, .limit = 59.5})).arrivals.at(0);
  EXPECT_EQ(job.at, Instant(1500ms));
  EXPECT_EQ(job.run_time, 250ms);
  EXPECT_EQ(job.spec->time_limit, 60s);
}

TEST(Trace, JobsThatDifferOnlyInRunTimeLookTheSameToTheScheduler) {
  const Workload workload = read(record({.run = 5}) + record({.run = 500}) + record({.user = -1}));
  EXPECT_EQ(workload.arrivals.at(0).spec, workload.arrivals.at(1).spec);
  EXPECT_NE(workload.arrivals.at(0).spec->owner.uid, workload.arrivals.at(2).spec->owner.uid);
}

TEST(Trace, MachineComesFromTheHeaderOrElseTheLargestJob) {
  const std::string job = record({.requested = 12});
  EXPECT_EQ(read("; MaxNodes: 8\n;MaxProcs:  64 (in all)\n" + job).recorded_cpus, 64);
  EXPECT_EQ(read("; MaxNodes: 16\n; MaxProcs: -1\n" + job).recorded_cpus, 16);
  EXPECT_EQ(read("; MaxNodes: 8\n" + job).recorded_cpus, 12);
  EXPECT_EQ(read(job).recorded_cpus, 12);
}

TEST(Trace, SkippedRecordsAreCountedByCause) {
  const Workload workload =
      read("; MaxProcs: 8\n" + record({}) + "a stray line\n1 2 3\n" + record({.submit = -1}) + record({.run = 0}) +
           record({.run = 1e300}) + record({.allocated = -1, .requested = -1}) + record({.limit = -1}) +
           record({.requested = 9}) + record({.status = 2}) + record({.status = 3}));
  EXPECT_EQ(workload.arrivals.size(), 1);
  EXPECT_THAT(workload.skipped,
              ElementsAre(Pair("larger than the machine", 1), Pair("no requested time", 1), Pair("no run time", 2),
                          Pair("no size", 1), Pair("no submit time", 1), Pair("part of another record's job", 2),
                          Pair("unreadable, first on line 3", 2)));
}

TEST(Trace, PartOfAJobCountsWhereNothingSumsItUp) {
  EXPECT_EQ(read(record({.job = 1}) + record({.job = 2, .status = 3})).arrivals.size(), 2);
}

TEST(Trace, OptionsChangeWhatIsSkipped) {
  const std::string text = record({.requested = 9}) + record({.limit = -1});
  const Workload workload = read(text, {.processors = 8, .default_time = 60s});
  EXPECT_THAT(workload.skipped, ElementsAre(Pair("larger than the machine", 1)));
  EXPECT_EQ(workload.arrivals.at(0).run_time, 60s);
}

TEST(Trace, WithNoJobIsRefusedWithTheCause) {
  const Error error = read_trace(record({.limit = -1}), {}).error();
  EXPECT_THAT(error.problem, HasSubstr("no requested time: 1"));
  EXPECT_THAT(error.remedy, HasSubstr("--default-time"));
  EXPECT_FALSE(read_trace("", {}));
}

TEST(Trace, IsWrittenAgainWithOnlyItsWaitsChanged) {
  const std::string tail = " 2 -1 -1 2 600 -1 1 7 1 -1 -1 -1 -1 -1\r\n";
  const auto trace = [&](std::string_view first, std::string_view second, std::string_view third) {
    return fmt::format("\xEF\xBB\xBF; Note\r\n\r\n 1  90 {1} 10{0}2\t30\t{2}\t10{0}3 40 {3} 0{0}stray", tail, first,
                       second, third);
  };
  const std::string text = trace("1234", "5", "77");
  const Workload workload = read(text);
  ASSERT_EQ(workload.arrivals.at(0).at, Instant(30s));

  const Schedule schedule{.runs = {sim::Run{.wait = 2'000'000s}, sim::Run{.wait = 1500ms}}};
  EXPECT_EQ(with_waits(text, workload, schedule), trace(" 1.5", "2000000", "-1"));
}

}  // namespace
}  // namespace slipway::sim
