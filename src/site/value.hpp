// Values as a script sees them, and Slurm's marks for those that are missing.
#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

namespace slipway::site {

using Nil = std::monostate;
using Value = std::variant<Nil, double, std::string>;

using Record = std::vector<std::pair<std::string_view, Value>>;

constexpr double kNoVal16 = 0xFFFE;
constexpr double kNoVal = 0xFFFFFFFE;
constexpr double kInfinite = 0xFFFFFFFF;
constexpr double kNoVal64 = 0x1p64;  // As near as a double comes, which is all that Slurm's scripts get.
constexpr double kMemPerCpu = 0x1p63;
constexpr double kNiceOffset = 0x1p31;

template <class Number>
Value number(Number value) {
  return static_cast<double>(value);
}

// Slurm has nil for an empty text.
inline Value text(std::string value) {
  return value.empty() ? Value() : Value(std::move(value));
}

}  // namespace slipway::site
