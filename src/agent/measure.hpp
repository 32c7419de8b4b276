#pragma once

#include <sys/types.h>

#include "model/requests/step.hpp"

namespace slipway::agent {

// What a shepherd's processes have used so far, by /proc.
Measurement measure_processes(pid_t shepherd);

}  // namespace slipway::agent
