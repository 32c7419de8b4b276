// The folder in which a node's shepherds keep their records and their jobs' scripts.
#pragma once

#include <cstddef>
#include <optional>
#include <string>

#include "model/run_start.hpp"
#include "net/channel.hpp"
#include "os/slot_dir.hpp"

namespace slipway::agent {

// It stays the same for as long as the spool shows every run that has started here.
Result<std::string> incarnation_of(const std::string& spool);
Result<> end_incarnation(const std::string& spool);

// With the record of a shepherd that has done nothing.
Result<> make_slot(const os::SlotDir& dir);
void remove_slot(const os::SlotDir& dir);

// Whether a shepherd has started in it. If so, its record must be there.
bool has_been_used(const os::SlotDir& dir);

// Nothing if it is missing or damaged.
std::optional<ShepherdRecord> read_record(const os::SlotDir& dir);

// Finds out whether the spool has room for a job, and when it has again.
class SpoolWatch {
 public:
  SpoolWatch(net::EventLoop& loop, std::string spool, net::Callback on_news)
      : spool_(std::move(spool)), on_news_(std::move(on_news)), timer_(loop) {}

  void expect_script(std::size_t bytes) { largest_script_ = std::max(largest_script_, bytes); }

  // A failure is news each time, since an admin may have resumed the node.
  void check();

  // Empty if there was room at the last check.
  const std::string& failure() const { return failure_; }

 private:
  Result<> try_writing() const;
  bool has_changed();

  std::string spool_;
  net::Callback on_news_;
  std::size_t largest_script_ = 0;
  std::string failure_;
  net::Timer timer_;
};

}  // namespace slipway::agent
