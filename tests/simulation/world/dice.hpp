#pragma once

#include <cstdint>
#include <initializer_list>
#include <iterator>

#include "base/time.hpp"

namespace slipway::simulation {

// SplitMix64. The standard library's distributions differ between its versions, and a seed must mean the same anywhere.
class Dice {
 public:
  explicit Dice(std::uint64_t seed) : state_(seed) {}

  std::uint64_t roll() {
    std::uint64_t bits = state_ += 0x9e3779b97f4a7c15;
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
    return bits ^ (bits >> 31);
  }

  std::uint32_t below(std::size_t bound) { return roll() % bound; }
  std::uint32_t from(std::uint32_t least, std::uint32_t most) { return least + below(most - least + 1); }
  Duration up_to(Duration most) { return Duration{roll() % (most.count() + 1)}; }
  bool chance(double odds) { return static_cast<double>(roll() >> 11) * 0x1p-53 < odds; }
  bool one_in(std::uint32_t count) { return below(count) == 0; }

  // Odds to keep for a whole run. Half are zero, since a bug that needs much of one thing is hidden by the others.
  double odds_up_to(double most) { return one_in(2) ? 0 : most / from(1, 4); }

  template <class Value>
  Value one_of(std::initializer_list<Value> values) {
    return pick(values);
  }

  auto& pick(auto& range) { return *std::next(std::begin(range), below(std::size(range))); }

 private:
  std::uint64_t state_;
};

}  // namespace slipway::simulation
