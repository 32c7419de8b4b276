// slipway-lua: the site's script runs in a process of its own, so that the controller can end it whatever it is doing.
#pragma once

#include <string>

#include "os/fd.hpp"

namespace slipway::site {

// Answers the controller until it hangs up.
void serve(const os::Fd& controller);

// Runs nothing.
Result<> check_syntax(const std::string& path);

}  // namespace slipway::site
