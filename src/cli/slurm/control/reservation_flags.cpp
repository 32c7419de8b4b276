#include "cli/slurm/control/reservation_flags.hpp"

#include <fmt/core.h>

#include <array>
#include <variant>

#include "base/overloaded.hpp"
#include "cli/slurm/control/keywords.hpp"

namespace slipway::cli::slurm::control {
namespace {

struct FlagWord {
  std::string_view shown;  // Empty for another name of the row before.
  Keyword keyword;         // Empty for a flag that is only shown.
  std::variant<ReservationFlag, Recurrence> meaning;
  bool can_be_cleared = true;
};

// In the order in which Slurm shows them.
constexpr auto kFlagWords = std::to_array<FlagWord>({
    {"MAINT", {"MAINTENANCE", 3}, ReservationFlag::maintenance},
    {"FLEX", {"FLEX", 1}, ReservationFlag::flex},
    {"OVERLAP", {"OVERLAP", 1}, ReservationFlag::overlap, false},
    {"IGNORE_JOBS", {"IGNORE_JOBS", 1}, ReservationFlag::ignore_jobs},
    {"HOURLY", {"HOURLY", 1}, Recurrence::hourly},
    {"DAILY", {"DAILY", 1}, Recurrence::daily},
    {"WEEKDAY", {"WEEKDAY", 1}, Recurrence::weekdays},
    {"WEEKEND", {"WEEKEND", 1}, Recurrence::weekends},
    {"WEEKLY", {"WEEKLY", 1}, Recurrence::weekly},
    {"SPEC_NODES", {"", 1}, ReservationFlag::named_nodes},
    {"ALL_NODES", {"", 1}, ReservationFlag::all_nodes},
    {"ANY_NODES", {"ANY_NODES", 1}, ReservationFlag::any_nodes},
    {"", {"LICENSE_ONLY", 1}, ReservationFlag::any_nodes},
    {"STATIC", {"STATIC_ALLOC", 1}, ReservationFlag::static_nodes},
    {"PART_NODES", {"PART_NODES", 2}, ReservationFlag::partition_nodes},
    {"NO_HOLD_JOBS_AFTER_END", {"NO_HOLD_JOBS_AFTER_END", 1}, ReservationFlag::no_hold_after_end, false},
    {"MAGNETIC", {"MAGNETIC", 3}, ReservationFlag::magnetic},
});

constexpr auto kUnsupportedFlags = std::to_array<Keyword>(
    {{"FIRST_CORES", 2}, {"PURGE_COMP", 2}, {"REPLACE", 1}, {"REPLACE_DOWN", 8}, {"TIME_FLOAT", 1}});

Failure refuse_flag(std::string_view name, std::string_view list) {
  for (const Keyword& flag : kUnsupportedFlags) {
    if (flag.matches(Assignment(name).key)) {
      return fail(Errc::invalid_input, fmt::format("The flag {} is not supported", flag.name));
    }
  }
  return fail(Errc::invalid_input, fmt::format("Error parsing flags {}", list),
              "the usual ones are MAINT, IGNORE_JOBS, OVERLAP, DAILY and WEEKLY");
}

Result<> apply_word(ReservationUpdate& update, const FlagWord& word, bool clears) {
  if (const auto* const flag = std::get_if<ReservationFlag>(&word.meaning)) {
    (clears ? update.flags_cleared : update.flags_set).push_back(*flag);
    return {};
  }
  const Recurrence given = std::get<Recurrence>(word.meaning);
  std::optional<Recurrence>& recurrence = clears ? update.recurrence_dropped : update.recurrence;
  if (recurrence.value_or(given) != given) {
    return fail(Errc::invalid_input, "Only one of HOURLY, DAILY, WEEKDAY, WEEKEND and WEEKLY may be given");
  }
  recurrence = given;
  return {};
}

}  // namespace

Result<> apply_reservation_flags(ReservationUpdate& update, std::string_view list) {
  for (const std::string& entry : split_list(list)) {
    const bool clears = entry.starts_with('-');
    const std::string name = entry.substr(clears || entry.starts_with('+') ? 1 : 0);
    const FlagWord* const word = find_keyword(kFlagWords, name);
    if (!word || (clears && !word->can_be_cleared)) return refuse_flag(name, list);
    TRY(apply_word(update, *word, clears));
  }
  return {};
}

std::string reservation_flags_text(const Reservation& reservation) {
  const Overloaded applies{[&](ReservationFlag flag) { return reservation.has(flag); },
                           [&](Recurrence recurrence) { return reservation.recurrence == recurrence; }};
  std::vector<std::string> names;
  for (const FlagWord& word : kFlagWords) {
    if (!word.shown.empty() && std::visit(applies, word.meaning)) names.emplace_back(word.shown);
  }
  return join(names, ",");
}

}  // namespace slipway::cli::slurm::control
