// A core with a clock, a store and nodes of make-believe around it.
#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <map>
#include <set>

#include "core/cluster.hpp"

namespace slipway::core {

using SharedJob = std::shared_ptr<const Job>;

inline const Caller kAdmin{.identity = {.uid = Uid::root, .name = "root"}, .admin = true};
inline const Caller kAlice{.identity = {.uid = Uid{1000}, .name = "alice"}};
inline const Caller kBob{.identity = {.uid = Uid{1001}, .name = "bob"}};

constexpr Instant kDawn{std::chrono::days{20'000}};

// Nodes c1 and c2, each with 4 CPUs, 4000 MiB and 2 GPUs.
inline Settings two_nodes() {
  Settings settings{.partitions = {{.name = "normal", .nodes = {"c1", "c2"}, .is_default = true}}};
  for (const std::string& name : settings.partitions.front().nodes) {
    settings.nodes.push_back(
        {.name = name, .hardware = {.cpus = 4, .sockets = 4, .memory = {4000}}, .gres = {{"gpu", "", 2}}});
  }
  return settings;
}

class Rig {
 public:
  explicit Rig(Settings given = two_nodes(), Accounts tree = initial_accounts(), std::vector<Reservation> reserved = {})
      : settings(std::make_shared<const Settings>(std::move(given))),
        accounts(std::move(tree)),
        reservations(std::move(reserved)),
        core(settings, {.accounts = accounts, .reservations = reservations}, now) {
    connect_all();
  }

  JobId submit(SubmitJob request = {}, const Caller& caller = kAlice) {
    request.spec.directory = "/";
    const auto submitted = core.submit(caller, std::move(request), now);
    EXPECT_TRUE(submitted) << submitted.error().problem;
    settle();
    return submitted.value().id;
  }

  JobsChanged cancel(JobRef ref, const Caller& caller = kAlice) {
    return settled(core.cancel(caller, {.filter = {.jobs = {std::move(ref)}}}, now));
  }
  JobsChanged hold(JobId id, HoldAction action, const Caller& caller = kAlice) {
    return settled(core.hold(caller, {.jobs = {{id}}, .action = action}, now));
  }
  JobsChanged requeue(JobId id) { return settled(core.requeue(kAlice, {.jobs = {{id}}}, now)); }

  void report(const std::string& node, RunId run, int exit_code = 0) {
    core.run_ended(node, {.run = run, .exit = {.code = exit_code}, .at = now}, now);
    settle();
  }
  void finish(JobId id, int exit_code = 0) {
    const Job running = job(id);
    for (const NodeShare& share : running.allocation) {
      report(share.node, running.run(), exit_code);
    }
  }

  void connect(const std::string& node, const std::string& incarnation = "first boot") {
    const std::vector<RunId> runs(held[node].begin(), held[node].end());
    core.node_connected(node, {.incarnation = incarnation}, runs, now);
    settle();
  }

  // As the controller does, it connects the nodes that have been standing by.
  void reconfigure(Settings given) {
    settings = std::make_shared<const Settings>(std::move(given));
    core.reconfigure(settings, now);
    settle();
    for (const NodeSettings& node : settings->nodes) {
      if (!core.find_node(node.name)->connected) connect(node.name);
    }
  }

  void pass(Duration time) {
    now += time;
    settle();
  }

  // Only what was committed survives.
  void restart_controller() {
    Cluster::Saved saved{.accounts = accounts, .reservations = reservations, .last_reservation = last_reservation_};
    for (const auto& [member, used] : points) {
      saved.points.push_back({member.first, member.second, used});
    }
    for (const auto& [whose, record] : usage_) {
      saved.usage.push_back(record);
    }
    wire::JobPacker packer;
    for (const auto& [id, record] : stored) {
      saved.jobs.push_back(packer.pack(*record));
      saved.last_id = id;
      if (record->finished()) saved.latest_finished.push_back(*record);
    }
    std::ranges::stable_sort(saved.latest_finished, {}, &Job::ended);
    for (const auto& [name, status] : statuses) {
      saved.nodes.push_back(status);
    }
    for (const auto& [run, step] : steps) {
      if (!step.finished()) saved.steps.push_back(step);
    }
    core = Cluster(settings, std::move(saved), now);
    connect_all();
  }

  // Commits the changes, and has the nodes take note of their orders.
  void settle() {
    Changes changes = core.settle(now, is_time_up);
    for (const wire::SharedPack& record : changes.jobs) {
      stored[record->id] = std::make_shared<const Job>(record->unpack());
    }
    for (const auto& [run, step] : changes.steps) {
      steps[run] = step;
    }
    for (const NodeStatus& status : changes.node_statuses) {
      statuses[status.name] = status;
    }
    if (changes.accounts) accounts = *changes.accounts;
    if (changes.reservations) reservations = *changes.reservations;
    last_reservation_ = changes.last_reservation.value_or(last_reservation_);
    for (const PointsUse& use : changes.points) {
      points[{use.account, use.user}] = use.used;
    }
    for (const UsageRecord& record : changes.usage) {
      usage_[{record.association, record.qos}] = record;
    }
    past_attempts.insert(past_attempts.end(), changes.past_attempts.begin(), changes.past_attempts.end());
    for (const auto& [node, order] : changes.orders) {
      const RunId run = std::visit([](const auto& about) { return about.run; }, order);
      if (std::holds_alternative<Launch>(order)) {
        held[node].insert(run);
        launches[run] = std::max(launches[run], ++launches_by_node_[{node, run}]);
      }
      if (std::holds_alternative<Terminate>(order)) terminated.insert(run);
      if (std::holds_alternative<AcknowledgeEnd>(order)) held[node].erase(run);
    }
  }

  const Job& job(JobId id) const { return *stored.at(id); }
  Outlook outlook() { return core.go_on_looking_ahead(now, sched::never).value(); }
  // With its present reason, priority and expected start.
  Job shown(JobId id) {
    Job record = job(id);
    outlook().apply_to(record);
    return record;
  }
  std::string node_of(JobId id) const { return job(id).allocation.at(0).node; }

  std::vector<JobId> in_state(JobState state) const {
    std::vector<JobId> ids;
    for (const auto& [id, record] : stored) {
      if (record->shown_state() == state) ids.push_back(id);
    }
    return ids;
  }

  std::shared_ptr<const Settings> settings;
  Accounts accounts;
  std::vector<Reservation> reservations;
  Instant now = kDawn;
  sched::IsTimeUp is_time_up = sched::never;
  Cluster core;
  std::map<JobId, SharedJob> stored;
  std::vector<Job> past_attempts;
  std::map<std::string, std::set<RunId>> held;  // By each node, from launch to acknowledgement.
  std::map<RunId, int> launches;                // The most on any one node.
  std::map<RunId, Step> steps;
  std::set<RunId> terminated;
  std::map<std::string, NodeStatus> statuses;
  std::map<std::pair<std::string, std::string>, Points> points;  // By account and user.

 private:
  std::uint32_t last_reservation_ = 0;
  std::map<std::pair<AssociationKey, std::string>, UsageRecord> usage_;
  std::map<std::pair<std::string, RunId>, int> launches_by_node_;

  void connect_all() {
    for (const NodeSettings& node : settings->nodes) {
      connect(node.name);
    }
  }

  JobsChanged settled(JobsChanged result) {
    settle();
    return result;
  }
};

}  // namespace slipway::core
