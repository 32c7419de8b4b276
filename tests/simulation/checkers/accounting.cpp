// The sums of points and of use agree with the jobs' own records.

#include <cmath>

#include "tests/simulation/checkers/checkers.hpp"
#include "tests/simulation/world/world.hpp"

namespace slipway::simulation {
namespace {

using Payer = std::pair<std::string, std::string>;  // An account and a user.

Payer payer_of(const Job& job) {
  return {job.spec->account, job.spec->owner.name};
}

Points price(const Bill& bill, Seconds time) {
  return {bill.hourly.units * bill.factor.units * std::max(time, bill.minimum).count() / Points::kOne / 3600};
}

bool failed_to_launch(const Evidence& evidence, const Job& job) {
  return std::ranges::any_of(evidence.executions, [&](const Execution& execution) {
    return execution.run == job.run() && execution.ended == execution.began;
  });
}

// A job pays for its whole limit while it runs, and then for its time, but for what it ran beyond the limit.
bool has_right_bill(const Evidence& evidence, const Job& job) {
  const Bill& bill = *job.bill;
  if (job.state == JobState::running) return bill.taken >= price(bill, job.time_limit);
  if (bill.taken == Points{} && failed_to_launch(evidence, job)) return true;
  const Seconds ran = job.elapsed(*job.ended);
  // The limit on its record may have been raised after it had stopped.
  const auto least = evidence.least_time_limits.find(job.run());
  const Seconds limit = least == evidence.least_time_limits.end() ? job.time_limit : least->second;
  return bill.taken <= price(bill, ran) && bill.taken >= price(bill, std::min({ran, limit, job.time_limit}));
}

struct Expected {
  double cpu_seconds = 0;
  double cpus = 0;
};

}  // namespace

Complaint check_points(const Evidence& evidence) {
  const Records& records = evidence.records;
  std::map<Payer, Points> unexplained = records.points;
  std::map<std::string, Points> spent;
  for (const Job* const job : records.all_attempts()) {
    if (!job->bill) continue;
    if (!has_right_bill(evidence, *job)) {
      return fmt::format("{} pays {} for {} s of its {}", name_of(job->run()), format_points(job->bill->taken),
                         job->elapsed(job->ended.value_or(*job->started)).count(), job->time_limit.count());
    }
    unexplained[payer_of(*job)].units -= job->bill->taken.units;
    spent[job->spec->account].units += job->bill->taken.units;
  }
  for (const auto& [payer, points] : unexplained) {
    if (points.units != 0) return fmt::format("{}'s points are {} units from the bills", payer.second, points.units);
  }
  for (const auto& [account, points] : spent) {
    if (points > records.accounts.find_account(account)->budget) return account + " has spent more than its budget";
  }
  return std::nullopt;
}

// Use that decays can only be less. While a clock makes up for having been set back, nothing is counted.
Complaint check_usage(const Evidence& evidence) {
  constexpr double kRounding = 0.01;
  std::map<Payer, Expected> expected;
  std::map<Payer, double> counted;
  for (const auto& [whose, record] : evidence.records.usage) {
    const Payer payer{record.association.account, record.association.user};
    if (!record.qos.empty()) continue;
    counted[payer] = amount_of(record.tres_seconds, kCpuTres);
    expected[payer];
  }
  for (const Job* const job : evidence.records.all_attempts()) {
    if (!job->started) continue;
    Expected& sum = expected[payer_of(*job)];
    sum.cpu_seconds += job->size.cpus * in_seconds(*job->ended - *job->started - job->suspended_before);
    sum.cpus += job->size.cpus;
  }

  const bool decays = evidence.records.settings.back().priority.half_life != 0s;
  for (const auto& [payer, sum] : expected) {
    const double excess = counted[payer] - sum.cpu_seconds;
    if ((decays ? excess : std::abs(excess)) <= kRounding + (sum.cpus * in_seconds(evidence.clock_set_back))) continue;
    return fmt::format("{} is charged {:.3f} CPU-seconds for jobs of {:.3f}", payer.second, counted[payer],
                       sum.cpu_seconds);
  }
  return std::nullopt;
}

}  // namespace slipway::simulation
