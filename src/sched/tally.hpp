// What some jobs hold now, and what they have used.
#pragma once

#include <map>
#include <string>

#include "model/job.hpp"

namespace slipway::sched {

// Past use decays without a pause, and running jobs add to it at a steady rate, so its value at any time follows from
// its value when that rate last changed. Nothing need tick.
class Meter {
 public:
  explicit Meter(Seconds half_life = {}) : half_life_(half_life) {}

  // Times before the last are passed over.
  void advance(Instant now);
  void restore(Instant as_of, double wall_seconds, const TresAmounts& tres_seconds);
  void add(const Meter& other);
  void change_rate(const TresList& tres, double factor, int sign);

  // Takes back what a job was charged for the time just past.
  void refund(const TresList& tres, double factor, Duration time);

  Instant as_of() const { return as_of_; }
  double wall_seconds(Instant now) const { return value_at(wall_, now); }
  double tres_seconds(std::string_view name, Instant now) const;
  TresAmounts tres_seconds(Instant now) const;

 private:
  struct Gauge {
    std::string name;
    double value = 0;
    double rate = 0;
  };

  // What is left of past use after some time, and what a rate of one has added in that time.
  struct Passage {
    double kept = 1;
    double added = 0;
  };

  Passage passage(Duration time) const;
  double value_at(const Gauge& gauge, Instant now) const;
  Gauge& gauge_for(const std::string& name);

  Seconds half_life_;
  Instant as_of_;
  std::uint64_t jobs_ = 0;
  Gauge wall_;
  std::vector<Gauge> tres_;
};

struct Tally {
  std::uint64_t submitted = 0;
  std::uint64_t running = 0;
  TresList tres;
  TresList tres_due;  // Each count times the second at which its job must end.
  bool counts_nodes = false;
  std::map<std::string, std::uint32_t> nodes;  // A node that several jobs share counts once.
  Meter used;

  // What running jobs have yet to use of their time limits.
  std::uint64_t running_seconds(std::string_view name, Instant now) const;
};

}  // namespace slipway::sched
