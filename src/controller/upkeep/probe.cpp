#include "controller/upkeep/probe.hpp"

#include "net/tls.hpp"
#include "wire/link.hpp"

namespace slipway::controller {
namespace {

constexpr Seconds kProbePatience{5};

Result<std::string> describe_standing(std::string_view bytes) {
  const auto message = wire::decode<wire::ToAgent>(bytes);
  TRY(message);
  const auto* const standing = std::get_if<wire::Standing>(&*message);
  if (standing == nullptr) return fail(Errc::unsupported, "the controller is of another version");
  if (!standing->trouble.empty()) return fail(Errc::unreachable, standing->trouble);
  return standing->leads ? "The controller leads.\n" : "The controller stands by.\n";
}

}  // namespace

Result<std::string> probe(const os::ClusterDir& dir) {
  const auto address = dir.local_controller();
  TRY(address);
  net::EventLoop loop;
  std::unique_ptr<net::Channel> channel;
  Result<std::string> verdict;
  const auto conclude = [&](Result<std::string> outcome) {
    verdict = std::move(outcome);
    loop.stop();
  };

  net::Timer patience(loop);
  patience.set(kProbePatience, [&] { conclude(fail(Errc::unreachable, "the controller does not answer")); });
  net::dial(loop, *address, net::kAnyPeer, std::nullopt, [&](Result<std::unique_ptr<net::Channel>> dialled) {
    if (!dialled) {
      conclude(fail(dialled.error()));
      return;
    }
    channel = *std::move(dialled);
    channel->start(wire::kMaxStrangerBytes,
                   {.on_message = [&](std::string_view bytes) { conclude(describe_standing(bytes)); },
                    .on_close = [&](const std::string& why) { conclude(fail(Errc::unreachable, why)); }});
    channel->send(wire::encode(wire::ToController(wire::AskStanding{})));
  });
  loop.run();
  return verdict;
}

}  // namespace slipway::controller
