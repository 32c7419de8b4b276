#pragma once

#include "model/requests.hpp"
#include "tests/simulation/hosts/machine.hpp"

namespace slipway::simulation {

// Runs commands as Client does: through one host's agent, and again with the same key until there is an answer.
class Commands {
 public:
  // Is not called for a command that gives up.
  using OnReply = std::function<void(const Reply& reply)>;

  Commands(World& world, Machines& machines) : world_(&world), machines_(&machines) {}

  // `life` is how long its process stays, which matters to an interactive job and to a step.
  void run(std::string_view title, Caller caller, Request request, OnReply on_reply = {}, Duration life = 0s);

  bool are_all_done() const { return under_way_ == 0; }

 private:
  struct Command {
    std::string title;
    Machine* machine = nullptr;
    Caller caller;
    std::string call;
    OnReply on_reply;
    Duration deadline{0};
    std::uint32_t tries = 0;
  };

  void send(const std::shared_ptr<Command>& command);
  void hear(const std::shared_ptr<Command>& command, const Reply& reply);

  World* world_;
  Machines* machines_;
  std::uint32_t under_way_ = 0;
};

}  // namespace slipway::simulation
