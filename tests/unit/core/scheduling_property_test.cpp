// Random workloads on mixed nodes, in time of make-believe, checked from the committed records alone.
#include <algorithm>
#include <array>
#include <random>

#include "rig.hpp"

namespace slipway::core {
namespace {

using namespace std::chrono_literals;
using Minutes = std::chrono::minutes;

constexpr std::array kPolicies{PriorityPolicy::basic, PriorityPolicy::multifactor, PriorityPolicy::adaptive};
constexpr std::uint64_t kLicenses = 3;
const std::array kUsers{kAlice, kBob, Caller{.identity = {.uid = Uid{1002}, .name = "carol"}}};

Settings mixed_nodes(PriorityPolicy policy) {
  Settings settings = two_nodes();
  settings.nodes.push_back({.name = "c3", .hardware = {.cpus = 8, .sockets = 8, .memory = {4000}}});
  settings.partitions.front().nodes.emplace_back("c3");
  settings.licenses = {{"solver", kLicenses}};
  settings.priority = {.policy = policy, .max_age = 5h};
  if (policy == PriorityPolicy::multifactor) settings.priority.weights = {.age = 3000, .fair_share = 1000};
  return settings;
}

// Submits jobs, and ends each after a time that the core is not told.
class Workload {
 public:
  Workload(Rig& rig, std::uint32_t seed, bool uses_whole_limits = false)
      : rig_(&rig), random_(seed), uses_whole_limits_(uses_whole_limits) {}

  std::uint32_t below(std::size_t bound) { return random_() % bound; }
  const Caller& any_user() { return kUsers.at(below(kUsers.size())); }

  SubmitJob any_job() {
    SubmitJob request{.spec = {.directory = "/", .time_limit = Minutes{1 + below(60)}}};
    ResourceRequest& resources = request.spec.resources;
    resources.tasks = 1 + below(4);
    resources.cpus_per_task = 1 + below(2);
    if (below(2) == 0) resources.memory = {MemoryScope::node, {1 + below(4000)}};
    if (below(3) == 0) resources.gres.push_back({.gres = {"gpu", "", 1 + below(2)}});
    if (below(6) == 0) resources.sharing = below(2) == 0 ? Sharing::exclusive : Sharing::exclusive_user;
    if (below(5) == 0) request.spec.licenses = "solver:" + std::to_string(1 + below(kLicenses));
    if (below(8) == 0) request.array = IndexSet::parse("1-3");
    return request;
  }

  // Moves on to the next end of a job, or the core's next timer, unless `most` has passed first.
  void advance(Duration most) {
    Instant next = std::min(rig_->now + most, rig_->core.next_timer().value_or(Instant::max()));
    for (const auto& [run, end] : ends()) {
      next = std::min(next, end);
    }
    rig_->now = std::max(next, rig_->now);
    for (const auto& [run, end] : ends()) {
      if (end > rig_->now) continue;
      for (const NodeShare& share : rig_->job(run.job).allocation) {
        rig_->core.run_ended(share.node, {.run = run, .at = rig_->now}, rig_->now);
      }
    }
    rig_->settle();
  }

 private:
  std::map<RunId, Instant> ends() {
    std::map<RunId, Instant> due;
    for (const auto& [id, job] : rig_->stored) {
      if (!job->holds_resources() || job->suspended_since) continue;
      const Seconds run = uses_whole_limits_ ? job->time_limit : Seconds{1 + below(job->time_limit.count())};
      const Instant end = *job->started + job->suspended_before + run_times_.try_emplace(id, run).first->second;
      due[job->run()] = job->completing ? rig_->now : end;
    }
    return due;
  }

  Rig* rig_;
  std::mt19937 random_;
  bool uses_whole_limits_;
  std::map<JobId, Seconds> run_times_;
};

std::vector<SharedJob> holding(const Rig& rig) {
  std::vector<SharedJob> jobs;
  for (const auto& [id, job] : rig.stored) {
    if (job->holds_resources()) jobs.push_back(job);
  }
  return jobs;
}

bool is_drained(const Rig& rig) {
  return std::ranges::all_of(rig.stored, [](const auto& entry) { return entry.second->finished(); });
}

void expect_within_hardware(const Rig& rig) {
  std::map<std::string, std::uint64_t> used;
  std::set<std::pair<std::string, std::uint32_t>> gpus;
  for (const SharedJob& job : holding(rig)) {
    EXPECT_LE(used["licenses"] += find_tres(tres_list_of(*job), "license/solver").value_or(0), kLicenses);
    for (const NodeShare& share : job->allocation) {
      const Hardware& hardware = std::ranges::find(rig.settings->nodes, share.node, &NodeSettings::name)->hardware;
      EXPECT_LE(used[share.node + " cpus"] += job->suspended_since ? 0 : share.cpus, hardware.cpus);
      EXPECT_LE(used[share.node + " memory"] += share.memory.count, hardware.memory.count);
      for (const std::uint32_t gpu : share.gpus) {
        EXPECT_TRUE(gpu < 2 && gpus.emplace(share.node, gpu).second);
      }
    }
  }
}

void expect_reservations_kept(const Rig& rig) {
  for (const Reservation& reservation : rig.reservations) {
    for (const SharedJob& job : holding(rig)) {
      const bool is_inside = job->spec->reservation == reservation.name;
      for (const NodeShare& share : job->allocation) {
        const bool is_reserved = contains(reservation.nodes, share.node) && reservation.period.contains(rig.now);
        EXPECT_TRUE(job->completing || is_reserved == is_inside) << display_id(*job);
      }
    }
  }
}

// A busy spell, and then the queue must drain.
void exercise(Rig& rig, Workload& workload, auto vary, auto check) {
  for (int step = 0; step < 2000 && (step < 60 || !is_drained(rig)) && !testing::Test::HasFailure(); ++step) {
    if (step < 60 && workload.below(3) != 0) {
      SubmitJob request = workload.any_job();
      vary(request.spec);
      (void)rig.core.submit(workload.any_user(), request, rig.now);
      rig.settle();
    } else {
      workload.advance(step < 60 ? 10min : 10h);
    }
    if (workload.below(40) == 0) rig.restart_controller();
    expect_within_hardware(rig);
    check();
  }
  EXPECT_GT(rig.stored.size(), 10);
  EXPECT_TRUE(is_drained(rig));
}

TEST(SchedulingProperty, PreemptionNeverOverAllocates) {
  constexpr std::array kModes{PreemptMode::cancel, PreemptMode::requeue, PreemptMode::suspend, PreemptMode::requeue};
  std::size_t preempted = 0;
  for (std::uint32_t seed = 1; seed <= 24 && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    Settings settings = mixed_nodes(kPolicies.at(seed % kPolicies.size()));
    settings.preemption = {.by = PreemptBy::partition, .mode = kModes.at(seed % kModes.size())};
    settings.partitions.front().grace_time = Seconds{seed / 12 * 90};
    settings.partitions.push_back({.name = "urgent", .nodes = {"c1", "c2", "c3"}, .priority_tier = 2});
    Rig rig(settings);
    Workload workload(rig, seed);
    const auto vary = [&](JobSpec& spec) { spec.partitions = {workload.below(4) == 0 ? "urgent" : "normal"}; };
    exercise(rig, workload, vary, [&] {
      for (const SharedJob& job : holding(rig)) {
        preempted += job->preemption ? 1 : 0;
        EXPECT_TRUE(!job->preemption || job->partition == "normal");
      }
    });
  }
  EXPECT_GT(preempted, 50);
}

TEST(SchedulingProperty, OnlyItsOwnJobsRunInAReservation) {
  for (std::uint32_t seed = 1; seed <= 12 && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    const Instant from = kDawn + Minutes{10 + seed};
    const Reservation course{
        .name = "course", .period = {from, from + 3h}, .recurrence = Recurrence::daily, .nodes = {"c2", "c3"}};
    Rig rig(mixed_nodes(kPolicies.at(seed % kPolicies.size())), initial_accounts(), {course});
    Workload workload(rig, seed);
    const auto vary = [&](JobSpec& spec) { spec.reservation = workload.below(3) == 0 ? "course" : ""; };
    exercise(rig, workload, vary, [&] { expect_reservations_kept(rig); });
  }
}

Accounts limited_lab() {
  Accounts accounts = initial_accounts();
  accounts.accounts.insert(accounts.accounts.begin(), {.name = "lab"});
  Association lab{.key = {"lab"}, .id = 3, .parent = "root", .each_user = {.running_jobs = 2, .submitted_jobs = 12}};
  lab.group.tres = {{"cpu", 12}, {"gres/gpu", 4}};
  accounts.associations.push_back(lab);
  for (const Caller& user : kUsers) {
    accounts.users.insert(accounts.users.end() - 1, {user.identity.name, "lab"});
    accounts.associations.push_back({.key = {"lab", user.identity.name}, .id = std::to_underlying(user.identity.uid)});
  }
  std::ranges::sort(accounts.associations, {}, &Association::key);
  accounts.qos.front().each_user.tres = {{"node", 2}};
  return accounts;
}

void expect_within_limits(const Rig& rig) {
  std::map<std::string, std::uint64_t> used;
  std::map<std::string, std::set<std::string>> nodes;
  for (const auto& [id, job] : rig.stored) {
    const std::string& user = job->spec->owner.name;
    if (job->finished()) continue;
    EXPECT_LE(used[user + " submitted"] += job->array ? job->array->tasks.size() : 1, 12);
    if (!job->holds_resources()) continue;
    EXPECT_LE(++used[user + " running"], 2);
    for (const NodeShare& share : job->allocation) {
      EXPECT_LE(used["cpus"] += share.cpus, 12);
      EXPECT_LE(used["gpus"] += share.gpus.size(), 4);
      nodes[user].insert(share.node);
    }
    EXPECT_LE(nodes[user].size(), 2);
  }
}

TEST(SchedulingProperty, NoLimitIsPassed) {
  for (std::uint32_t seed = 1; seed <= 24 && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    Settings settings = mixed_nodes(kPolicies.at(seed % kPolicies.size()));
    settings.enforce = {.associations = true, .limits = true, .qos = true};
    Rig rig(settings, limited_lab());
    Workload workload(rig, seed);
    exercise(rig, workload, [](JobSpec& /*spec*/) {}, [&] { expect_within_limits(rig); });
  }
}

// Within the second for which a pass may go on.
void disturb(Rig& rig, Workload& workload) {
  rig.now += 5ms;
  const std::vector<SharedJob> running = holding(rig);
  switch (workload.below(8)) {
    case 0:
      rig.core.cancel(kAdmin, {{.jobs = {{JobId{1 + workload.below(rig.stored.size() + 1)}}}}}, rig.now);
      break;
    case 1:
      (void)rig.core.update_nodes(
          kAdmin, {{"c2"}, workload.below(2) == 0 ? NodeAction::drain : NodeAction::idle, "why"}, rig.now);
      break;
    case 2:
      rig.core.go_on_looking_ahead(rig.now, rig.is_time_up);
      break;
    case 3:
    case 4:
      if (!running.empty()) rig.finish(running.at(workload.below(running.size()))->id);
      break;
    default:
      (void)rig.core.submit(workload.any_user(), workload.any_job(), rig.now);
  }
  rig.settle();
}

TEST(SchedulingProperty, APassThatPausesHarmsNothingAndMissesNothing) {
  std::size_t pauses = 0;
  for (std::uint32_t seed = 1; seed <= 24 && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    Rig rig(mixed_nodes(seed % 2 == 0 ? PriorityPolicy::basic : PriorityPolicy::multifactor));
    Workload workload(rig, seed);
    rig.is_time_up = [&] { return workload.below(4) == 0; };
    for (int step = 0; step < 150; ++step) {
      const bool was_drained = rig.statuses["c2"].drain;
      const std::set<RunId> on_c2 = rig.held["c2"];
      disturb(rig, workload);
      pauses += rig.core.is_passing() ? 1 : 0;
      expect_within_hardware(rig);
      EXPECT_TRUE(!was_drained || !rig.statuses["c2"].drain || std::ranges::includes(on_c2, rig.held["c2"]));
    }

    rig.is_time_up = sched::never;
    ASSERT_TRUE(rig.core.update_nodes(kAdmin, {{"c2"}, NodeAction::idle}, rig.now));
    rig.settle();
    for (int step = 0; step < 2000 && !is_drained(rig); ++step) {
      workload.advance(10h);
    }
    EXPECT_TRUE(is_drained(rig));
    EXPECT_TRUE(std::ranges::all_of(rig.launches, [](const auto& launch) { return launch.second == 1; }));
  }
  EXPECT_GT(pauses, 500);
}

TEST(SchedulingProperty, NothingStartsUntilAllOfALongQueueHasBeenReviewed) {
  Settings settings = two_nodes();
  settings.priority.policy = PriorityPolicy::basic;
  settings.partitions.front().state = PartitionState::down;
  Rig rig(settings);
  for (int count = 0; count < 1500; ++count) {
    rig.submit({.spec = {.resources = {.tasks = 8}, .nice = 10'000}});
  }
  const JobId urgent = rig.submit({.spec = {.resources = {.tasks = 8}}});

  rig.is_time_up = [count = 0]() mutable { return ++count % 100 == 0; };
  settings.partitions.front().state = PartitionState::up;
  rig.reconfigure(settings);
  EXPECT_TRUE(rig.core.is_reviewing());
  EXPECT_EQ(rig.job(rig.submit({.spec = {.nice = 10'000}})).state, JobState::pending) << "and yet it is accepted";
  while (rig.core.is_reviewing() || rig.core.is_passing()) {
    rig.settle();
  }
  EXPECT_EQ(rig.in_state(JobState::running), std::vector{urgent});
}

TEST(SchedulingProperty, ANewcomerDelaysNoJobAheadOfIt) {
  std::size_t backfilled = 0;
  for (std::uint32_t seed = 1; seed <= 16 && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    Rig rig(mixed_nodes(PriorityPolicy::basic));
    Workload workload(rig, seed);
    for (int step = 0; step < 30; ++step) {
      const Outlook before = rig.outlook();
      backfilled += rig.job(rig.submit(workload.any_job(), workload.any_user())).backfilled ? 1 : 0;
      const Outlook after = rig.outlook();
      for (const auto& [id, expected] : before.expectations) {
        EXPECT_LE(after.expectations.at(id).start, expected.start) << format_as(id);
      }
      if (workload.below(2) == 0) workload.advance(10min);
    }
  }
  EXPECT_GT(backfilled, 10);
}

// On one node no job has a choice of nodes, so nothing but backfill could upset a plan.
TEST(SchedulingProperty, EveryJobStartsByTheTimeThatItWasFirstGiven) {
  std::size_t backfilled = 0;
  for (std::uint32_t seed = 1; seed <= 16 && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    Settings settings = mixed_nodes(PriorityPolicy::basic);
    settings.nodes = {
        {.name = "c1", .hardware = {.cpus = 12, .sockets = 12, .memory = {8000}}, .gres = {{"gpu", "", 2}}}};
    settings.partitions.front().nodes = {"c1"};
    Rig rig(settings);
    Workload workload(rig, seed, true);
    std::map<JobId, Instant> promised;
    for (int step = 0; step < 25 || !is_drained(rig); ++step) {
      if (step < 25) {
        SubmitJob request = workload.any_job();
        request.array.reset();
        const JobId id = rig.submit(request, workload.any_user());
        promised[id] = rig.shown(id).expected_start.value_or(rig.now);
      }
      workload.advance(step < 25 ? 3min : 10h);
    }
    for (const auto& [id, start] : promised) {
      EXPECT_LE(rig.job(id).started, start) << format_as(id);
      backfilled += rig.job(id).backfilled ? 1 : 0;
    }
  }
  EXPECT_GT(backfilled, 50);
}

TEST(SchedulingProperty, AnEndlessStreamOfSmallJobsStarvesNoLargeOne) {
  for (std::uint32_t seed = 1; seed <= 6 && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    Rig rig(mixed_nodes(kPolicies.at(seed % kPolicies.size())));
    Workload workload(rig, seed);
    const auto keep_the_queue_full = [&] {
      while (rig.in_state(JobState::pending).size() < 4) {
        rig.submit({.spec = {.resources = {.tasks = 2}, .time_limit = Minutes{30 + workload.below(90)}}}, kBob);
      }
    };
    // Alice has used more than her share, so nothing but its age speaks for her job.
    const SubmitJob everything{.spec = {.resources = {.tasks = 16}, .time_limit = 5h}};
    const JobId earlier = rig.submit(everything);
    rig.pass(5h);
    rig.finish(earlier);
    keep_the_queue_full();

    const JobId large = rig.submit(everything);
    const Instant deadline = rig.now + 24h;
    while (!rig.job(large).started && rig.now < deadline) {
      keep_the_queue_full();
      workload.advance(1h);
    }
    EXPECT_TRUE(rig.job(large).started);
  }
}

}  // namespace
}  // namespace slipway::core
