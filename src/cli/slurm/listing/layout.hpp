// The languages of -o, -O and -S, which squeue and sinfo share.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.hpp"
#include "cli/slurm/display/cells.hpp"

namespace slipway::cli::slurm {

struct ColumnSpec {
  std::string field;      // A letter or a name.
  std::size_t width = 0;  // Zero for as wide as the value.
  Align align = Align::left;
  std::string suffix;
  std::string if_unknown;  // Printed in place of the column and its suffix, if there is no such field.
};

struct Layout {
  bool by_letter = true;
  std::string prefix;
  std::vector<ColumnSpec> columns;
};

// -o: "%.18i %j|". Any text is a layout.
Layout parse_letters(std::string_view format);

// -O: "JobID:.18 ,Name:|,State".
Layout parse_names(std::string_view format);

// Fails if it has too many columns, in the words of that program.
Result<> check_layout(const Layout& layout, std::string_view program);

struct SortKey {
  std::string field;
  bool descending = false;
};

// "P,-t", "+j,-i" or "SubmitTime". Letters need no commas between them, so a word is taken as a name only if `is_name`.
std::vector<SortKey> parse_sort_keys(std::string_view list, bool (*is_name)(std::string_view word));

}  // namespace slipway::cli::slurm
