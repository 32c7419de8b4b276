#include "cli/slurm/submit/script.hpp"

#include <fmt/core.h>

#include "base/saved_text.hpp"
#include "base/text.hpp"

namespace slipway::cli::slurm {
namespace {

Result<> check_interpreter_line(std::string_view text) {
  if (text.empty()) return fail(Errc::invalid_input, "Batch script is empty!");
  if (trim(text).empty()) return fail(Errc::invalid_input, "Batch script contains only whitespace!");
  if (text.starts_with("#!")) return {};

  if (is_utf16(text)) return check_is_text(text);
  return fail(Errc::invalid_input,
              "This does not look like a batch script.  The first\n"
              "line must start with #! followed by the path to an interpreter.\n"
              "For instance: #!/bin/sh",
              "make #!/bin/bash the very first line");
}

// A payload comes after the commands that unpack it. A null byte before them would hide the directives that follow.
Result<> check_null_bytes(std::string_view text) {
  if (!text.contains('\0')) return {};
  const auto lines = split(text_part(text), '\n');
  if (std::ranges::any_of(lines, is_command)) return {};
  return fail(Errc::invalid_input, "The Slurm controller does not allow scripts that\ncontain a NULL character '\\0'.",
              fmt::format("remove the null byte from line {}", lines.size()));
}

}  // namespace

Result<> check_script_text(std::string_view text) {
  TRY(check_interpreter_line(text));
  return check_null_bytes(text);
}

Result<JobScript> load_script(const std::string& path) {
  auto script = read_job_script(path);
  TRY(script);
  TRY(check_script_text(script->text));
  return script;
}

JobScript wrap_command(std::string_view command) {
  return {.text = fmt::format("#!/bin/sh\n# This script was created by sbatch --wrap.\n\n{}\n", command)};
}

}  // namespace slipway::cli::slurm
