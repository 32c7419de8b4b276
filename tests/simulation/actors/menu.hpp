#pragma once

#include <functional>
#include <vector>

#include "tests/simulation/world/dice.hpp"

namespace slipway::simulation {

// Things to do at random, of which each seed keeps only some.
class Menu {
 public:
  using Deed = std::function<void()>;

  explicit Menu(Dice& dice) : dice_(&dice) {}

  void always(std::size_t weight, const Deed& deed) { deeds_.insert(deeds_.end(), weight, deed); }

  void maybe(std::size_t weight, const Deed& deed) {
    if (dice_->one_in(2)) always(weight, deed);
  }

  void do_one() {
    if (!deeds_.empty()) dice_->pick(deeds_)();
  }

 private:
  Dice* dice_;
  std::vector<Deed> deeds_;
};

}  // namespace slipway::simulation
