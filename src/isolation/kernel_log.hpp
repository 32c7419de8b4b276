#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "os/fd.hpp"

namespace slipway::isolation {

// A cgroup only counts its kills for memory. The kernel's log names the victims, though not all where there are many.
class KernelLog {
 public:
  // Passes over all that has been logged so far.
  void skip_to_end();

  // The first since then in the cgroup with that folder, as "python (pid 4711)". None if we may not read the log.
  std::optional<std::string> first_victim_in(std::string_view folder) const;

 private:
  std::optional<os::Fd> log_;  // Once opening it has been tried.
};

// The same, of one record of the log.
std::optional<std::string> victim_in(std::string_view folder, std::string_view record);

}  // namespace slipway::isolation
