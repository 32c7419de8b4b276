// Taking nodes out of service and back: drains, the jobs that are held for them, and reboots.
#pragma once

#include "core/state.hpp"
#include "model/caller.hpp"
#include "model/requests.hpp"

namespace slipway::core {

// All but `request.settings`, which is a change of the configuration.
Result<Done> update_nodes(State& state, const Caller& caller, const UpdateNodes& request);

// Tells the nodes that have become idle to reboot, and gives up on those that have not come back.
void follow_reboots(State& state);
std::optional<Instant> next_reboot_timeout(const State& state);

// A node that was told to reboot has done so if its agent is a new one. Otherwise it may not have heard.
void follow_reboot_on_return(State& state, sched::NodeIndex index, bool is_new_agent);

void reboot_failed(State& state, const std::string& node, Instant issued, const std::string& why);

}  // namespace slipway::core
