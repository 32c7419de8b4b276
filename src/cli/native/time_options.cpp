#include "cli/native/time_options.hpp"

#include <fmt/core.h>

#include "cli/common/instants.hpp"
#include "os/host.hpp"

namespace slipway::cli::native {
namespace {

Failure not_a_time(std::string_view text, std::string_view forms) {
  return fail(Errc::invalid_input, fmt::format("'{}' is not a time", text), fmt::format("write {}", forms));
}

}  // namespace

Result<Instant> parse_past_time(std::string_view text) {
  const auto instant = parse_instant(text, os::now(), Tense::past);
  if (!instant) return not_a_time(text, "YYYY-MM-DD[THH:MM], HH:MM, today or now-2hours");
  return *instant;
}

Result<Seconds> parse_length_of_time(std::string_view text) {
  const auto length = parse_duration(text);
  if (!length) return not_a_time(text, "MINUTES, MM:SS, HH:MM:SS or DAYS-HH");
  return *length;
}

}  // namespace slipway::cli::native
