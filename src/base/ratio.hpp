#pragma once

namespace slipway {

// Zero where there is no whole.
template <class Part, class Whole>
constexpr double ratio(Part part, Whole whole) {
  return whole > 0 ? static_cast<double>(part) / static_cast<double>(whole) : 0;
}

}  // namespace slipway
