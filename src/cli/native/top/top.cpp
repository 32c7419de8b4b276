#include <fmt/core.h>
#include <unistd.h>

#include <array>
#include <cerrno>

#include "base/text.hpp"
#include "cli/common/console.hpp"
#include "cli/common/subcommand.hpp"
#include "cli/native/top/browser.hpp"
#include "cli/native/top/full_screen.hpp"
#include "cli/native/watch/commands.hpp"
#include "cli/native/why/report.hpp"
#include "client/caught_signals.hpp"
#include "os/host.hpp"
#include "os/users.hpp"

namespace slipway::cli::native {
namespace watching {
namespace {

using namespace std::chrono_literals;

constexpr Duration kSilenceBeforeAlarm = 2s;

constexpr About kAboutTop{"slipway top",
                          "Shows the nodes, their GPUs and the queue, live. Tab or 1 to 4 turns the page, arrows\n"
                          "move, / searches, m shows only yours, Enter says why a job waits, and q quits.",
                          "",
                          "slipway top\n"
                          "slipway top --me --interval 5\n"
                          "slipway top --once # The totals, and what each user holds"};

struct TopOptions {
  os::ClusterDir dir;
  Duration interval = 1s;
  bool only_own = false;
  bool once = false;
  bool json = false;
};

Result<> set_interval(TopOptions& options, std::string_view value) {
  const double seconds = parse_number<double>(value).value_or(0);
  const bool is_sensible = seconds >= 0.1 && seconds <= 86'400;
  if (!is_sensible) {
    return fail(Errc::invalid_input, fmt::format("'{}' is not an interval", value), "write seconds, from 0.1 to 86400");
  }
  options.interval = std::chrono::duration_cast<Duration>(std::chrono::duration<double>(seconds));
  return {};
}

constexpr auto kTopOptions = std::to_array<Option<TopOptions>>({
    {{.name = "me", .letter = 'm', .help = "List only what is yours"}, set_flag<&TopOptions::only_own>},
    {{.name = "interval", .letter = 'i', .value = "SECONDS", .help = "Between updates (default: 1)"}, set_interval},
    {{.name = "once", .letter = '1', .help = "Print a summary and end, as it does without a terminal"},
     set_flag<&TopOptions::once>},
    {{.name = "json", .help = "Print that summary as JSON"}, set_flag<&TopOptions::json>},
    kDirOption<TopOptions>,
});

void print_summary_json(const Snapshot& snapshot) {
  JsonWriter json;
  json.begin_object().field("cluster", snapshot.cluster).field("time", unix_seconds(snapshot.now));
  add_load(json, total_load(snapshot.nodes));
  json.key("users").begin_array();
  for (const UserRow& user : snapshot.users) {
    add_user(json, user);
  }
  add_nodes(json.end(), snapshot.nodes);
  print(json.end().text());
}

void print_summary(const Snapshot& snapshot, const Display& display) {
  for (const StyledText& line : gauges(snapshot, display)) {
    print_line(line, display);
  }
  if (snapshot.users.empty()) return;
  print("\n");
  const auto cells = [&](std::size_t index) { return user_cells(snapshot.users[index]); };
  print_table({user_columns(), snapshot.users.size(), cells}, display);
}

std::string explanation_of(const os::ClusterDir& dir, const JobRef& job) {
  const auto report = explaining::investigate(Client(dir).patience(Duration{0}), job);
  return report ? explaining::report_text(*report, false) : "No answer: " + report.error().problem;
}

// Says whether to go on.
bool take_keys(const os::ClusterDir& dir, Browser& browser) {
  std::array<char, 4096> typed{};
  const ssize_t size = ::read(STDIN_FILENO, typed.data(), typed.size());
  if (size <= 0) return size < 0 && (errno == EINTR || errno == EAGAIN);
  for (const std::string_view key : split_keys({typed.data(), static_cast<std::size_t>(size)})) {
    const Wish wish = browser.press(key);
    if (wish == Wish::quit) return false;
    if (wish == Wish::explain) browser.explain(explanation_of(dir, browser.chosen_job()));
  }
  return true;
}

std::string alarm_for(Duration silence) {
  if (silence < kSilenceBeforeAlarm) return {};
  return fmt::format("The controller has not answered for {}", brief_span(whole_seconds(silence)));
}

Result<> browse(const TopOptions& options, Browser browser) {
  FullScreen screen;
  Feed feed(options.dir, options.interval);
  for (bool goes_on = true; goes_on;) {
    const Display display = Display::of(STDOUT_FILENO);
    if (!display.is_terminal) break;  // It has hung up.
    screen.draw(browser.draw(display, alarm_for(feed.silence())), display);

    os::Poller poller;
    poller.wake_at(os::uptime() + 1s);
    // A stop comes last, since keys that were ready before it will have gone to the shell.
    poller.on_readable(STDIN_FILENO, [&] { goes_on = take_keys(options.dir, browser); });
    feed.watch(poller);
    watch_signals(poller, [&](int number) { screen.handle(number); });
    poller.wait();

    auto fresh = feed.advance();
    TRY(fresh);
    if (*fresh) browser.update(**std::move(fresh));
  }
  return {};
}

Result<> run_top(const TopOptions& options) {
  auto snapshot = take_snapshot(Client(options.dir));
  TRY(snapshot);
  const std::string own_user = os::user_name(os::current_uid());
  const Display display = Display::of(STDOUT_FILENO);
  if (!options.json && !options.once && display.redraws && ::isatty(STDIN_FILENO) != 0) {
    return browse(options, Browser(*std::move(snapshot), own_user, options.only_own));
  }
  if (options.only_own) std::erase_if(snapshot->users, [&](const UserRow& user) { return user.name != own_user; });
  options.json ? print_summary_json(*snapshot) : print_summary(*snapshot, display);
  return {};
}

}  // namespace
}  // namespace watching

int top(Arguments arguments) {
  using namespace watching;
  return run_subcommand(kAboutTop, kTopOptions, arguments, TopOptions{os::ClusterDir::for_clients()}, run_top);
}

}  // namespace slipway::cli::native
