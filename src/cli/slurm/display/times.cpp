#include "cli/slurm/display/times.hpp"

#include <fmt/compile.h>

#include <array>
#include <cerrno>
#include <ctime>

#include "cli/common/console.hpp"
#include "os/host.hpp"
#include "os/local_time.hpp"

namespace slipway::cli::slurm {
namespace {

std::tm local_time(Instant instant) {
  const std::time_t seconds = unix_seconds(instant);
  std::tm parts{};
  ::localtime_r(&seconds, &parts);
  return parts;
}

std::string with_format(Instant instant, const char* format) {
  const std::tm parts = local_time(instant);
  std::array<char, 256> text{};
  return {text.data(), std::strftime(text.data(), text.size(), format, &parts)};
}

std::chrono::days local_day(Instant instant) {
  return std::chrono::floor<std::chrono::days>(instant.time_since_epoch() + os::utc_offset(instant));
}

const char* relative_format(Instant instant, Instant now) {
  const auto days_ahead = (local_day(instant) - local_day(now)).count();
  if (days_ahead == -1) return "Ystday %H:%M";
  if (days_ahead == 0) return "%H:%M:%S";
  if (days_ahead == 1) return "Tomorr %H:%M";
  if (days_ahead > 1 && days_ahead < 7) return "%a %H:%M";
  return local_time(instant).tm_year == local_time(now).tm_year ? "%-d %b %H:%M" : "%-d %b %Y";
}

std::string chosen_style() {
  std::string style = os::environment_variable("SLURM_TIME_FORMAT").value_or("");
  if (style == "relative" || style.contains('%')) return style;
  if (!style.empty() && style != "standard") {
    print_error(fmt::format("{}: error: invalid SLURM_TIME_FORMAT = '{}'", program_invocation_short_name, style));
  }
  return "standard";
}

}  // namespace

std::string short_duration(Seconds duration) {
  if (duration == Seconds{0}) return "0:00";  // Of every waiting job.
  if (duration >= std::chrono::days{1}) return format_duration(duration);
  const std::chrono::hh_mm_ss parts{duration};
  if (duration < std::chrono::hours{1}) {
    return fmt::format(FMT_COMPILE("{}:{:02}"), parts.minutes().count(), parts.seconds().count());
  }
  return fmt::format(FMT_COMPILE("{}:{:02}:{:02}"), parts.hours().count(), parts.minutes().count(),
                     parts.seconds().count());
}

std::string styled_time(Instant instant, const std::string& style, Instant now) {
  if (style == "standard") return format_instant(instant);
  return with_format(instant, style == "relative" ? relative_format(instant, now) : style.c_str());
}

std::string time_text(std::optional<Instant> instant, std::string_view absent) {
  if (!instant) return std::string(absent);
  static const std::string style = chosen_style();
  return styled_time(*instant, style, os::now());
}

std::string time_stamp(Instant instant) {
  return with_format(instant, "%a %b %d %H:%M:%S %Y");
}

}  // namespace slipway::cli::slurm
