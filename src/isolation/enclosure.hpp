// Confines processes with whatever this machine has: cgroup v2, v1, a mixture, or nothing.
// Enclosures nest. A job's is made beneath the agent's ground, and those of its steps and visits beneath the job's. A
// location is text that names one in every hierarchy; another process can use it, also after a restart.
#pragma once

#include <sys/types.h>

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/error.hpp"
#include "base/units.hpp"

namespace slipway::isolation {

struct Ground {
  std::string location;
  std::vector<std::string> enforced;  // Of "memory", "cpus" and "devices".
  std::string problem;                // Why the others are not.
};

// For an agent, before it starts any shepherd. Only touches the agent's own cgroups and what is beneath them.
Ground prepare_ground();

std::string location_within(const std::string& parent, const std::string& name);

// Each is also bound by the enclosures around it. A limit that cannot be enforced here is passed over.
struct Limits {
  std::optional<Mebibytes> memory;
  std::vector<std::uint32_t> cpus;          // By the operating system's numbers. Empty for any.
  std::vector<std::string> denied_devices;  // Device files.
};

// Holds one run at a time. Making cgroups costs as much as starting a process, so they are used again when clean.
class Enclosure {
 public:
  explicit Enclosure(const std::string& location);
  ~Enclosure();  // Leaves the cgroups be.

  // Readies it for the next run, with nothing left of the last one.
  Result<> prepare(const Limits& limits);

  // Like ::fork(), and the child must still call enter(). With cgroup v2 it saves that call several milliseconds.
  pid_t fork() const;

  // For a child that has just been forked and is still privileged.
  Result<> enter() const;
  // The same for another process, with all its threads.
  Result<> take_in(pid_t pid) const;

  // These two reach the enclosures within it too, and return false where the machine cannot do it.
  bool freeze(bool frozen) const;
  bool kill() const;

  // Since prepare(): whether the kernel has killed, for memory, a process that entered this very enclosure.
  bool killed_for_memory() const;
  // Its name and id, if the kernel's log tells. Can be asked once.
  std::optional<std::string> first_killed_for_memory() const;
  // The kernel's own figure since prepare(), with the enclosures within it.
  std::optional<Mebibytes> peak_memory() const;

  // Kills what is in it, and removes it with those within it.
  void destroy();

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace slipway::isolation
