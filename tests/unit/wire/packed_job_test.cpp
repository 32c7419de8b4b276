#include "wire/packed_job.hpp"

#include <gtest/gtest.h>

#include <random>

#include "model/discretion.hpp"
#include "model/requests.hpp"
#include "wire/codec.hpp"

namespace slipway::wire {
namespace {

// Each field is one of few values, empty among them, so that jobs share patterns in every way.
Job random_job(std::mt19937& random, std::uint64_t id) {
  const auto below = [&](std::uint32_t bound) { return static_cast<std::uint32_t>(random() % bound); };
  const auto text = [&] {
    return std::string(below(8) == 0 ? 0 : 1 + (20 * below(2)), static_cast<char>('a' + below(2)));
  };
  JobSpec spec{.owner = {.uid = Uid{below(2)}, .name = "someone"},
               .script = {below(2), below(2)},
               .arguments = std::vector<std::string>(1 + below(2), text()),
               .origin = {.host = "login", .session = 1 + below(2), .command_line = text()},
               .name = text(),
               .account = below(8) == 0 ? "other" : "lab",
               .resources = {.tasks = below(3), .cpus_per_task = below(2)}};
  Job job{.id = JobId{id},
          .spec = std::make_shared<const JobSpec>(std::move(spec)),
          .state = below(2) == 0 ? JobState::pending : JobState::failed,
          .reason = below(2) == 0 ? Reason::priority : Reason::resources,
          .dependencies = {std::vector<Dependency>(below(3), {.job = JobId{below(2)}}), below(2) == 0},
          .priority = 1 + below(2),
          .usage = {.peak_memory_kib = below(2)}};
  if (below(4) == 0) job.array = {.id = JobId{1}, .tasks = IndexSet(below(3)), .folded = below(2) == 0};
  return job;
}

TEST(PackedJob, ComesBackWholeWhicheverWayItIsRead) {
  std::mt19937 random(7);  // NOLINT(cert-msc32-c,cert-msc51-cpp)
  JobPacker packer;
  JobViewer viewer;
  PackedJobs page;
  const Caller admin{.admin = true};
  PageWriter writer(page, admin);
  std::vector<std::string> shown;
  for (std::uint64_t id = 1; id <= 3000; ++id) {
    Job job = random_job(random, id);
    const SharedPack packed = packer.pack(job);
    ASSERT_EQ(encode(packed->unpack()), encode(job));
    ASSERT_EQ(encode(viewer.view(*packed)), encode(job));
    const Job& likeness = packed->likeness();
    ASSERT_EQ(std::tuple(likeness.state, likeness.reason, likeness.spec->owner.uid, likeness.spec->account,
                         likeness.array.has_value()),
              std::tuple(job.state, job.reason, job.spec->owner.uid, job.spec->account, job.array.has_value()));

    std::optional<JobNews> news;
    if (id % 3 == 0) {
      news = {.priority = 9, .expected_nodes = {"c1"}};
      job.priority = 9;
      job.expected_nodes = {"c1"};
    }
    writer.add(*packed, news);
    shown.push_back(encode(job));
  }

  std::vector<Job> copies;
  ASSERT_TRUE(read_page(page, [&](const Job& job) { copies.push_back(job); }));
  EXPECT_TRUE(std::ranges::equal(copies, shown, {}, encode<Job>));
  EXPECT_LT(page.patterns.size(), 300);
}

TEST(PackedJob, APageWithholdsWhatAJobDoes) {
  std::mt19937 random(7);  // NOLINT(cert-msc32-c,cert-msc51-cpp)
  JobPacker packer;
  PackedJobs page;
  const Caller reader{.identity = {.uid = Uid{1}}};
  PageWriter writer(page, reader);
  std::vector<std::string> shown;
  for (std::uint64_t id = 1; id <= 1000; ++id) {
    Job job = random_job(random, id);
    JobSpec spec = *job.spec;
    spec.environment = {id, id};
    if (id % 2 == 0) spec.grid = {.submitter = {{"HOME", "/home/x"}, {"PATH", std::to_string(id % 3)}}};
    job.spec = std::make_shared<const JobSpec>(std::move(spec));
    writer.add(*packer.pack(job), std::nullopt);
    withhold_from(reader, job);
    EXPECT_EQ(job.spec->environment == Key{}, job.spec->owner.uid != reader.identity.uid);
    shown.push_back(encode(job));
  }

  std::vector<Job> copies;
  ASSERT_TRUE(read_page(page, [&](const Job& job) { copies.push_back(job); }));
  EXPECT_TRUE(std::ranges::equal(copies, shown, {}, encode<Job>));
}

TEST(PackedJob, OneOfALoopTakesFewBytes) {
  JobPacker packer;
  SharedPack packed;
  for (const char* const argument : {"1", "2"}) {
    JobSpec spec{.arguments = {argument},
                 .directory = std::string(200, 'd'),
                 .origin = {.directory = std::string(200, 'd'), .command_line = argument}};
    packed = packer.pack({.id = JobId{1}, .spec = std::make_shared<const JobSpec>(std::move(spec))});
  }
  EXPECT_LT(packed->differences.size(), 16);
}

TEST(PackedJob, DamageIsReported) {
  std::mt19937 random(7);  // NOLINT(cert-msc32-c,cert-msc51-cpp)
  const std::string record = encode(random_job(random, 1));
  JobPacker packer;
  ASSERT_TRUE(packer.pack_record(record));
  for (std::size_t position = 0; position < record.size(); ++position) {
    for (const char byte : {'\0', '\x02', '\x7f', '\xff'}) {
      std::string damaged = record;
      damaged[position] = byte;
      if (const auto packed = packer.pack_record(damaged)) {
        EXPECT_TRUE((*packed)->unpack().spec);
      }
    }
  }
  EXPECT_FALSE(packer.pack_record(record.substr(0, 9)));
  EXPECT_FALSE(read_page({.entries = "\x08\x05"}, [](const Job& /*job*/) {})) << "there is no such pattern";
}

}  // namespace
}  // namespace slipway::wire
