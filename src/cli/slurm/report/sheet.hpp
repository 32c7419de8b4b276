// How sreport prints: its headings, columns and formats of time.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cli/slurm/listing/columns.hpp"
#include "model/requests/history.hpp"

namespace slipway::cli::slurm::report {

// Whether `word` begins `name`, in any case, with at least that many letters.
bool shortens(std::string_view word, std::string_view name, std::size_t least = 1);

// A resource's units times seconds, and what it is a percentage of.
struct Amount {
  double seconds = 0;
  double whole = 0;
};

struct TimeFormat {
  std::string_view unit = "Minutes";  // Empty for a percentage alone.
  double seconds_per_unit = 60;
  bool with_percent = false;

  static std::optional<TimeFormat> parse(std::string_view name);

  std::string title() const;
  std::string text(Amount amount) const;
  bool shows_both() const { return with_percent && !unit.empty(); }
};

struct Style {
  TimeFormat time;
  bool no_header = false;
  std::optional<Delimiter> delimiter;
};

// Each report sets what its fields need.
struct Line {
  std::string cluster;
  std::string account;
  std::string user;
  std::string wckey;
  std::string tres;
  std::uint64_t count = 0;
  Amount used;
  Amount energy;  // Nothing measures it.
  Amount down;
  Amount planned_down;
  Amount idle;
  Amount planned;
  Amount overcommitted;
  Amount reported;
  const Reservation* reservation = nullptr;
};

struct Field {
  std::string_view name;  // For format=.
  std::string_view label;
  int width = 0;  // For an amount, the least.
  std::string (*text)(const Line& line) = nullptr;
  Amount Line::* amount = nullptr;
};

// Cell by cell, for a report that has columns of its own to add.
struct Sheet {
  struct Column {
    std::string label;
    int width = 0;  // Negative to align left.
  };

  std::vector<Column> columns;
  std::vector<std::vector<std::string>> rows;
};

// `entries` are as "Login" or "Acc%30". One that is none of the `fields` is left out, and added to `unknown`.
Sheet lay_out(const std::vector<Line>& lines, std::span<const Field> fields, const std::vector<std::string>& entries,
              const TimeFormat& time, std::vector<std::string>& unknown);

Result<> print_sheet(const Sheet& sheet, const std::vector<std::string>& title, const Style& style);

}  // namespace slipway::cli::slurm::report
