#include "sched/tally.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace slipway::sched {

Meter::Passage Meter::passage(Duration time) const {
  const double seconds = std::chrono::duration<double>(std::max(time, Duration{0})).count();
  if (half_life_ == Seconds{0} || seconds == 0) return {1, seconds};
  const double mean_life = static_cast<double>(half_life_.count()) / std::numbers::ln2;
  const double lost = -std::expm1(-seconds / mean_life);
  return {1 - lost, lost * mean_life};
}

double Meter::value_at(const Gauge& gauge, Instant now) const {
  const auto [kept, added] = passage(now - as_of_);
  return (gauge.value * kept) + (gauge.rate * added);
}

Meter::Gauge& Meter::gauge_for(const std::string& name) {
  const auto found = std::ranges::find(tres_, name, &Gauge::name);
  return found != tres_.end() ? *found : tres_.emplace_back(Gauge{.name = name});
}

void Meter::advance(Instant now) {
  if (now <= as_of_) return;
  const Passage since = passage(now - as_of_);
  const auto move_on = [&](Gauge& gauge) { gauge.value = (gauge.value * since.kept) + (gauge.rate * since.added); };
  move_on(wall_);
  std::ranges::for_each(tres_, move_on);
  as_of_ = now;
}

void Meter::restore(Instant as_of, double wall_seconds, const TresAmounts& tres_seconds) {
  as_of_ = as_of;
  wall_.value = wall_seconds;
  for (Gauge& gauge : tres_) {
    gauge.value = 0;
  }
  for (const auto& [name, amount] : tres_seconds) {
    gauge_for(name).value = amount;
  }
}

void Meter::add(const Meter& other) {
  wall_.value += other.wall_seconds(as_of_);
  for (const Gauge& gauge : other.tres_) {
    gauge_for(gauge.name).value += other.value_at(gauge, as_of_);
  }
}

void Meter::change_rate(const TresList& tres, double factor, int sign) {
  jobs_ += sign;
  // With no job left, no rounding error may go on accruing.
  const auto change = [&](Gauge& gauge, double count) {
    gauge.rate = jobs_ == 0 ? 0 : std::max(gauge.rate + (sign * factor * count), 0.0);
  };
  change(wall_, 1);
  for (const auto& [name, count] : tres) {
    change(gauge_for(name), static_cast<double>(count));
  }
}

void Meter::refund(const TresList& tres, double factor, Duration time) {
  const double seconds = passage(time).added * factor;
  wall_.value = std::max(wall_.value - seconds, 0.0);
  for (const auto& [name, count] : tres) {
    Gauge& gauge = gauge_for(name);
    gauge.value = std::max(gauge.value - (seconds * static_cast<double>(count)), 0.0);
  }
}

double Meter::tres_seconds(std::string_view name, Instant now) const {
  const auto found = std::ranges::find(tres_, name, &Gauge::name);
  return found == tres_.end() ? 0 : value_at(*found, now);
}

TresAmounts Meter::tres_seconds(Instant now) const {
  TresAmounts amounts;
  for (const Gauge& gauge : tres_) {
    amounts.push_back({gauge.name, value_at(gauge, now)});
  }
  return amounts;
}

std::uint64_t Tally::running_seconds(std::string_view name, Instant now) const {
  // The sums may wrap around, and their difference is right all the same.
  const std::uint64_t left =
      find_tres(tres_due, name).value_or(0) - (find_tres(tres, name).value_or(0) * unix_seconds(now));
  return std::max<std::int64_t>(static_cast<std::int64_t>(left), 0);
}

}  // namespace slipway::sched
