#include "sched/calendar.hpp"

#include <algorithm>

namespace slipway::sched {
namespace {

constexpr std::size_t kOccurrences = 16;

Periods occurrences_of(const Reservation& reservation) {
  Periods periods{reservation.period};
  while (const auto next = reservation.occurrence_after(periods.back())) {
    periods.push_back(*next);
    if (periods.size() < kOccurrences) continue;
    periods.back().until = kNever;
    break;
  }
  return periods;
}

// Where reservations overlap, the jobs of each may run, unless one is for maintenance.
bool closes(const Calendar::Entry& entry, NodeIndex node, const Calendar::Entry* own) {
  if (&entry == own || !entry.has_node[node]) return false;
  if (own == nullptr || !own->has_node[node]) return true;
  return entry.reservation.has(ReservationFlag::maintenance) && !own->reservation.has(ReservationFlag::maintenance);
}

}  // namespace

Calendar::Calendar(const std::map<std::string, Reservation>& reservations, const Inventory& inventory) {
  for (const auto& [name, reservation] : reservations) {
    Entry entry{reservation, occurrences_of(reservation), std::vector<bool>(inventory.hosts().size())};
    for (const std::string& node : reservation.nodes) {
      if (const auto index = inventory.find(node)) entry.has_node[*index] = true;
    }
    entries_.push_back(std::move(entry));
  }
}

const Calendar::Entry* Calendar::find(const std::string& name) const {
  const auto found = std::ranges::find_if(entries_, [&](const Entry& entry) { return entry.reservation.name == name; });
  return found == entries_.end() ? nullptr : &*found;
}

bool Calendar::confines(const Entry* own, NodeIndex node) {
  if (own == nullptr || own->has_node[node] || own->reservation.nodes.empty()) return false;
  return !own->reservation.has(ReservationFlag::flex) && !own->reservation.has(ReservationFlag::any_nodes);
}

const Calendar::Entry* Calendar::closing(NodeIndex node, const Period& period, const Entry* own) const {
  const auto overlaps = [&](const Period& occurrence) { return occurrence.overlaps(period); };
  for (const Entry& entry : entries_) {
    if (closes(entry, node, own) && std::ranges::any_of(entry.occurrences, overlaps)) return &entry;
  }
  return nullptr;
}

void Calendar::remove_closures(Periods& periods, NodeIndex node, const Entry* own) const {
  for (const Entry& entry : entries_) {
    if (!closes(entry, node, own)) continue;
    for (const Period& occurrence : entry.occurrences) {
      remove_period(periods, occurrence);
    }
  }
}

}  // namespace slipway::sched
