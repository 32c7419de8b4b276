// The frame of `slipway check`, which reads a script as the command that submits it would, with no cluster.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "cli/common/job_script.hpp"
#include "cli/common/options.hpp"

namespace slipway::cli {

struct Finding {
  std::size_t line = 0;  // Zero for the script as a whole.
  std::string problem;
  std::string remedy;
  std::string file;  // Empty for the script itself.
};

struct UnderstoodDirective {
  std::size_t line = 0;
  std::string text;
  std::string file;  // Empty for the script itself.
  std::string note;  // Why it has no effect.
};

struct ScriptReport {
  std::optional<std::vector<UnderstoodDirective>> directives;  // Nothing if it is no script at all.
  std::vector<std::pair<std::string, std::string>> request;
  std::size_t name_width = 0;  // Of the request's column of names.
  std::vector<Finding> warnings;
  std::vector<Finding> errors;
};

struct ScriptDialect {
  std::string_view command;
  bool (*has_directives)(std::string_view script);
  ScriptReport (*check)(const JobScript& script);
};

// A script is in the first of the dialects that it has directives of, or else in the very first.
int check_scripts(std::span<const ScriptDialect> dialects, Arguments arguments);

// Directives are read as if they had plain spaces, but commands are run as they stand.
void check_spaces_in_commands(std::vector<Finding>& findings, std::string_view script);

}  // namespace slipway::cli
