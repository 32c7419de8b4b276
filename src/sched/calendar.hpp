// When reservations close each node.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "sched/inventory.hpp"

namespace slipway::sched {

class Calendar {
 public:
  struct Entry {
    Reservation reservation;
    Periods occurrences;  // Of one that recurs, only the first few, and the last of them never ends.
    std::vector<bool> has_node;
  };

  Calendar() = default;
  Calendar(const std::map<std::string, Reservation>& reservations, const Inventory& inventory);

  std::span<const Entry> entries() const { return entries_; }
  const Entry* find(const std::string& name) const;

  // In these, `own` is the job's reservation, or null.
  static bool confines(const Entry* own, NodeIndex node);
  const Entry* closing(NodeIndex node, const Period& period, const Entry* own) const;
  void remove_closures(Periods& periods, NodeIndex node, const Entry* own) const;

 private:
  std::vector<Entry> entries_;
};

}  // namespace slipway::sched
