#include "controller/queries/usage_tally.hpp"

#include <algorithm>
#include <map>

#include "base/text.hpp"

namespace slipway::controller {
namespace {

constexpr Duration kHour = std::chrono::hours{1};

double seconds_in(Duration time) {
  return std::max(std::chrono::duration<double>(time).count(), 0.0);
}

double seconds_in(Period period) {
  return seconds_in(period.until - period.from);
}

// It ends before it begins if they do not overlap.
Period common(Period a, Period b) {
  return {std::max(a.from, b.from), std::min(a.until, b.until)};
}

// Jobs are counted in whole seconds, so that reports agree with sacct.
Period in_whole_seconds(Instant from, Instant until) {
  return {std::chrono::floor<Seconds>(from), std::chrono::floor<Seconds>(until)};
}

// When a job was suspended is not recorded, so that time is taken evenly from all of its run.
double seconds_run(const store::Span& span, Period within) {
  const Period run = in_whole_seconds(span.started, span.ended);
  const double overlap = seconds_in(common(run, within));
  const double suspended = seconds_in(whole_seconds(span.suspended));
  return overlap == 0 ? 0 : std::max(overlap - overlap * suspended / seconds_in(run), 0.0);
}

double cpus_in(const TresList& tres) {
  return static_cast<double>(find_tres(tres, kCpuTres).value_or(0));
}

// CPU-seconds for each hour of a period. Adding to it costs the same however many hours are covered.
class HourlyLoad {
 public:
  explicit HourlyLoad(Period period) : period_(period), hours_((period.until - period.from) / kHour + 1) {}

  void add(Period during, double cpus) {
    during = common(during, period_);
    if (during.from >= during.until) return;
    step(during.from, cpus);
    step(during.until, -cpus);
  }

  std::vector<double> totals() const {
    std::vector<double> totals;
    double level = 0;
    for (const Hour& hour : hours_) {
      totals.push_back(std::max(level * seconds_in(kHour) + hour.within, 0.0));
      level += hour.rise;
    }
    return totals;
  }

 private:
  struct Hour {
    double rise = 0;    // Of the level, by the hour's end.
    double within = 0;  // What those changes add to the hour itself.
  };

  void step(Instant at, double rise) {
    const Duration offset = at - period_.from;
    Hour& hour = hours_[offset / kHour];
    hour.rise += rise;
    hour.within += rise * seconds_in(kHour - offset % kHour);
  }

  Period period_;
  std::vector<Hour> hours_;
};

// As in Slurm, one that ignores running jobs takes nothing from the cluster's time.
bool takes_time(const Reservation& reservation) {
  return !reservation.has(ReservationFlag::ignore_jobs);
}

class Tally {
 public:
  Tally(Period period, std::vector<Reservation> reservations) : period_(period), unused_(period), wanted_(period) {
    for (Reservation& reservation : reservations) {
      const std::string name = reservation.name;
      reserves_.emplace(name, Reserve{.whole = {.reservation = std::move(reservation)}});
    }
  }

  // The period, and all of each reservation that touches it.
  Period reach() const {
    Period reach = period_;
    for (const auto& [name, reserve] : reserves_) {
      reach = {std::min(reach.from, reserve.period().from), std::max(reach.until, reserve.period().until)};
    }
    return reach;
  }

  // Those of one node must come in order.
  void add_node(const store::NodePeriod& node) {
    const TresList& capacity = node.condition.capacity;
    capacities_[node.node] = capacity;
    if (node.period.until == period_.until) add_count(capacity);
    existed_from_ = std::min(existed_from_, node.period.from);
    add(&ClusterUse::reported, capacity, seconds_in(node.period));
    unused_.add(node.period, cpus_in(capacity));
    if (node.condition.down) add_down_time(node);
  }

  void add_licenses(const std::vector<License>& licenses) {
    if (capacities_.empty()) return;
    const TresList tres = to_tres({}, licenses);
    add_count(tres);
    add(&ClusterUse::reported, tres, seconds_in(Period{existed_from_, period_.until}));
  }

  void add_job(const store::Span& span, std::size_t number, const Charge& charge) {
    if (number == rows_.size()) rows_.push_back({.charge = charge});
    if (const double seconds = seconds_run(span, period_); seconds > 0) {
      ++rows_[number].jobs;
      rows_[number].seconds += seconds;
    }
    const double cpus = cpus_in(charge.tres);
    wanted_.add(in_whole_seconds(span.eligible, span.started), cpus * static_cast<double>(span.copies));
    if (!add_to_reservations(span, charge)) unused_.add(in_whole_seconds(span.started, span.ended), -cpus);
  }

  UsageSummary finish() {
    UsageSummary summary;
    for (UsageRow& row : rows_) {
      add(&ClusterUse::allocated, row.charge.tres, row.seconds);
      if (row.jobs != 0) summary.rows.push_back(std::move(row));
    }
    for (auto& [name, reserve] : reserves_) {
      settle(reserve);
      summary.reservations.push_back(std::move(reserve.whole));
    }
    add_waiting();
    for (auto& [name, total] : totals_) {
      total.tres = name;
      total.reported = std::max(total.reported, total.allocated + total.down + total.planned_down + total.planned);
      if (total.reported > 0) summary.totals.push_back(total);
    }
    return summary;
  }

 private:
  struct Reserve {
    ReservationUse whole;
    TresAmounts used_in_period;

    Period period() const { return whole.reservation.period; }
  };

  void add(double ClusterUse::* part, const TresList& tres, double seconds) {
    for (const auto& [name, count] : tres) {
      totals_[name].*part += static_cast<double>(count) * seconds;
    }
  }

  void add_count(const TresList& tres) {
    for (const auto& [name, count] : tres) {
      totals_[name].count += count;
    }
  }

  // Time that a node is down during its maintenance was planned.
  void add_down_time(const store::NodePeriod& node) {
    const TresList& capacity = node.condition.capacity;
    double seconds = seconds_in(node.period);
    unused_.add(node.period, -cpus_in(capacity));
    for (const auto& [name, reserve] : reserves_) {
      const Reservation& reservation = reserve.whole.reservation;
      if (!takes_time(reservation) || !reservation.has(ReservationFlag::maintenance)) continue;
      if (!reservation.period.overlaps(node.period) || !contains(reservation.nodes, node.node)) continue;
      const Period planned = common(node.period, reservation.period);
      seconds -= seconds_in(planned);
      unused_.add(planned, cpus_in(capacity));
    }
    add(&ClusterUse::down, capacity, std::max(seconds, 0.0));
  }

  // True if the job ran on time that its reservation has taken already.
  bool add_to_reservations(const store::Span& span, const Charge& charge) {
    bool taken = false;
    const auto [first, last] = reserves_.equal_range(charge.reservation);
    for (auto& [name, reserve] : std::ranges::subrange(first, last)) {
      const double whole = seconds_run(span, reserve.period());
      const double in_period = seconds_run(span, common(reserve.period(), period_));
      for (const auto& [tres, count] : charge.tres) {
        amount_entry(reserve.whole.used_seconds, tres) += static_cast<double>(count) * whole;
        amount_entry(reserve.used_in_period, tres) += static_cast<double>(count) * in_period;
      }
      taken = taken || (whole > 0 && takes_time(reserve.whole.reservation));
    }
    return taken;
  }

  // What its jobs left of a reservation was of no use to others either.
  void settle(Reserve& reserve) {
    const Reservation& reservation = reserve.whole.reservation;
    TresList& reserved = reserve.whole.reserved = to_tres({}, reservation.licenses);
    for (const std::string& node : reservation.nodes) {
      for (const auto& [name, count] : capacities_[node]) {
        tres_entry(reserved, name) += count;
      }
    }
    if (!takes_time(reservation)) return;

    const Period held = common(reservation.period, period_);
    const auto part =
        reservation.has(ReservationFlag::maintenance) ? &ClusterUse::planned_down : &ClusterUse::allocated;
    for (const auto& [name, count] : reserved) {
      const double left = static_cast<double>(count) * seconds_in(held) - amount_of(reserve.used_in_period, name);
      totals_[name].*part += std::max(left, 0.0);
    }
    unused_.add(held, -cpus_in(reserved));
  }

  // Hour by hour, as Slurm has it, CPUs that went unused count as planned for the jobs that waited.
  void add_waiting() {
    const std::vector<double> unused = unused_.totals();
    const std::vector<double> wanted = wanted_.totals();
    ClusterUse& cpus = totals_[std::string(kCpuTres)];
    for (std::size_t hour = 0; hour < unused.size(); ++hour) {
      const double planned = std::min(unused[hour], wanted[hour]);
      cpus.planned += planned;
      cpus.overcommitted += wanted[hour] - planned;
    }
  }

  Period period_;
  Instant existed_from_ = Instant::max();
  HourlyLoad unused_;
  HourlyLoad wanted_;
  std::vector<UsageRow> rows_;
  std::map<std::string, ClusterUse> totals_;
  std::map<std::string, TresList> capacities_;
  std::multimap<std::string, Reserve> reserves_;
};

}  // namespace

Result<UsageSummary> tally_usage(store::Store& store, Period period, const std::vector<License>& licenses,
                                 Instant now) {
  period = common(period, {Instant{}, now});
  if (period.from >= period.until) return UsageSummary{};
  auto reservations = store.reservations_during(period);
  TRY(reservations);
  const auto nodes = store.node_periods(period);
  TRY(nodes);

  Tally tally(period, *std::move(reservations));
  for (const store::NodePeriod& node : *nodes) {
    tally.add_node(node);
  }
  tally.add_licenses(licenses);
  TRY(store.for_each_span(tally.reach(), now, [&](const store::Span& span, std::size_t number, const Charge& charge) {
    tally.add_job(span, number, charge);
  }));
  return tally.finish();
}

}  // namespace slipway::controller
