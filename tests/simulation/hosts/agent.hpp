#pragma once

#include "tests/simulation/hosts/shepherd.hpp"
#include "wire/link.hpp"

namespace slipway::simulation {

class Machine;

// Is given the encoded Reply.
using Answer = std::function<void(const std::string& reply)>;

// One process of an agent. Its runs are the real state machine, and this stands for what joins that to the world:
// Uplink, Door, ClientWatch and Shepherds.
class Agent {
 public:
  Agent(Stage& stage, Machine& machine);
  Agent(const Agent&) = delete;
  Agent& operator=(const Agent&) = delete;
  ~Agent();

  void relay(const Caller& caller, const std::string& call, Answer answer);
  void report_health();
  void report_gone_clients();
  void bury_soon(node::Slot slot);
  std::vector<RunId> held() const { return runs_.held(); }

 private:
  void adopt();
  void dial();
  void hang_up();
  void receive(std::string_view bytes);
  void on_standing(const wire::Standing& standing);
  void on_welcome();
  void answer(const wire::RelayedReply& reply);
  void send(const wire::ToController& message);
  void report(const RunEnded& end);
  void sync();

  node::Actions obey(const RunOrder& order);
  void carry_out(const node::Actions& actions);
  void tell(const node::Tell& action);
  void bury(node::Slot slot);

  Stage* stage_;
  World* world_;
  Machine* machine_;
  Spool* spool_;
  NodeFacts facts_;
  node::Runs runs_{{}};
  Timers timers_;
  bool has_crashed_ = false;  // It does nothing more, and is destroyed at once.

  std::unique_ptr<Socket> socket_;
  bool is_up_ = false;
  std::uint64_t epoch_ = 0;
  std::uint32_t failures_ = 0;

  std::map<std::uint64_t, Answer> commands_;  // By ticket.
  std::uint64_t tickets_issued_ = 0;
  std::map<RunId, std::int32_t> clients_;
};

}  // namespace slipway::simulation
