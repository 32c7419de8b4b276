// The adaptive policy: little work first, by what each user's jobs have shown, until a job has waited long enough.
#pragma once

#include <cstdint>
#include <unordered_map>

#include "sched/ask.hpp"

namespace slipway::sched {

// What finished jobs have shown. After a restart it learns again from the latest ones in the history.
class Experience {
 public:
  void learn(const Job& finished);

  Seconds predict(const Ask& ask) const;

  // How long a job may be overtaken by newcomers.
  Seconds patience() const;

  // More is sooner. `fair_share` is the user's factor, from 0 to 1.
  double points(const Ask& ask, double fair_share, Duration waited) const;

  // Whether a job that must wait is promised a start. `is_first` if no job ahead waits for any of its nodes.
  bool deserves_plan(Duration waited, bool is_first) const;

 private:
  struct Runs {
    Seconds last{0};
    Seconds before_last{0};
  };

  std::unordered_map<Uid, Runs> runs_;
  Seconds longest_run_{0};
};

}  // namespace slipway::sched
