#pragma once

#include <optional>

#include "model/requests.hpp"
#include "store/store.hpp"

namespace slipway::controller {

// Turns requests away, with the reason, while the store's file is in no state to take them. Queries always pass.
class Intake {
 public:
  explicit Intake(const store::Location& store) : file_(store.is_server() ? "" : store.path) {}

  // Reads the whole of a small file. If that is damaged it gets no new jobs, and the old ones go on as far as they can.
  void examine(store::Store& store);

  // A commit waits to be tried again, and all that would go into the next one would wait as long.
  void stall(const Error& cause);
  void resume();

  std::optional<Error> objection(const Request& request, std::size_t bytes);

 private:
  bool is_short_of_room(std::size_t bytes);

  std::string file_;
  std::optional<Error> damage_;
  std::optional<Error> stall_;
  DiskSpace disk_;
  Duration measured_at_{0};
  bool was_short_of_room_ = false;
};

}  // namespace slipway::controller
