#include "model/ids.hpp"

#include <fmt/core.h>

namespace slipway {

std::string Key::hex() const {
  return fmt::format("{:016x}{:016x}", high, low);
}

}  // namespace slipway
