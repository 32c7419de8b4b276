// Commands from standard input, as scontrol and sacctmgr read them.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "cli/common/options.hpp"

namespace slipway::cli::slurm::control {

// Without its end. None once the input has ended.
std::optional<std::string> read_line();

// Prompts for lines, and gives the words of each to `obey` until it returns false.
void hold_dialogue(std::string_view program, const std::function<bool(Arguments words)>& obey);

}  // namespace slipway::cli::slurm::control
