// The -o of sacct and sstat, and the lines that it makes.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.hpp"

namespace slipway::cli::slurm {

// What becomes of a value that is wider than its column.
enum class Overflow : std::uint8_t {
  mark,      // It is cut, and ends in a plus.
  cut,       // It is cut.
  spill,     // It is printed whole.
  exponent,  // It is a number, and is printed as 1.4688e+03.
};

struct Heading {
  std::string_view name;
  int width = 0;  // Negative to align left.
  Overflow overflow = Overflow::mark;
};

// For -p and -P, where values are neither padded nor cut.
struct Delimiter {
  std::string text;
  bool ends_line = false;
};

class Columns {
 public:
  // "JobID,JobName%30,State%-16" or "all". A name may be cut short, and in any case. The problem is in Slurm's words.
  static Result<Columns> parse(std::string_view list, std::span<const Heading> known,
                               std::optional<Delimiter> delimiter);

  std::string header() const;

  // `text_of` is given a position in `known`.
  std::string line(const std::function<std::string(std::size_t field)>& text_of) const;

 private:
  struct Column : Heading {
    std::size_t field = 0;
  };

  Result<> add(std::string_view entry, std::span<const Heading> known);
  std::string make_line(const auto& text_of, std::optional<Overflow> overflow) const;

  std::vector<Column> columns_;
  std::optional<Delimiter> delimiter_;
};

// For --helpformat.
std::string list_field_names(std::span<const Heading> known, std::size_t width = 19);

// Setters for -o, which may be repeated, and for -p and -P.
template <class State>
Result<> add_columns(State& state, std::string_view list) {
  state.format.append(",").append(list);
  return {};
}

template <bool EndsLine, class State>
Result<> part_columns(State& state, std::string_view /*value*/) {
  state.delimiter = {"|", EndsLine};
  return {};
}

}  // namespace slipway::cli::slurm
