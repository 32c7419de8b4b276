// Started by the controller as `slipway-lua serve`, with a socket passed to it, and by `slipway config check`.
#include <fmt/core.h>

#include <string_view>

#include "cli/common/console.hpp"
#include "os/process.hpp"
#include "site/service.hpp"

int main(int argc, char** argv) {
  using namespace slipway;
  const std::string_view action = argc > 1 ? argv[1] : "";
  if (action == "serve" && argc == 2) {
    site::serve(os::Fd(os::kPassedFd));
    return 0;
  }
  if (action != "check" || argc != 3) {
    cli::print_error("slipway-lua runs job_submit.lua for the controller, and is not started by hand");
    return 2;
  }
  const Result<> checked = site::check_syntax(argv[2]);
  if (!checked) cli::print_error(fmt::format("slipway: error: {}", checked.error().problem));
  return checked ? 0 : 1;
}
