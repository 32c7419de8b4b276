#include "tests/simulation/hosts/agent.hpp"

#include <utility>

#include "base/overloaded.hpp"
#include "tests/simulation/hosts/machine.hpp"
#include "wire/codec.hpp"

namespace slipway::simulation {
namespace {

// Always the same, so that a shepherd's reports keep their order.
constexpr Duration kShepherdsDelay = 200us;

std::string encoded_error(Errc code) {
  return wire::encode(Reply(Error{code}));
}

}  // namespace

Agent::Agent(Stage& stage, Machine& machine)
    : stage_(&stage),
      world_(&stage.world),
      machine_(&machine),
      spool_(&machine.spool()),
      facts_(machine.facts()),
      timers_(stage.world) {
  spool_->tell_agent = [this](node::Slot slot, std::string record) {
    timers_.after(kShepherdsDelay, [this, slot, record = std::move(record)] {
      if (!spool_->slots.contains(slot)) return;
      carry_out(runs_.shepherd_reported(slot, wire::decode<ShepherdRecord>(record).value()));
    });
  };
  adopt();
  timers_.after(0s, [this] { dial(); });
}

Agent::~Agent() {
  spool_->tell_agent = nullptr;
  for (auto& [slot, shepherd] : spool_->slots) {
    shepherd.exit_if_idle();
  }
  for (const auto& [ticket, waiting] : commands_) {
    world_->after(0s, [waiting] { waiting(encoded_error(Errc::outcome_unknown)); });
  }
}

// A folder is listed in no particular order.
void Agent::adopt() {
  std::multimap<std::uint64_t, node::Slot> listed;
  for (const auto& [slot, shepherd] : spool_->slots) {
    listed.emplace(world_->dice.roll(), slot);
  }
  for (const auto& [position, slot] : listed) {
    const Shepherd& shepherd = spool_->slots.at(slot);
    if (shepherd.is_busy()) world_->reach("running job adopted", spool_->node);
    carry_out(runs_.shepherd_reported(slot, shepherd.read_record()));
    if (!shepherd.is_alive()) bury(slot);
  }
  carry_out(runs_.retire());
}

void Agent::dial() {
  socket_ = stage_->network.dial(spool_->node, controller_name(world_->dice.below(stage_->scenario.controllers)));
  if (!socket_) {
    hang_up();
    return;
  }
  socket_->start({[this](std::string_view bytes) { receive(bytes); }, [this] { hang_up(); }});
  const Role role = machine_->plan().role;
  const wire::Hello hello{.runs_jobs = role != Role::login,
                          .facts = facts_,
                          .runs = runs_.held(),
                          .health = machine_->health(),
                          .sent = spool_->clock->now(),
                          .stay = role == Role::transient_node ? wire::Stay::transient : wire::Stay::lasting};
  socket_->send(wire::encode(wire::ToController(hello)));
  if (!world_->strikes(stage_->scenario.odds.slow_message)) return;
  // It gives up waiting, and its greeting may then come after the next.
  timers_.after(world_->dice.up_to(1s), [this] {
    if (socket_ && !is_up_) hang_up();
  });
}

void Agent::hang_up() {
  socket_.reset();
  timers_.after(world_->dice.up_to(200ms * std::min(++failures_, 30U)), [this] { dial(); });
  if (!std::exchange(is_up_, false)) return;
  for (const auto& [ticket, waiting] : std::exchange(commands_, {})) {
    waiting(encoded_error(Errc::outcome_unknown));
  }
  sync();
}

void Agent::receive(std::string_view bytes) {
  if (has_crashed_) return;
  const auto on_config = [&](const wire::HoldConfig& config) {
    socket_->send(wire::encode(wire::ToController(wire::ConfigHeld{config.version})));
  };
  const auto on_client = [&](const wire::WatchClient& client) {
    clients_[client.run] = client.process.pid;
    report_gone_clients();
  };
  std::visit(Overloaded{
                 on_config,
                 on_client,
                 [&](const wire::Standing& standing) { on_standing(standing); },
                 [&](const wire::Welcome& /*welcome*/) { on_welcome(); },
                 [&](const RunOrder& order) { carry_out(obey(order)); },
                 [&](const wire::RelayedReply& reply) { answer(reply); },
                 [&](const wire::RebootNow& /*order*/) { machine_->reboot_soon(); },
                 [](const wire::Left& /*left*/) {},
                 [](const auto& /*other*/) { invariant_failed("a message that agents get here", __FILE__, __LINE__); },
             },
             wire::decode<wire::ToAgent>(bytes).value());
}

void Agent::on_standing(const wire::Standing& standing) {
  if (standing.epoch >= epoch_) {
    epoch_ = standing.epoch;
    return;
  }
  world_->reach("stale leader refused", spool_->node);
  hang_up();
}

void Agent::on_welcome() {
  is_up_ = true;
  failures_ = 0;
  report_health();
  for (const RunEnded& end : runs_.unacknowledged()) {
    world_->reach("end reported again", spool_->node);
    report(end);
  }
}

void Agent::relay(const Caller& caller, const std::string& call, Answer answer) {
  if (!is_up_) {
    answer(encoded_error(Errc::unreachable));
    return;
  }
  commands_.emplace(++tickets_issued_, std::move(answer));
  send(wire::RelayedCall{tickets_issued_, caller, call});
}

void Agent::answer(const wire::RelayedReply& reply) {
  if (const auto waiting = commands_.extract(reply.ticket)) waiting.mapped()(reply.reply);
}

void Agent::send(const wire::ToController& message) {
  if (is_up_ && !has_crashed_) socket_->send(wire::encode(message));
}

void Agent::report(const RunEnded& end) {
  send(wire::EndReport{end, spool_->clock->now()});
  if (!is_up_) sync();
}

void Agent::report_health() {
  if (machine_->plan().role != Role::login) send(machine_->health());
}

void Agent::report_gone_clients() {
  std::erase_if(clients_, [&](const auto& client) {
    if (machine_->has_process(client.second)) return false;
    world_->reach("client gone", spool_->node);
    send(wire::ClientGone{client.first});
    return true;
  });
}

void Agent::sync() {
  for (auto& [slot, shepherd] : spool_->slots) {
    shepherd.sync();
  }
}

node::Actions Agent::obey(const RunOrder& order) {
  const Instant now = spool_->clock->now();
  const auto launch = [&](const Launch& start) {
    if (contains(runs_.held(), start.run)) world_->reach("launch repeated", spool_->node);
    return runs_.launch(start, {}, now);
  };
  if (world_->dice.one_in(20)) carry_out(runs_.shrink());
  return std::visit(Overloaded{launch, [&](const Terminate& terminate) { return runs_.terminate(terminate, now); },
                               [&](const AcknowledgeEnd& acknowledged) { return runs_.acknowledge(acknowledged.run); },
                               [&](const SetTimeLeft& limit) { return runs_.set_time_left(limit); },
                               [&](const SignalRun& signal) { return runs_.pass_on(signal.run, signal); }},
                    order);
}

void Agent::carry_out(const node::Actions& actions) {
  const Overloaded act{
      [&](const node::Open& open) { spool_->slots.try_emplace(open.slot, *stage_, *spool_, open.slot); },
      [&](const node::Tell& action) { tell(action); },
      [&](const node::Discard& unwanted) { spool_->slots.erase(unwanted.slot); },
      [&](const node::ScriptEnded& script) { send(wire::EndReport{script.end, spool_->clock->now(), true}); },
      [&](const RunEnded& end) { report(end); },
  };
  for (const node::Action& action : actions) {
    if (!has_crashed_ && world_->strikes(stage_->scenario.odds.agent_crash)) {
      world_->reach("agent crashed amid its actions", spool_->node);
      has_crashed_ = true;
      timers_.after(0s, [machine = machine_] { machine->stop_agent(); });
    }
    if (!has_crashed_) std::visit(act, action);
  }
}

void Agent::tell(const node::Tell& action) {
  spool_->slots.at(action.slot).take_order(wire::encode(action.order));
}

void Agent::bury_soon(node::Slot slot) {
  timers_.after(kShepherdsDelay, [this, slot] {
    if (spool_->slots.contains(slot)) bury(slot);
  });
}

void Agent::bury(node::Slot slot) {
  carry_out(runs_.shepherd_reported(slot, spool_->slots.at(slot).read_record()));
  carry_out(runs_.shepherd_lost(slot, EndCause::node_failure, "its shepherd has gone", spool_->clock->now()));
}

}  // namespace slipway::simulation
