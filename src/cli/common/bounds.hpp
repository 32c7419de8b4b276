// How much a command reads of what its user gives it. docs/limits.md lists these with the other limits.
#pragma once

#include <cstddef>

#include "model/bounds.hpp"

namespace slipway::cli {

// A file of nodes, or of the commands of tasks.
constexpr std::size_t kMaxListFileBytes = 4 << 20;

inline Result<> check_option_count(std::size_t count) {
  return check_count("a command line or script", count, 10'000, "options");
}

inline Result<> check_column_count(std::size_t count) {
  return check_count("a format", count, 1000, "columns");
}

}  // namespace slipway::cli
