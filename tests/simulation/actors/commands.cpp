#include "tests/simulation/actors/commands.hpp"

#include "wire/calls.hpp"
#include "wire/codec.hpp"

namespace slipway::simulation {

void Commands::run(std::string_view title, Caller caller, Request request, OnReply on_reply, Duration life) {
  Dice& dice = world_->dice;
  Machine& machine = dice.pick(*machines_);
  caller.host = machine.plan().name;
  if (life > 0s) caller.process.pid = machine.start_process(life);
  const wire::Call call{.key = {dice.roll(), dice.roll()}, .request = std::move(request)};
  const Duration deadline = world_->now() + dice.one_of({5s, 60s, 60s, kLongestRetry});
  world_->trace("{} on {}: {}", caller.identity.name, caller.host, title);
  ++under_way_;
  send(std::make_shared<Command>(
      Command{std::string(title), &machine, std::move(caller), wire::encode(call), std::move(on_reply), deadline}));
}

void Commands::send(const std::shared_ptr<Command>& command) {
  Agent* const agent = command->machine->agent();
  if (agent == nullptr) {
    hear(command, Error{Errc::unreachable});
    return;
  }
  agent->relay(command->caller, command->call,
               [this, command](const std::string& reply) { hear(command, wire::decode<Reply>(reply).value()); });
}

void Commands::hear(const std::shared_ptr<Command>& command, const Reply& reply) {
  const auto* const error = std::get_if<Error>(&reply);
  if (error == nullptr || (error->code != Errc::unreachable && error->code != Errc::outcome_unknown)) {
    world_->trace("{}: {}", command->title, error ? error->problem : "answered");
    --under_way_;
    if (command->on_reply) command->on_reply(reply);
    return;
  }
  const Duration pause = world_->dice.up_to(1s * std::min(++command->tries, 10U));
  if (world_->now() + pause < command->deadline) {
    world_->after(pause, [this, command] { send(command); });
  } else {
    world_->reach("command given up", command->title);
    --under_way_;
  }
}

}  // namespace slipway::simulation
