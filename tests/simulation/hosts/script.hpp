#pragma once

#include <optional>
#include <string>

#include "base/text.hpp"
#include "tests/simulation/world/world.hpp"

namespace slipway::simulation {

// What a job's script does. It travels as the script's text, so a shepherd knows only what really reached it.
struct Plot {
  std::uint32_t serial = 0;
  Duration length{0};
  int first_exit_code = 0;  // Later attempts succeed.

  std::string to_script() const { return fmt::format("{} {} {}", serial, length.count(), first_exit_code); }

  static std::optional<Plot> of(std::string_view script) {
    const auto words = split(script, ' ');
    if (words.size() != 3) return std::nullopt;
    return Plot{parse_number<std::uint32_t>(words[0]).value(), Duration{parse_number<std::int64_t>(words[1]).value()},
                parse_number<int>(words[2]).value()};
  }
};

}  // namespace slipway::simulation
