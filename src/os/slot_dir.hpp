#pragma once

#include <string>

namespace slipway::os {

// One shepherd's folder in an agent's spool.
struct SlotDir {
  std::string root;

  std::string socket() const { return root + "/socket"; }
  std::string pid_file() const { return root + "/shepherd.pid"; }
  std::string record() const { return root + "/record"; }  // As in os/sealed_file.hpp.
  std::string script() const { return root + "/slurm_script"; }
};

}  // namespace slipway::os
