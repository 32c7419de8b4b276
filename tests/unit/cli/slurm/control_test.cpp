#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "cli/slurm/control/records.hpp"
#include "cli/slurm/control/updates.hpp"

namespace slipway::cli::slurm::control {
namespace {

using std::chrono::minutes;
using testing::Contains;
using testing::ElementsAre;
using testing::FieldsAre;
using testing::IsSupersetOf;
using testing::Not;
using testing::StartsWith;

using Words = std::vector<std::string>;

TEST(JobUpdateWords, TakesAbbreviationsAndBothSpellings) {
  const JobChange change = parse_job_update(Words{"job", "7", "timel=1:00:01", "NumNodes=2-4", "Nice"}).value();
  EXPECT_EQ(change.jobs, "7");
  EXPECT_EQ(change.time_limit, minutes(61));
  EXPECT_EQ(change.max_nodes, 4);
  EXPECT_EQ(change.nice, 100);
}

TEST(JobUpdateWords, ASignMakesTheTimeLimitRelative) {
  EXPECT_EQ(parse_job_update(Words{"JobId=7", "TimeLimit+=5"})->time_limit_change, minutes(5));
  EXPECT_EQ(parse_job_update(Words{"JobId=7", "TimeLimit=-1"})->time_limit_change, minutes(-1));
}

TEST(JobUpdateWords, RefusesInSlurmsWords) {
  const auto problem = [](const Words& words) { return parse_job_update(words).error().problem; };
  EXPECT_EQ(problem({"JobId=7"}), "No changes specified");
  EXPECT_EQ(problem({"JobId=7", "numtasks=x"}), "scontrol: error: Invalid NumTasks value: x");
  EXPECT_EQ(problem({"JobId=7", "Switches=1"}),
            "Update of this parameter is not supported: Switches=1\nRequest aborted");
  EXPECT_EQ(parse_job_update(Words{"JobId=7", "Dependency=x"})->fault->code, Errc::invalid_dependency);
}

TEST(NodeUpdateWords, PartsTheActionFromTheSettings) {
  const UpdateNodes update = parse_node_update(Words{"node=c[1-2]", "st=dra", "r=\"new fan\"", "Avail=a,b"}).value();
  EXPECT_THAT(update.nodes, ElementsAre("c1", "c2"));
  EXPECT_EQ(update.action, NodeAction::drain);
  EXPECT_EQ(update.reason, "new fan");
  EXPECT_THAT(update.settings, ElementsAre(FieldsAre("Features", "a,b")));
  EXPECT_THAT(parse_node_update(Words{"node=c1", "state=down"}).error().problem,
              StartsWith("You must specify a reason"));
}

TEST(PartitionUpdateWords, SpellsOutKeysAndValues) {
  const auto update = parse_partition_update(Words{"part=p", "st=dr", "hid=y", "JobDefaults=defmempergpu=9"}).value();
  EXPECT_EQ(update.name, "p");
  EXPECT_THAT(update.settings, ElementsAre(FieldsAre("State", "DRAIN"), FieldsAre("Hidden", "YES"),
                                           FieldsAre("DefCpuPerGPU", "0"), FieldsAre("DefMemPerGPU", "9")));
}

TEST(JobRecord, GivesTheCauseOfAFailureOnceTheJobHasFinished) {
  Job job{.spec = std::make_shared<JobSpec>(), .detail = "cannot open /x: Permission denied"};
  EXPECT_THAT(job_record(job, {}, false), Not(Contains(StartsWith("SystemComment"))));
  job.state = JobState::failed;
  EXPECT_THAT(job_record(job, {}, false), Contains("SystemComment=cannot open /x: Permission denied "));
}

TEST(JobRecord, DetailsFoldNeighboursWithEqualShares) {
  const auto share = [](const char* node, std::vector<std::uint32_t> gpus) {
    return NodeShare{.node = node, .cpus = 2, .memory = {100}, .gres = {{"gpu", "", 3}}, .gpus = std::move(gpus)};
  };
  const Job job{.spec = std::make_shared<JobSpec>(),
                .allocation = {share("c1", {0, 1, 2}), share("c2", {0, 1, 2}), share("c3", {0, 2, 3})}};
  EXPECT_THAT(job_record(job, {}, true), IsSupersetOf({"  Nodes=c[1-2] CPU_IDs=0-1 Mem=100 GRES=gpu:3(IDX:0-2)",
                                                       "  Nodes=c3 CPU_IDs=0-1 Mem=100 GRES=gpu:3(IDX:0,2-3)"}));
}

TEST(PartitionRecord, AddsUpItsOwnNodes) {
  const auto node = [](const char* name, const char* type) {
    return Node{.settings = {.name = name, .hardware = {.cpus = 4, .memory = {1024}}, .gres = {{"gpu", type, 2}}}};
  };
  const Partition partition{.name = "p", .nodes = {"a", "c"}, .denied_qos = {"low"}};
  EXPECT_THAT(
      partition_record(partition, {.nodes = {node("a", "v100"), node("b", "v100"), node("c", "a100")}}),
      IsSupersetOf({"AllowGroups=ALL AllowAccounts=ALL DenyQos=low", "TRES=cpu=8,mem=2G,node=2,billing=8,gres/gpu=4"}));
}

}  // namespace
}  // namespace slipway::cli::slurm::control
