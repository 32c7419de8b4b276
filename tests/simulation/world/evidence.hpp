#pragma once

// All that the checkers are shown: what is in the store, what users were told, and what ran on the machines.

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "model/accounts.hpp"
#include "model/job.hpp"
#include "model/node.hpp"
#include "model/run.hpp"
#include "model/step.hpp"

namespace slipway::simulation {

struct Records {
  std::map<JobId, Job> jobs;
  std::map<RunId, Job> past_attempts;
  std::map<RunId, Step> steps;
  std::map<std::string, NodeStatus> nodes;
  std::vector<Settings> settings;  // Each version.
  Accounts accounts;
  std::map<std::pair<AssociationKey, std::string>, UsageRecord> usage;
  std::map<std::pair<std::string, std::string>, Points> points;  // By account and user.

  // The job's present attempt, or a past one. Null if there is neither.
  const Job* attempt(RunId run) const;
  std::vector<const Job*> all_attempts() const;
};

// What the last commit did.
struct News {
  std::set<JobId> started;
  std::set<JobId> resumed;
  std::size_t first_settings = 0;  // The position of the version that was live before it.
};

struct Submission {
  std::string script;  // No two are the same. It is also the job's comment.
  std::optional<IndexSet> tasks;
  std::optional<Dependency> dependency;
  std::optional<JobId> acknowledged_as;
  bool is_refused = false;  // With neither this nor an id, its user never learnt the outcome.
};

// One run on one node, in true time.
struct Execution {
  RunId run;
  std::string node;
  std::optional<std::string> script;
  Duration began{0};
  std::optional<Duration> stopping;  // Since it was told to end, or did so by itself.
  std::optional<Duration> ended;
  std::optional<ExitStatus> own_exit;  // If it ran to its end.
};

struct Evidence {
  Records records;
  News news;
  std::vector<Submission> submissions;
  std::vector<Execution> executions;
  std::set<std::string> nodes_once_down;
  std::map<RunId, Seconds> least_time_limits;  // That each attempt has had since it started.
  std::map<std::string, std::vector<RunId>> held_by_agents;
  Duration clock_set_back{0};  // In all, as the leading controllers saw it.
};

}  // namespace slipway::simulation
