#include "sched/diagnosis.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"

namespace slipway::sched {
namespace {

NodeGroup lacking(NodeObstacle obstacle, const Fit& fit) {
  const Fit::Lack lack = fit.lack(fit.least()).value_or(Fit::Lack{});
  return {.obstacle = obstacle, .subject = lack.tres, .wanted = lack.wanted, .available = lack.available};
}

std::optional<NodeGroup> lasting_obstacle(const Ask& ask, const Host& host) {
  const Demand& demand = ask.demand();
  const ResourceRequest& request = demand.request;
  const std::string& name = host.node.settings.name;
  const bool only_required =
      request.required_nodes.size() >= std::min(request.max_nodes, std::max(ask.size.tasks, ask.size.nodes));
  if (contains(request.excluded_nodes, name) || (only_required && !contains(request.required_nodes, name))) {
    return NodeGroup{.obstacle = NodeObstacle::excluded};
  }
  if (!suits(demand, host.node.settings)) return NodeGroup{.obstacle = NodeObstacle::unsuitable};
  if (const Fit idle(demand, host, Load::none); idle.shortfall(idle.least())) {
    return lacking(NodeObstacle::too_small, idle);
  }
  if (host.node.takes_jobs()) return std::nullopt;
  return NodeGroup{.obstacle = NodeObstacle::out_of_service, .subject = host.node.status.reason};
}

NodeGroup diagnose(const Ask& ask, NodeIndex node, Timeline& timeline) {
  const Demand& demand = ask.demand();
  const Host& host = timeline.inventory()[node];
  if (auto group = lasting_obstacle(ask, host)) return *std::move(group);

  const Calendar::Entry* const own = timeline.calendar().find(ask.extras.reservation);
  const Period run = timeline.run_from(timeline.now(), ask.time_limit);
  if (Calendar::confines(own, node)) return {.obstacle = NodeObstacle::outside_reservation};
  if (const Calendar::Entry* const other = timeline.calendar().closing(node, run, own)) {
    const Reservation& reservation = other->reservation;
    return {.obstacle = NodeObstacle::reserved, .subject = reservation.name, .from = reservation.period.from};
  }

  const Fit now(demand, host, Load::current);
  if (now.lack(now.least())) return lacking(NodeObstacle::busy, now);
  if (!now.admits_owner()) return {.obstacle = NodeObstacle::not_shared};
  if (const Fit later = timeline.fit(demand, node, run); later.shortfall(later.least())) {
    for (const auto& [period, tenant] : timeline.promises_on(node)) {
      if (!period.overlaps(run)) continue;
      return {.obstacle = NodeObstacle::promised, .subject = fmt::format("{}", tenant.job), .from = period.from};
    }
  }
  return {};
}

}  // namespace

std::vector<NodeGroup> diagnose_nodes(const Ask& ask, Timeline& timeline) {
  std::vector<NodeGroup> groups;
  for (const std::string& name : ask.partition->nodes) {
    const auto node = timeline.inventory().find(name);
    if (!node) continue;
    const NodeGroup own = diagnose(ask, *node, timeline);
    auto group = std::ranges::find_if(groups, [&](const NodeGroup& other) {
      return other.obstacle == own.obstacle && other.subject == own.subject && other.wanted == own.wanted;
    });
    if (group == groups.end()) group = groups.insert(group, own);
    group->partition = ask.partition->name;
    group->nodes.push_back(name);
    group->available = std::max(group->available, own.available);
  }
  return groups;
}

}  // namespace slipway::sched
