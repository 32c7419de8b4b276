#include "cli/common/instants.hpp"

#include <fmt/core.h>

#include <array>
#include <ctime>

#include "base/text.hpp"

namespace slipway::cli {
namespace {

struct Word {
  std::string_view text;
  int value = 0;
};

constexpr std::array kSecondsInUnit{Word{"second", 1}, Word{"minute", 60}, Word{"hour", 3600}, Word{"day", 86400},
                                    Word{"week", 7 * 86400}};
constexpr std::array kNamedHours{Word{"midnight", 0}, Word{"elevenses", 11}, Word{"noon", 12}, Word{"fika", 15},
                                 Word{"teatime", 16}};
constexpr std::array kDaysFromToday{Word{"today", 0}, Word{"tomorrow", 1}};
constexpr std::array kHalvesOfDay{Word{"am", 0}, Word{"pm", 12}};
constexpr std::array kSigns{Word{"+", 1}, Word{"-", -1}};

// Moves through a text. What fails to match leaves the position alone, so that it points at the fault.
class Cursor {
 public:
  explicit Cursor(std::string_view text) : text_(text) {}

  std::size_t position() const { return position_; }
  bool done() const { return position_ == text_.size(); }
  std::size_t digits_ahead() const { return span_of("0123456789"); }
  bool follows_digits(char mark) const { return rest().substr(digits_ahead()).starts_with(mark); }

  void skip(std::string_view characters) { position_ += span_of(characters); }
  void step_back() { --position_; }

  bool take(std::string_view word) {
    if (!equals_ignoring_case(rest().substr(0, word.size()), word)) return false;
    position_ += word.size();
    return true;
  }

  std::optional<int> take_one_of(std::span<const Word> words) {
    for (const Word& word : words) {
      if (take(word.text)) return word.value;
    }
    return std::nullopt;
  }

  // Of at most `width` digits.
  bool take_number(std::size_t width, int least, int most, int& number) {
    const std::size_t length = std::min(width, digits_ahead());
    const auto parsed = parse_number<int>(rest().substr(0, length));
    if (!parsed || *parsed < least || *parsed > most) return false;
    number = *parsed;
    position_ += length;
    return true;
  }

 private:
  std::string_view rest() const { return text_.substr(position_); }
  std::size_t span_of(std::string_view set) const { return std::min(rest().find_first_not_of(set), rest().size()); }

  std::string_view text_;
  std::size_t position_ = 0;
};

struct Date {
  int year = 0;  // Zero if it was left out.
  int month = 0;
  int day = 0;
};

struct TimeOfDay {
  int hour = 0;
  int minute = 0;
  int second = 0;
};

std::optional<Instant> read_offset(Cursor& cursor, Instant now) {
  cursor.skip(" ");
  if (cursor.done()) return now;
  const auto sign = cursor.take_one_of(kSigns);
  cursor.skip(" ");
  int count = 0;
  if (!sign || !cursor.take_number(9, 0, INT32_MAX, count)) return std::nullopt;

  const auto unit = cursor.take_one_of(kSecondsInUnit);
  if (unit) cursor.take("s");
  // Slurm points at the count's last digit for a unit that it does not know.
  if (!unit && !cursor.done()) cursor.step_back();
  const Seconds offset = Seconds{count} * unit.value_or(1);
  if (!cursor.done() || offset > kUnlimited) return std::nullopt;
  return now + *sign * offset;
}

std::optional<TimeOfDay> read_time_of_day(Cursor& cursor) {
  TimeOfDay time;
  if (!cursor.take_number(2, 0, 23, time.hour) || !cursor.take(":") || !cursor.take_number(2, 0, 59, time.minute)) {
    return std::nullopt;
  }
  if (cursor.take(":") && !cursor.take_number(2, 0, 59, time.second)) return std::nullopt;
  cursor.skip(" ");
  const auto half = time.hour <= 12 ? cursor.take_one_of(kHalvesOfDay) : std::nullopt;
  if (half) time.hour = time.hour % 12 + *half;
  return time;
}

std::optional<Date> read_date(Cursor& cursor) {
  Date date;
  const bool year_first = cursor.digits_ahead() == 4 && cursor.follows_digits('-');
  if (year_first && !(cursor.take_number(4, 1970, 9999, date.year) && cursor.take("-"))) return std::nullopt;

  const std::string_view separators = year_first ? "-" : "/.";
  if (!cursor.take_number(2, 1, 12, date.month)) return std::nullopt;
  cursor.skip(separators);
  if (!cursor.take_number(2, 1, 31, date.day)) return std::nullopt;
  if (year_first) return date;

  cursor.skip(separators);
  if (cursor.take_number(2, 0, 99, date.year)) date.year += 2000;
  return date;
}

// A day beyond its month's end runs on into the next month.
Instant local_instant(Date date, TimeOfDay time) {
  std::tm fields{.tm_sec = time.second,
                 .tm_min = time.minute,
                 .tm_hour = time.hour,
                 .tm_mday = date.day,
                 .tm_mon = date.month - 1,
                 .tm_year = date.year - 1900,
                 .tm_isdst = -1};
  return Instant{Seconds{std::mktime(&fields)}};
}

Date local_date(Instant instant, int days_later = 0) {
  const std::time_t seconds = unix_seconds(instant);
  std::tm fields{};
  localtime_r(&seconds, &fields);
  return {fields.tm_year + 1900, fields.tm_mon + 1, fields.tm_mday + days_later};
}

Instant complete(std::optional<Date> date, TimeOfDay time, Instant now, Tense tense) {
  if (!date) {
    const Instant today = local_instant(local_date(now), time);
    return tense == Tense::future && today < now ? local_instant(local_date(now, 1), time) : today;
  }
  if (date->year == 0) {
    date->year = local_date(now).year;
    const bool has_passed = local_instant(*date, time) < now;
    if (tense == Tense::future && has_passed) ++date->year;
    if (tense == Tense::past && local_instant(*date, {}) > now) --date->year;
  }
  return local_instant(*date, time);
}

std::optional<Instant> read_calendar(Cursor& cursor, Instant now, Tense tense) {
  std::optional<Date> date;
  std::optional<TimeOfDay> time;
  do {
    if (const auto days = cursor.take_one_of(kDaysFromToday)) {
      date = local_date(now, *days);
    } else if (const auto hour = cursor.take_one_of(kNamedHours)) {
      time = TimeOfDay{.hour = *hour};
    } else if (cursor.follows_digits(':')) {
      time = read_time_of_day(cursor);
      if (!time) return std::nullopt;
    } else {
      date = date ? std::nullopt : read_date(cursor);
      if (!date) return std::nullopt;
    }
    cursor.skip(" \t-T");
  } while (!cursor.done());
  return complete(date, time.value_or(TimeOfDay{}), now, tense);
}

}  // namespace

Result<Instant> parse_instant(std::string_view text, Instant now, Tense tense) {
  Cursor cursor(text);
  cursor.skip(" \t");
  std::optional<Instant> instant;
  if (cursor.take("uts")) {
    if (const auto seconds = parse_number<std::uint32_t>(text.substr(cursor.position()))) {
      instant = Instant{Seconds{*seconds}};
    }
  } else {
    instant = cursor.take("now") ? read_offset(cursor, now) : read_calendar(cursor, now, tense);
  }
  if (instant) return std::chrono::floor<Seconds>(*instant);
  return fail(Errc::invalid_input, fmt::format("Invalid time specification (pos={}): {}", cursor.position(), text),
              "write a time such as 16:00, now+2hours, tomorrow or 2030-01-20T12:34");
}

}  // namespace slipway::cli
