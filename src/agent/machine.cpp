#include "agent/machine.hpp"

#include <fmt/core.h>
#include <sys/utsname.h>

#include "base/version.hpp"
#include "os/host.hpp"

namespace slipway::agent {

NodeFacts describe_machine() {
  utsname system{};
  ::uname(&system);

  return NodeFacts{
      .architecture = system.machine,
      .operating_system = fmt::format("{} {} {}", system.sysname, system.release, system.version),
      .agent_version = std::string(product_version()),
      .booted = os::now() - os::uptime(),
      .agent_started = os::now(),
  };
}

}  // namespace slipway::agent
