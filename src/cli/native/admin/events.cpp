#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <deque>
#include <functional>

#include "base/text.hpp"
#include "cli/common/console.hpp"
#include "cli/common/json.hpp"
#include "cli/common/printable.hpp"
#include "cli/common/subcommand.hpp"
#include "cli/native/admin/commands.hpp"
#include "cli/native/time_options.hpp"
#include "client/client.hpp"
#include "os/host.hpp"

namespace slipway::cli::native {
namespace {

constexpr std::uint32_t kEventsByDefault = 50;
constexpr std::uint32_t kEventsInPage = 1000;
constexpr std::chrono::milliseconds kFollowInterval{250};

struct EventsOptions {
  os::ClusterDir dir;
  std::optional<Instant> since;
  std::string kind;
  std::string user;
  std::optional<std::uint32_t> count;
  bool follow = false;
  bool json = false;
};

Result<> set_count(EventsOptions& options, std::string_view value) {
  options.count = parse_number<std::uint32_t>(value);
  if (!options.count) return fail(Errc::invalid_input, fmt::format("'{}' is not a number of events", value));
  return {};
}

using EventsOption = Option<EventsOptions>;
constexpr std::array kEventsOptions{
    kDirOption<EventsOptions>,
    EventsOption{{.name = "follow", .letter = 'f', .help = "Go on printing events as they happen"},
                 set_flag<&EventsOptions::follow>},
    EventsOption{{.name = "since", .value = "TIME", .help = "From then on, as in 2025-03-01, 09:00 or now-2hours"},
                 set_parsed<&EventsOptions::since, parse_past_time>},
    EventsOption{{.name = "kind", .value = "KIND", .help = "Only kinds that begin so, as in node or config.apply"},
                 set_text<&EventsOptions::kind>},
    EventsOption{{.name = "user", .letter = 'u', .value = "NAME", .help = "Only what that user did"},
                 set_text<&EventsOptions::user>},
    EventsOption{
        {.name = "lines", .letter = 'n', .value = "N", .help = "The last N (default: 50, or all with --since)"},
        set_count},
    EventsOption{{.name = "json", .help = "Print a JSON object on each line"}, set_flag<&EventsOptions::json>},
};

std::string event_json(const Event& event) {
  JsonWriter json;
  json.begin_object().field("sequence", event.sequence).field("time", unix_seconds(event.at));
  json.field("user", event.actor).field("host", event.host).field("kind", event.kind);
  json.field("subject", event.subject).field("text", event.text).field("refused", event.refused).end();
  std::string line;
  for (const std::string_view piece : split(json.text(), '\n')) {
    line += trim(piece);
  }
  return line;
}

// Control characters go even in a pipe, since a reason with a line end in it could otherwise forge an entry.
std::string event_text(const Event& event) {
  std::string who = event.actor.empty() ? "-" : event.actor;
  if (!event.host.empty()) who += "@" + event.host;
  std::string what = event.subject;
  if (!event.text.empty()) what += what.empty() ? event.text : ": " + event.text;
  return without_controls(trim(fmt::format("{}  {:16}  {:18}  {}{}", format_instant(event.at), who, event.kind,
                                           event.refused ? "REFUSED " : "", what)));
}

// Prints each event once, in order.
class Trail {
 public:
  explicit Trail(const EventsOptions& options) : options_(&options), client_(options.dir) {}

  Result<> print_last(std::uint32_t count) {
    // Even if none is wanted, the last tells where to go on from.
    auto last = client_.call(request(std::nullopt, std::clamp(count, 1U, kEventsInPage)));
    TRY(last);
    if (last->events.size() == kEventsInPage && count > kEventsInPage) return print_many(count);
    if (!last->events.empty()) seen_ = last->events.back().sequence;
    return count > 0 ? print_page(last->events) : Result<>();
  }

  Result<> print_new() {
    return for_each_new_page([this](const std::vector<Event>& page) { return print_page(page); });
  }

  Result<> follow() {
    client_.patience(Duration{0});
    for (bool was_away = false;; os::pause_for(kFollowInterval)) {
      Result<> printed = print_new();
      if (!printed && printed.error().code != Errc::unreachable) return printed;
      if (!printed && !was_away) print_error(fmt::format("slipway events: {}; waiting", printed.error().problem));
      was_away = !printed;
    }
  }

 private:
  ListEvents request(std::optional<std::uint64_t> after, std::uint32_t limit) const {
    return {.after = after, .since = options_->since, .kind = options_->kind, .actor = options_->user, .limit = limit};
  }

  Result<> for_each_new_page(const std::function<Result<>(const std::vector<Event>&)>& take) {
    while (true) {
      const auto page = client_.call(request(seen_, kEventsInPage));
      TRY(page);
      if (page->events.empty()) return {};
      seen_ = page->events.back().sequence;
      TRY(take(page->events));
    }
  }

  // Pages only go forwards, so the last of more than a page are found by reading them all.
  Result<> print_many(std::uint32_t count) {
    std::deque<Event> last;
    TRY(for_each_new_page([&](const std::vector<Event>& page) {
      last.insert(last.end(), page.begin(), page.end());
      if (last.size() > count) last.erase(last.begin(), last.end() - count);
      return Result<>();
    }));
    return print_page({last.begin(), last.end()});
  }

  Result<> print_page(const std::vector<Event>& page) const {
    for (const Event& event : page) {
      print((options_->json ? event_json(event) : event_text(event)) + '\n');
    }
    if (std::fflush(stdout) != 0) return fail_errno("cannot write the events");
    return {};
  }

  const EventsOptions* options_;
  Client client_;
  std::uint64_t seen_ = 0;
};

Result<> show_events(const EventsOptions& options) {
  Trail trail(options);
  const bool wants_all = options.since && !options.count;
  TRY(wants_all ? trail.print_new() : trail.print_last(options.count.value_or(kEventsByDefault)));
  return options.follow ? trail.follow() : Result<>();
}

}  // namespace

int events(Arguments arguments) {
  return run_subcommand({"slipway events", "Shows the audit trail: who changed what, and what befell the nodes.", "",
                         "slipway events --kind node -n 10 # The last ten about nodes\n"
                         "slipway events --user ann --since today # What one user has done\n"
                         "slipway events -f # As they happen"},
                        kEventsOptions, arguments, EventsOptions{os::ClusterDir::for_clients()}, show_events);
}

}  // namespace slipway::cli::native
