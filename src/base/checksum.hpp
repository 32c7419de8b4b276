#pragma once

#include <cstdint>
#include <string_view>

namespace slipway {

// FNV-1a. It is in files, so it must never change. It shows accidents, and is no proof against design.
constexpr std::uint64_t checksum(std::string_view bytes) {
  std::uint64_t hash = 0xcbf29ce484222325;
  for (const char c : bytes) {
    hash = (hash ^ static_cast<unsigned char>(c)) * 0x100000001b3;
  }
  return hash;
}

}  // namespace slipway
