#pragma once

#include <map>

#include "controller/batch.hpp"

namespace slipway::controller {

// Notes when nodes come, go, fail and return, and when reservations hold, so that reports can tell how time was spent.
class Chronicle {
 public:
  // Adds to the batch's writes what its publication changes.
  void note(Batch& batch, Instant now);

 private:
  void note_departures(const std::vector<Node>& remaining, store::TimelineNews& news);

  std::shared_ptr<const Settings> settings_;
  std::map<std::string, store::NodeCondition> nodes_;
};

}  // namespace slipway::controller
