// A job on one of its nodes: the prolog, its enclosure and scratch folder, the batch script if this is the first node,
// the time limit, and the epilog once its steps and ssh logins here have ended.
#pragma once

#include <list>
#include <map>
#include <string>

#include "shepherd/brood.hpp"
#include "shepherd/container/session.hpp"
#include "shepherd/logins.hpp"
#include "shepherd/run.hpp"
#include "shepherd/time_limit.hpp"

namespace slipway::shepherd {

class JobRun final : public Run {
 public:
  JobRun(JobStart start, std::string script_path, isolation::Enclosure& enclosure, Ledger ledger);

  void watch(os::Poller& poller) override;
  bool advance() override;
  void terminate(EndCause cause, bool at_once) override;
  void signal(const SignalRun& order) override;
  void set_time_left(const SetTimeLeft& order) override;
  void accept(const Greeting& greeting, os::Fd socket) override;
  RunEnded outcome() const override;
  const std::string& stuck() const override;
  bool is_clearing_up() const override { return script_ended_; }

 private:
  enum class Phase : std::uint8_t { prolog, running, task_epilog, draining, epilog, done };

  Result<> fill_spool();
  Result<> begin_prolog();
  Result<> write_job_files();
  Result<> open_container();
  Result<> begin_running();
  void tell_to_end(EndCause cause);
  void give_notice();
  void pass_on(const SignalRun& order);
  void send_due_signals();
  void child_exited(const Brood::Exit& exit);
  void script_exited(const Brood::Exit& exit);
  void fail_to_launch(EndCause cause, const std::string& why);
  void change_time_limit(const SetTimeLeft& order);
  void begin_draining();
  void begin_epilog();
  Result<> start_child(isolation::Enclosure* enclosure, const std::function<Result<>()>& work);
  void admit(const os::Fd& step) const;
  void tell_steps(const ToStep& message) const;

  JobStart start_;
  std::string script_path_;
  isolation::Enclosure* enclosure_;
  Ledger ledger_;
  Brood brood_;
  std::unique_ptr<container::Session> container_;
  TimeLimit time_limit_;
  Phase phase_ = Phase::prolog;
  pid_t child_ = 0;  // The one that this phase waits for.
  Admission admission_;
  std::list<os::Fd> steps_;
  Logins logins_;
  std::map<int, Duration> signals_due_;  // For all of its processes, by the uptime.
  bool terminating_ = false;
  bool script_ended_ = false;
  bool stopped_at_once_ = false;  // The node is shutting down.
  RunEnded end_;
};

}  // namespace slipway::shepherd
