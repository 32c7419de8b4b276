#pragma once

#include "model/run_start.hpp"
#include "node/runs.hpp"
#include "tests/simulation/world/clock.hpp"
#include "tests/simulation/world/stage.hpp"

namespace slipway::simulation {

class Shepherd;

// A machine's slots, and the agent that is connected to them.
struct Spool {
  std::string node;
  const HostClock* clock = nullptr;
  std::map<node::Slot, Shepherd> slots;
  std::function<void(node::Slot slot, std::string record)> tell_agent;  // Empty while there is none.
};

// A model of a shepherd, with its folder, which outlasts it. A run is only a length of time and an exit status.
class Shepherd {
 public:
  Shepherd(Stage& stage, Spool& spool, node::Slot slot)
      : stage_(&stage), spool_(&spool), slot_(slot), timer_(stage.world) {}

  bool is_alive() const { return is_alive_; }
  bool is_busy() const { return work_.has_value(); }
  ShepherdRecord read_record() const;

  void take_order(std::string_view bytes);
  void exit_if_idle();
  void kill();
  void sync() { synced_file_ = file_; }
  void lose_power();

 private:
  enum class Phase : std::uint8_t { running, terminating, clearing_up };

  struct Work {
    std::size_t execution = 0;
    Duration length = kUnlimited;  // This and the next are what was left at `since`.
    Duration time_limit = kUnlimited;
    Duration since{0};
    ExitStatus exit;
    RunEnded end;
    Phase phase = Phase::running;
    bool is_suspended = false;
  };

  void begin(const Charter& charter);
  void obey(const JobStart& start);
  void obey(const StepStart& start);
  void obey(const Terminate& order);
  void obey(const SignalRun& order);
  void obey(const SetTimeLeft& order);
  void run_on(bool suspended);
  void clear_up(EndCause cause);
  void finish();
  void save();
  Execution& execution() const { return stage_->evidence.executions.at(work_->execution); }
  std::vector<Shepherd*> steps() const;

  Stage* stage_;
  Spool* spool_;
  node::Slot slot_;
  Timers timer_;
  bool is_alive_ = true;
  ShepherdRecord record_;
  std::string file_;
  std::string synced_file_;
  std::optional<Work> work_;
};

}  // namespace slipway::simulation
