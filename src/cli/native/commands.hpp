// The subcommands of `slipway`. Each takes the arguments after its name, and returns the exit status.
#pragma once

#include "cli/common/options.hpp"

namespace slipway::cli::native {

int up(Arguments arguments);
int down(Arguments arguments);
int status(Arguments arguments);
int token(Arguments arguments);
int config(Arguments arguments);
int attach(Arguments arguments);
int logs(Arguments arguments);
int simulate(Arguments arguments);
int why(Arguments arguments);

}  // namespace slipway::cli::native
