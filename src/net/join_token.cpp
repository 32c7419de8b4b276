#include "net/join_token.hpp"

#include <fmt/core.h>

#include "base/text.hpp"
#include "os/host.hpp"

namespace slipway::net {
namespace {

constexpr std::string_view kPrefix = "slipway1";

}  // namespace

JoinToken JoinToken::generate(std::string fingerprint) {
  const Key key = os::random_key();
  return {std::move(fingerprint), key.hex()};
}

Result<JoinToken> JoinToken::parse(std::string_view text) {
  const auto parts = split(trim(text), '-');
  if (parts.size() != 3 || parts[0] != kPrefix || parts[1].size() != 64 || parts[2].size() != 32) {
    return fail(Errc::invalid_input, "that is not a join token", "pass the whole line that 'slipway token' printed");
  }
  return JoinToken{std::string(parts[1]), std::string(parts[2])};
}

std::string JoinToken::to_string() const {
  return fmt::format("{}-{}-{}", kPrefix, fingerprint, secret);
}

}  // namespace slipway::net
