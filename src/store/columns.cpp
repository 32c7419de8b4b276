#include "store/columns.hpp"

#include <fmt/core.h>

#include "base/checksum.hpp"

namespace slipway::store {

std::string key_name(std::string_view name) {
  if (name.size() <= kIndexedBytes) return std::string(name);
  return fmt::format("{}{:016x}", name.substr(0, kIndexedBytes), checksum(name));
}

}  // namespace slipway::store
