// The adaptive policy: short work first, by what each user's jobs have shown, until a job has waited long enough.
// How long that is, each partition learns from its own past.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <tuple>
#include <unordered_map>

#include "sched/ask.hpp"
#include "sched/habit.hpp"
#include "sched/inventory.hpp"

namespace slipway::sched {

// For how long newcomers may overtake a job in one partition.
class Patience {
 public:
  // Of a job that has ended, and that held that part of the partition.
  void learn(Duration wait, Duration run, double part, Instant now);

  Duration length() const { return length_; }

  // A job that has aged stays so, however the patience grows.
  Instant ages_at(Instant since) const;

 private:
  // Enough for fair share to tell on a new cluster, and too little to be felt as starvation.
  static constexpr Duration kLeast = std::chrono::minutes{10};

  Duration length_ = kLeast;
  Instant learnt_at_;
  Instant aged_until_;       // Jobs that have waited since then had aged by `learnt_at_`.
  double longest_wait_ = 0;  // In seconds. This and the next two fade.
  double work_ = 0;
  double work_times_run_ = 0;
};

// What finished jobs have shown. After a restart it learns again from the latest ones in the history.
class Experience {
 public:
  void learn(const Job& finished, const Settings& settings, const Inventory& inventory);

  Seconds predict(const Ask& ask) const { return expectation(ask).run; }

  // From then on no newcomer overtakes a job that has waited since `since`.
  Instant ages_at(const Ask& ask, Instant since) const;

  struct Situation {
    Instant now;
    Instant since;
    double fair_share = 0;  // The user's factor, from 0 to 1.
    bool has_room = false;  // As many CPUs as it needs are free.
  };

  // More is sooner.
  double points(const Ask& ask, const Situation& situation) const;

 private:
  struct Expectation {
    Seconds run{0};
    double merit = 0;
    Service service;
  };

  // Each pass asks about every waiting request, so the answers are kept until the habit changes.
  struct Predictor {
    Habit habit;
    mutable std::map<std::tuple<std::uint32_t, Seconds::rep, std::uint32_t>, Expectation> answers;

    void add(Likeness likeness, Duration run, Service service);
    const Expectation& expect(const Ask& ask) const;
  };

  struct PartitionPast {
    Predictor everyone;  // It stands in for a user who has finished no job.
    Patience patience;
  };

  const PartitionPast& past_of(const Partition& partition) const;
  const Expectation& expectation(const Ask& ask) const;

  std::unordered_map<Uid, Predictor> users_;
  std::map<std::string, PartitionPast> partitions_;
  PartitionPast no_past_;
};

}  // namespace slipway::sched
