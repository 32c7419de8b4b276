#include "sched/planning.hpp"

#include <algorithm>

#include "sched/placement.hpp"

namespace slipway::sched {
namespace {

constexpr NodeIndex kLicenses = UINT32_MAX;

// From `at` on, a job that starts could have a part on the node, or no longer could. Counting these up shows cheaply
// when a placement is worth trying.
struct Turn {
  Instant at;
  NodeIndex node = 0;  // Its position among the usable ones, or kLicenses.
  std::int32_t opens = 0;
  std::int64_t more_cpus = 0;
};

// The most that others may take of a node, if the least part of the job is to fit beside them.
std::optional<Amounts> room_for_others(const Demand& demand, const Host& host) {
  const Fit fit(demand, host, Load::faults);
  const Portion least = fit.least();
  if (fit.shortfall(least)) return std::nullopt;

  const NodeSettings& node = host.node.settings;
  const NodeShare share = fit.share(least);
  Amounts room(kFirstPoolColumn + node.gres.size(), UINT64_MAX);
  room[kCpuColumn] = node.hardware.cpus - share.cpus;
  if (demand.memory_is_consumable) room[kMemoryColumn] = node.hardware.memory.count - share.memory.count;
  for (std::size_t pool = 0; pool < node.gres.size(); ++pool) {
    // Where there are several types, another might serve as well as the one that was picked.
    const Gres& gres = node.gres[pool];
    if (gres.name == kShard || count_gres(node.gres, gres.name) != gres.count) continue;
    room[kFirstPoolColumn + pool] = gres.count - count_gres(share.gres, gres.name);
  }
  return room;
}

class Search {
 public:
  Search(const Ask& ask, Timeline& timeline)
      : ask_(&ask), timeline_(&timeline), nodes_(usable_nodes(ask, timeline)), is_open_(nodes_.size()) {
    const Period run = timeline.run_from(timeline.now(), ask.time_limit);
    length_ = run.until - run.from;
    for (NodeIndex position = 0; position < nodes_.size(); ++position) {
      add_turns_of(position);
    }
    for (const Period& open : timeline.periods_with(ask.extras)) {
      if (open.until - open.from < length_) continue;
      turns_.push_back({open.from, kLicenses, 1});
      if (open.until != kNever) turns_.push_back({too_late_for(open), kLicenses, -1});
    }
    std::ranges::sort(turns_, {}, &Turn::at);
  }

  std::optional<Plan> run() {
    const Instant horizon = timeline_->now() + kUnlimited;
    for (auto turn = turns_.begin(); turn != turns_.end() && turn->at < horizon;) {
      const Instant start = turn->at;
      for (; turn != turns_.end() && turn->at == start; ++turn) {
        follow(*turn);
      }
      if (auto plan = try_at(start)) return plan;
    }
    return std::nullopt;
  }

 private:
  Instant too_late_for(const Period& open) const { return open.until - length_ + Duration{1}; }

  void add_turns_of(NodeIndex position) {
    const NodeIndex node = nodes_[position];
    const Host& host = timeline_->inventory()[node];
    const auto room = room_for_others(ask_->demand(), host);
    if (!room) return;
    const Profile& profile = timeline_->profile_of(node);
    const Calendar& calendar = timeline_->calendar();
    Periods periods = profile.periods_within(*room);
    calendar.remove_closures(periods, node, calendar.find(ask_->extras.reservation));

    for (const Period& open : periods) {
      if (open.until - open.from < length_) continue;
      const Instant end = too_late_for(open);
      const std::size_t first = profile.step_at(open.from);
      std::int64_t cpus = 0;
      for (std::size_t step = first; step < profile.steps() && profile.start_of(step) < end; ++step) {
        const auto free =
            static_cast<std::int64_t>(host.node.settings.hardware.cpus - profile.level_of(step)[kCpuColumn]);
        const Instant at = std::max(open.from, profile.start_of(step));
        turns_.push_back({at, position, step == first ? 1 : 0, free - cpus});
        cpus = free;
      }
      if (open.until != kNever) turns_.push_back({end, position, -1, -cpus});
    }
  }

  void follow(const Turn& turn) {
    if (turn.node == kLicenses) {
      has_licenses_ += turn.opens;
      return;
    }
    is_open_[turn.node] += turn.opens;
    open_nodes_ += turn.opens;
    free_cpus_ += turn.more_cpus;
  }

  std::optional<Plan> try_at(Instant start) {
    const Demand& demand = ask_->demand();
    if (has_licenses_ == 0 || open_nodes_ < demand.request.min_nodes || free_cpus_ < ask_->shape->least_cpus) {
      return std::nullopt;
    }
    std::vector<NodeIndex> open;
    for (std::size_t position = 0; position < nodes_.size(); ++position) {
      if (is_open_[position] != 0) open.push_back(nodes_[position]);
    }
    const Period period{start, start + length_};
    auto allocation = place(demand, open, *timeline_, period);
    return allocation ? std::optional(Plan{period, *std::move(allocation)}) : std::nullopt;
  }

  const Ask* ask_;
  Timeline* timeline_;
  Duration length_{0};
  std::vector<NodeIndex> nodes_;
  std::vector<Turn> turns_;
  std::vector<std::int32_t> is_open_;
  std::int32_t has_licenses_ = 0;
  std::int64_t open_nodes_ = 0;
  std::int64_t free_cpus_ = 0;
};

}  // namespace

std::vector<NodeIndex> usable_nodes(const Ask& ask, const Timeline& timeline) {
  const Calendar::Entry* const own = timeline.calendar().find(ask.extras.reservation);
  std::vector<NodeIndex> nodes = ask.shape->candidates;
  std::erase_if(nodes, [&](NodeIndex node) {
    return !timeline.inventory()[node].node.takes_jobs() || Calendar::confines(own, node);
  });
  return nodes;
}

std::optional<Plan> earliest_plan(const Ask& ask, Timeline& timeline) {
  return Search(ask, timeline).run();
}

}  // namespace slipway::sched
