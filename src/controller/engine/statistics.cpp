#include "controller/engine/statistics.hpp"

#include <algorithm>
#include <array>
#include <source_location>
#include <string_view>
#include <variant>

#include "os/files.hpp"
#include "os/host.hpp"

namespace slipway::controller {
namespace {

// The counts that only rise. The others describe the present.
constexpr std::array kTotals{&QueueCounts::submitted,    &QueueCounts::started, &QueueCounts::completed,
                             &QueueCounts::cancelled,    &QueueCounts::failed,  &QueueCounts::preempted,
                             &QueueCounts::backfilled,   &QueueCounts::passes,  &QueueCounts::total_depth,
                             &QueueCounts::total_planned};

// Taken from "... [with Kind = slipway::SubmitJob]", so that a new request needs no entry in a table.
template <class Kind>
std::string name_of(const Kind& /*request*/) {
  std::string_view text = std::source_location::current().function_name();
  text = text.substr(text.find("Kind = "));
  text = text.substr(0, text.find_first_of(";]"));
  return std::string(text.substr(text.find_last_of(": ") + 1));
}

std::string name_of_request(const Request& request) {
  return std::visit([](const auto& group) { return std::visit([](const auto& one) { return name_of(one); }, group); },
                    request);
}

// From its numbers on the wire, which never change.
std::uint32_t id_of(const Request& request) {
  const std::size_t within = std::visit([](const auto& group) { return group.index(); }, request);
  return (1000 * (request.index() + 1)) + within + 1;
}

void add_time(Timing& timing, Duration began, std::uint64_t count = 1) {
  timing.count += count;
  timing.last = os::uptime() - began;
  timing.longest = std::max(timing.longest, timing.last);
  timing.total += timing.last;
}

std::vector<CallTiming> answered(const std::map<std::uint32_t, CallTiming>& calls) {
  std::vector<CallTiming> list;
  for (const auto& [id, call] : calls) {
    if (call.timing.count != 0) list.push_back(call);
  }
  return list;
}

}  // namespace

Statistics::Statistics() : since_(os::now()) {}

void Statistics::call_began(Ticket ticket, const Caller& caller, const Request& request) {
  const std::uint32_t kind = id_of(request);
  if (!by_request_.contains(kind)) by_request_[kind] = {name_of_request(request), kind};
  const std::uint32_t uid = std::to_underlying(caller.identity.uid);
  if (!by_user_.contains(uid)) by_user_[uid] = {caller.identity.name, uid};
  open_calls_[{ticket.session, ticket.number}] = {os::uptime(), &by_request_[kind], &by_user_[uid]};
}

void Statistics::call_answered(Ticket ticket) {
  const auto entry = open_calls_.extract({ticket.session, ticket.number});
  if (!entry) return;
  const OpenCall& call = entry.mapped();
  add_time(call.by_request->timing, call.began);
  add_time(call.by_user->timing, call.began);
}

void Statistics::worked(Duration began, const QueueCounts& counts, bool is_passing) {
  if (counts.passes != passes_seen_) {
    add_time(passes_, std::exchange(pass_began_, std::nullopt).value_or(began), counts.passes - passes_seen_);
    passes_seen_ = counts.passes;
    last_pass_ = os::now();
  }
  pass_began_ = is_passing ? std::optional(pass_began_.value_or(began)) : std::nullopt;
}

void Statistics::forecast_made(Duration began) {
  add_time(forecasts_, began);
}

void Statistics::committed(Duration began) {
  add_time(commits_, began);
}

void Statistics::reset(const QueueCounts& counts) {
  since_ = os::now();
  counts_at_reset_ = counts;
  passes_ = forecasts_ = commits_ = {};
  for (auto* const calls : {&by_request_, &by_user_}) {
    for (auto& [id, call] : *calls) {
      call.timing = {};
    }
  }
}

Diagnostics Statistics::report(const QueueCounts& counts) const {
  Diagnostics figures{.now = os::now(),
                      .since = since_,
                      .counts = counts,
                      .passes = passes_,
                      .forecasts = forecasts_,
                      .commits = commits_,
                      .by_request = answered(by_request_),
                      .by_user = answered(by_user_),
                      .threads = static_cast<std::uint32_t>(os::list_directory("/proc/self/task").size()),
                      .backfilled_ever = counts.backfilled,
                      .last_pass = last_pass_};
  for (const auto total : kTotals) {
    figures.counts.*total -= counts_at_reset_.*total;
  }
  return figures;
}

}  // namespace slipway::controller
