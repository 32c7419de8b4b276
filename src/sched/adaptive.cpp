#include "sched/adaptive.hpp"

#include <algorithm>
#include <cmath>

#include "base/ratio.hpp"

namespace slipway::sched {
namespace {

using RealSeconds = std::chrono::duration<double>;

// A job's merit is counted in halvings of its predicted run time. Its size and its time limit, which is how long
// others must plan around it, matter less: each has to halve three times for one.
constexpr double kWeightOfRequest = 1.0 / 3;
constexpr double kMeritOfFairShare = 2;
constexpr double kMeritOfRoom = 3;     // Holding CPUs idle for another job costs everybody.
constexpr double kMeritOfAgeing = 11;  // Over the whole patience, so that few jobs come to its end.

// So --nice, which is 100 unless it says otherwise, counts as twice the run time.
constexpr double kPointsForMerit = 100;
constexpr double kPointsForNoMerit = 10'000;

// Above what any weights give a newcomer.
constexpr double kAgedPoints = 2'000'000'000;

// Below 1, so that waits which the patience has itself caused cannot make it grow without end.
constexpr double kPartOfLongestWait = 0.85;
constexpr std::chrono::years kHalfLifeOfPatience{1};

// Above 1, so that a flood which has the whole partition grows younger.
constexpr double kAgeForgoneForService = 1.5;

Duration in_duration(RealSeconds seconds) {
  return std::chrono::duration_cast<Duration>(seconds);
}

// By CPUs or by GPUs, whichever it takes more of on each node.
double part_held(const Job& job, const Settings& settings, const Inventory& inventory) {
  const Partition* const partition = settings.find_partition(job.partition);
  if (!partition || partition->nodes.empty()) return 0;
  double nodes = 0;
  for (const NodeShare& share : job.allocation) {
    const auto index = inventory.find(share.node);
    if (!index) continue;
    const Host& host = inventory[*index];
    nodes += std::max(ratio(share.cpus, host.node.settings.hardware.cpus), ratio(share.gpus.size(), host.gpus.size()));
  }
  return nodes / static_cast<double>(partition->nodes.size());
}

// Otherwise its wait says nothing about how busy the partition was.
bool waited_only_its_turn(const Job& job) {
  return job.waited_for == Reason::none && job.spec->nice <= 0 && !job.spec->priority;
}

}  // namespace

void Patience::learn(Duration wait, Duration run, double part, Instant now) {
  now = std::max(now, learnt_at_);
  const double fading = std::exp2(-RealSeconds(now - learnt_at_) / kHalfLifeOfPatience);
  const double seconds = RealSeconds(run).count();
  longest_wait_ = std::max(fading * longest_wait_, RealSeconds(wait).count());
  work_ = (fading * work_) + (part * seconds);
  work_times_run_ = (fading * work_times_run_) + (part * seconds * seconds);

  aged_until_ = std::max(aged_until_, now - length_);
  learnt_at_ = now;
  // The length of the run that one finds on a busy CPU. Half of it is left, on average.
  const double usual_run = work_ > 0 ? work_times_run_ / work_ : 0;
  length_ = std::max(kLeast, in_duration(RealSeconds((kPartOfLongestWait * longest_wait_) + (usual_run / 2))));
}

Instant Patience::ages_at(Instant since) const {
  return since < aged_until_ ? std::min(since + length_, learnt_at_) : since + length_;
}

void Experience::Predictor::add(Likeness likeness, Duration run, Service service) {
  habit.add(likeness, run, service);
  answers.clear();
}

const Experience::Expectation& Experience::Predictor::expect(const Ask& ask) const {
  const auto [answer, is_new] = answers.try_emplace({ask.size.cpus, ask.time_limit.count(), ask.size.billing});
  if (!is_new) return answer->second;

  const auto doublings = [](std::int64_t amount) { return std::log2(std::max<std::int64_t>(amount, 1)); };
  const Likeness likeness{ask.size.cpus, ask.time_limit};
  const Seconds run = habit.predict(likeness);
  const double request = doublings(ask.size.billing) + doublings(ask.time_limit.count());
  answer->second = {run, -doublings(run.count()) - (kWeightOfRequest * request), habit.service_of(likeness)};
  return answer->second;
}

void Experience::learn(const Job& finished, const Settings& settings, const Inventory& inventory) {
  if (!finished.started || !finished.ended) return;
  const Likeness likeness{finished.size.cpus, finished.time_limit};
  const Duration run = finished.elapsed(*finished.ended);
  const double part = part_held(finished, settings, inventory);

  Predictor& user = users_[finished.spec->owner.uid];
  const Instant arrived = finished.eligible.value_or(finished.submitted);
  const Instant since = user.habit.service_of(likeness).age_counts_from(arrived);
  const Instant served_until = std::min(since + in_duration(kAgeForgoneForService * part * run), *finished.ended);
  user.add(likeness, run, {arrived, served_until});

  PartitionPast& partition = partitions_[finished.partition];
  partition.everyone.add(likeness, run, {});
  const Duration wait = waited_only_its_turn(finished) ? *finished.started - since : Duration{0};
  partition.patience.learn(wait, run, part, *finished.ended);
}

const Experience::PartitionPast& Experience::past_of(const Partition& partition) const {
  const auto found = partitions_.find(partition.name);
  return found == partitions_.end() ? no_past_ : found->second;
}

const Experience::Expectation& Experience::expectation(const Ask& ask) const {
  const auto user = users_.find(ask.demand().owner);
  return (user != users_.end() ? user->second : past_of(*ask.partition).everyone).expect(ask);
}

Instant Experience::ages_at(const Ask& ask, Instant since) const {
  return past_of(*ask.partition).patience.ages_at(expectation(ask).service.age_counts_from(since));
}

double Experience::points(const Ask& ask, const Situation& situation) const {
  const Expectation& expected = expectation(ask);
  const Patience& patience = past_of(*ask.partition).patience;
  const Instant since = expected.service.age_counts_from(situation.since);
  const RealSeconds age = situation.now - since;
  if (situation.now >= patience.ages_at(since)) return kAgedPoints + std::floor(age.count());

  const double merit = expected.merit + (kMeritOfFairShare * situation.fair_share) +
                       (situation.has_room ? kMeritOfRoom : 0) + (kMeritOfAgeing * age / patience.length());
  return kPointsForNoMerit + (kPointsForMerit * merit);
}

}  // namespace slipway::sched
