#pragma once

#include <cstdint>
#include <string_view>

#include "base/error.hpp"
#include "base/time.hpp"

namespace slipway::cli {

// Which way a time with no date, or a date with no year, is taken from the present.
enum class Tense : std::uint8_t {
  future,  // Its next occurrence.
  past,    // Today's, or the latest such date.
};

// In the local time zone:
//   now, now+90, now-2hours (seconds to weeks)       utsSECONDS since 1970
//   a date, a time of day, or both in either order, parted by T, a dash or spaces
//     dates   YYYY-MM-DD, MM/DD[/YY], MM.DD[.YY], MMDD[YY], today, tomorrow
//     times   HH:MM[:SS] [AM|PM], midnight, elevenses, noon, fika, teatime
// The problem is Slurm's line: "Invalid time specification (pos=N): TEXT".
Result<Instant> parse_instant(std::string_view text, Instant now, Tense tense);

}  // namespace slipway::cli
