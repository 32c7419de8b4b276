// Fits text into columns. Widths are as a terminal shows them, and a cut never splits a character.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace slipway::cli::slurm {

enum class Align : std::uint8_t { left, right };

// Pads or cuts `text` to `width`. A width of zero takes it as it is.
void append_fitted(std::string& line, std::string_view text, std::size_t width, Align align);

// "(null)" for the empty text.
std::string or_null(std::string_view text);

}  // namespace slipway::cli::slurm
