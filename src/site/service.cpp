#include "site/service.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>

#include <csignal>
#include <cstdio>

#include "os/files.hpp"
#include "os/frames.hpp"
#include "site/script.hpp"

namespace slipway::site {
namespace {

// The controller sets the limits. This one only has to be long.
constexpr Seconds kPatience{3600};

// The controller keeps the time, so without it a script that is stuck would be for ever, and so would its commands.
void die_with_controller() {
  ::signal(SIGHUP, [](int /*signal*/) { ::kill(0, SIGKILL); });
  ::prctl(PR_SET_PDEATHSIG, SIGHUP);
}

wire::Ruling answer(Script& script, std::string_view bytes) {
  auto message = wire::decode<wire::ToSite>(bytes);
  if (!message) return {message.error()};
  if (auto* const question = std::get_if<wire::SiteQuestion>(&*message)) return script.rule_on(std::move(*question));
  const Result<> briefed = script.brief(std::get<wire::SiteBriefing>(*std::move(message)));
  return briefed ? wire::Ruling() : wire::Ruling{briefed.error()};
}

}  // namespace

void serve(const os::Fd& controller) {
  die_with_controller();
  ::fcntl(controller.get(), F_SETFD, FD_CLOEXEC);
  Script script;
  while (true) {
    pollfd watched{.fd = controller.get(), .events = POLLIN};
    ::poll(&watched, 1, -1);
    const auto message = os::receive_frame(controller.get(), UINT32_MAX, kPatience);
    if (!message) return;
    const wire::Ruling ruling = answer(script, *message);
    std::fflush(nullptr);
    if (!os::send_frame(controller.get(), wire::encode(ruling), kPatience)) return;
  }
}

Result<> check_syntax(const std::string& path) {
  const auto source = os::read_file(path);
  TRY(source);
  return Lua(SIZE_MAX).compile(*source, os::name_of(path));
}

}  // namespace slipway::site
