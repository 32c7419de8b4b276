// The small steps by which a node's status changes.
#pragma once

#include "core/state.hpp"

namespace slipway::core {

inline const Identity kSystem{.name = "slipway"};

void set_reason(NodeStatus& status, std::string reason, const Identity& who, Instant now);

// The second is for a change that may let a job start.
void record(State& state, sched::NodeIndex index);
void save(State& state, sched::NodeIndex index);

void tell(State& state, sched::NodeIndex index, std::string_view kind, std::string text);
void drain(State& state, sched::NodeIndex index, std::string reason);

}  // namespace slipway::core
