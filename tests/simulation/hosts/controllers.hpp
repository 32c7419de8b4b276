#pragma once

#include <deque>

#include "tests/simulation/hosts/term.hpp"

namespace slipway::simulation {

// The controllers' hosts, and the lease: whoever loads the store begins an epoch, which fences off those before.
class Controllers {
 public:
  explicit Controllers(Stage& stage);

  void kill_leader();
  // A standby takes over, and for a while the leader does not know.
  void fail_over();
  void set_leaders_clock(Duration change);
  const std::string& leaders_host() const { return leader_->name; }
  Instant leaders_time() const { return leader_->clock.now(); }

 private:
  struct Seat {
    std::string name;
    HostClock clock;
    std::unique_ptr<Term> term;
  };

  void lead(Seat& seat);
  void end_term(Seat& seat);
  void note_change_of_time(Duration change);

  Stage* stage_;
  std::deque<Seat> seats_;
  Seat* leader_ = nullptr;  // Of the newest epoch, even if its term has ended.
};

}  // namespace slipway::simulation
