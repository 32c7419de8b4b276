#pragma once

#include <list>
#include <map>
#include <optional>

#include "controller/doors/lua_process.hpp"
#include "controller/engine/engine.hpp"

namespace slipway::controller {

// Puts a change before the site's job_submit.lua, and then hands it to the engine with the script's rulings. Nothing
// waits meanwhile: several processes run the script, so one that is stuck holds up only its own request.
class SitePolicy {
 public:
  SitePolicy(net::EventLoop& loop, Engine& engine, net::Callback on_news)
      : loop_(&loop), engine_(&engine), on_news_(std::move(on_news)) {}

  // Otherwise the change goes straight to the engine.
  bool concerns(const Caller& caller, Key key, const Change& change) const;

  void screen(Ticket ticket, Caller caller, Key key, Change change);

 private:
  using CaseId = std::pair<Uid, Key>;

  struct Case {
    std::vector<Ticket> tickets;  // One for each time that the command has tried.
    Caller caller;
    Change change;
    Duration opened{0};
    std::vector<wire::Ruling> rulings;  // So far: one for a submission, or one for each job that is named.
  };

  void hear_waiting_cases();
  void hear(CaseId id, LuaProcess& process);
  void record(CaseId id, wire::Ruling ruling);
  LuaProcess* idle_process();
  const LuaProcess::Briefing& briefing();

  net::EventLoop* loop_;
  Engine* engine_;
  net::Callback on_news_;
  std::map<CaseId, Case> cases_;
  std::multimap<Uid, Key> waiting_;  // Users take turns, and each one's cases are heard in order.
  Uid last_heard_{};
  LuaProcess::Briefing briefing_;
  std::uint64_t briefed_version_ = 0;
  std::optional<Worker> reaper_;
  std::list<LuaProcess> processes_;
};

}  // namespace slipway::controller
