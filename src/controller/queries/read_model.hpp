#pragma once

#include <absl/container/btree_map.h>
#include <absl/container/btree_set.h>

#include <map>
#include <unordered_map>

#include "controller/batch.hpp"
#include "controller/queries/historian.hpp"
#include "core/answers/outlook.hpp"
#include "store/store.hpp"

namespace slipway::controller {

using SpentPoints = std::map<std::string, std::map<std::string, Points>>;  // By account, and then by user.

// The cluster as of the last commit. Queries read this, so they neither see uncommitted work nor delay the core.
class ReadModel {
 public:
  // `about` has the fields that describe the controller itself.
  ReadModel(store::Store history, ClusterView about) : history_(std::move(history)), about_(std::move(about)) {}

  void apply(Publication publication);
  void set_outlook(core::Outlook outlook) { outlook_ = std::move(outlook); }

  Result<JobList> answer(const Caller& caller, const ListJobs& query) const;
  Result<ClusterView> answer(const Caller& caller, const DescribeCluster& query) const;
  Result<Script> answer(const Caller& caller, const FetchScript& query);
  Result<JobOutcome> answer(const Caller& caller, const AwaitJob& query);
  Result<RunProgress> answer(const Caller& caller, const AwaitRun& query);
  Result<AccountsView> answer(const Caller& caller, const DescribeAccounts& query) const;

  Viewpoint viewpoint_of(const Caller& caller) const { return {caller, configuration_.settings, accounts_}; }

 private:
  struct Array {
    absl::btree_set<JobId> members;
    std::uint32_t unfinished = 0;
  };

  void count(const wire::PackedJob& job, int sign, wire::JobViewer& viewer);
  void apply_to_jobs(Publication& publication);
  bool shows(const Caller& caller, const Job& job) const;
  std::vector<const wire::PackedJob*> resolve(const Caller& caller, std::span<const JobRef> refs) const;
  Result<Job> find_job(const Caller& caller, JobId id);
  Result<Step> find_step(RunId run);
  std::vector<std::string> hidden_from(const Caller& caller) const;

  store::Store history_;
  ClusterView about_;
  Configuration configuration_;
  std::shared_ptr<const Accounts> accounts_;
  SpentPoints spent_points_;
  core::Outlook outlook_;
  absl::btree_map<JobId, wire::SharedPack> jobs_;
  std::map<RunId, Step> steps_;  // Those that wait or run.
  std::unordered_map<JobId, Array> arrays_;
  std::unordered_map<std::string, Node> nodes_;
};

}  // namespace slipway::controller
