#include "tests/simulation/world/scenario.hpp"

#include <fmt/format.h>

#include "model/account_tree.hpp"

namespace slipway::simulation {
namespace {

std::vector<MachinePlan> draw_machines(Dice& dice) {
  std::vector<MachinePlan> machines;
  for (std::uint32_t number = 1, count = dice.from(2, 4); number <= count; ++number) {
    machines.push_back({.name = fmt::format("n{}", number),
                        .cpus = kLeastCpus * dice.from(1, 2),
                        .memory = {std::uint64_t{kLeastMemory} * dice.from(1, 2)},
                        .gpus = number <= 2 ? kLeastGpus : dice.from(0, 4)});
  }
  if (dice.one_in(4)) machines.push_back({"visitor", Role::transient_node, kLeastCpus, {kLeastMemory}});
  if (dice.one_in(2)) machines.push_back({"login", Role::login});
  return machines;
}

std::string draw_policy(Dice& dice, bool has_points) {
  std::string text = "GresTypes=gpu\nRebootProgram=/sbin/reboot\nKillWait=5\nUnkillableStepTimeout=10\n";
  const auto set = [&](std::string_view key, std::initializer_list<const char*> values) {
    text += fmt::format("{}={}\n", key, dice.one_of(values));
  };
  text += fmt::format("Licenses=solver:{}\n", kLicenses);
  set("PriorityType", {"priority/adaptive", "priority/basic", "priority/multifactor\nPriorityWeightFairshare=1000"});
  set("SchedulerType", {"sched/backfill", "sched/backfill", "sched/builtin"});
  set("PriorityDecayHalfLife", {"0", "0", "0", "10"});
  set("MinJobAge", {"2", "20", "300"});
  set("RequeueDelay", {"0", "5"});
  set("SlurmdTimeout", {"0", "15"});
  set("ReturnToService", {"0", "1"});
  set("ResumeTimeout", {"20", "600"});
  if (dice.one_in(2)) set("AccountingStorageEnforce", {"associations", "limits"});
  if (dice.one_in(2)) {
    text += "PreemptType=preempt/partition_prio\n";
    set("PreemptMode", {"CANCEL", "REQUEUE", "SUSPEND,GANG"});
  }
  text += fmt::format("PartitionName=normal Nodes=ALL Default=YES GraceTime={}\n", dice.one_of({0, 10}));
  text += "PartitionName=urgent Nodes=ALL PriorityTier=2\n";
  if (!has_points) return text;
  set("MinChargedTime", {"0", "18"});
  return text + "ResourceType=small Partition=normal CPUs=1 Memory=2000M Charge=36\n" +
         "ResourceType=whole Partition=normal CPUs=4 Memory=4000M Charge=100 Exclusive=YES\n";
}

Accounts draw_accounts(Dice& dice, bool has_points) {
  Accounts tree = initial_accounts();
  put(tree.accounts, {.name = "lab"});
  if (has_points) tree.accounts.front().budget = Points{Points::kOne * dice.one_of({5, 50, 1000})};
  Association lab{.key = {"lab"}, .id = ++tree.last_association_id, .parent = std::string(kRootAccount)};
  if (dice.one_in(2)) lab.each_user.running_jobs = 2;
  put(tree.associations, lab);
  for (const Caller& user : ordinary_users()) {
    put(tree.users, {user.identity.name, "lab"});
    put(tree.associations, {.key = {"lab", user.identity.name}, .id = ++tree.last_association_id});
  }
  return tree;
}

ConfigText config_with(const std::vector<MachinePlan>& machines, const std::string& policy) {
  std::string text;
  for (const MachinePlan& machine : machines) {
    if (machine.role != Role::node) continue;
    text += fmt::format("NodeName={} CPUs={} RealMemory={}", machine.name, machine.cpus, machine.memory.count);
    text += machine.gpus == 0 ? "\n" : fmt::format(" Gres=gpu:{}\n", machine.gpus);
  }
  return {.main = text + policy};
}

}  // namespace

Scenario Scenario::draw(Dice& dice) {
  const bool has_points = dice.one_in(2);
  return {
      .machines = draw_machines(dice),
      .controllers = dice.from(1, 2),
      .policy = draw_policy(dice, has_points),
      .has_points = has_points,
      .accounts = draw_accounts(dice, has_points),
      .cost_of_clock = Duration{dice.one_of({1, 1, 300})},
      .odds = {.crash_at_commit = dice.odds_up_to(0.03),
               .slow_commit = dice.odds_up_to(0.3),
               .slow_message = dice.odds_up_to(0.2),
               .repeated_message = dice.odds_up_to(0.1),
               .broken_connection = dice.odds_up_to(0.03),
               .agent_crash = dice.odds_up_to(0.08),
               .failed_start = dice.odds_up_to(0.1)},
  };
}

ConfigText Scenario::full_config() const {
  return config_with(machines, policy);
}

ConfigText Scenario::reduced_config(Dice& dice) const {
  std::vector<MachinePlan> reduced;
  for (MachinePlan machine : machines) {
    if (!reduced.empty() && dice.one_in(3)) continue;
    if (machine.role == Role::node && dice.one_in(3)) {
      machine.cpus = dice.from(1, machine.cpus);
      machine.memory = {dice.from(kLeastMemory / 4, machine.memory.count)};
      machine.gpus = dice.from(0, machine.gpus);
    }
    reduced.push_back(machine);
  }
  return config_with(reduced, policy);
}

// No real user has such a number, so none of them is the admin that whoever runs the controller is.
const std::vector<Caller>& ordinary_users() {
  static const std::vector<Caller> users{{.identity = {.uid = Uid{4'000'000'001}, .name = "alice"}},
                                         {.identity = {.uid = Uid{4'000'000'002}, .name = "bob"}}};
  return users;
}

const Caller& root_user() {
  static const Caller root{.identity = {.uid = Uid::root, .name = "root"}};
  return root;
}

}  // namespace slipway::simulation
