#pragma once

#include <string>

#include "base/error.hpp"

namespace slipway::store {

// Every kind of damage has this code, and this remedy.
inline Failure damaged(std::string problem) {
  return fail(Errc::invalid_input, std::move(problem),
              "stop the controller, and bring back a backup with 'slipway restore FILE'");
}

inline bool is_damage(const Error& error) {
  return error.code == Errc::invalid_input;
}

// Nothing was written, and the same commit may succeed later.
inline Failure no_room_for(const std::string& path) {
  return fail(Errc::too_large, "the disk under " + path + " is full", "free some space there");
}

inline bool is_want_of_room(const Error& error) {
  return error.code == Errc::too_large;
}

}  // namespace slipway::store
