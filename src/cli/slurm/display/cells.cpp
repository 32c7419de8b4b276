#include "cli/slurm/display/cells.hpp"

#include "cli/common/unicode.hpp"

namespace slipway::cli::slurm {

void append_fitted(std::string& line, std::string_view text, std::size_t width, Align align) {
  if (width == 0) {
    line += text;
    return;
  }
  if (text.size() > width) text = start_within(text, width);
  const std::size_t padding = width - display_width(text);
  const std::size_t start = line.size() + (align == Align::right ? padding : 0);
  line.append(padding + text.size(), ' ');
  text.copy(&line[start], text.size());
}

std::string or_null(std::string_view text) {
  return std::string(text.empty() ? "(null)" : text);
}

}  // namespace slipway::cli::slurm
