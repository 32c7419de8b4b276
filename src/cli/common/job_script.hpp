// A job script's text.
#pragma once

#include <string>
#include <string_view>

#include "base/error.hpp"

namespace slipway::cli {

struct JobScript {
  std::string path;  // Where it was found. Empty for standard input and --wrap.
  std::string text;

  // For messages.
  std::string_view name() const { return path.empty() ? std::string_view("standard input") : path; }
};

// From a file, which is also looked for on PATH, or from standard input if `path` is empty. The text is cleaned.
Result<JobScript> read_job_script(const std::string& path);

// Drops a byte order mark, gives the lines before the first command plain spaces, and turns Windows' and old Macs' line
// ends into Unix's. From the first line that holds a null byte on, the script is taken to be a binary payload, and is
// left alone.
std::string clean_script(std::string_view text);

// The lines before any binary payload.
std::string_view text_part(std::string_view script);

// Neither blank nor a comment.
bool is_command(std::string_view line);

// The lines before the first command.
std::string_view header_of(std::string_view script);

}  // namespace slipway::cli
