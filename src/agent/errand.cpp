#include "agent/errand.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/mman.h>
#include <unistd.h>

#include <array>
#include <csignal>

#include "base/text.hpp"
#include "os/process.hpp"

namespace slipway::agent {
namespace {

// An agent does not keep its children's statuses, so a shell waits for the program and tells.
constexpr const char* kWaiter = R"("$@" 3>&-; echo $? >&3)";
constexpr int kCannotRun = 127;
constexpr int kKilledBySignal = 128;  // And more, as a shell has it.

constexpr off_t kKeptOutputBytes = 4096;
constexpr std::size_t kLongestAccount = 200;

std::string read_once(const os::Fd& file) {
  std::string bytes(kKeptOutputBytes, '\0');
  bytes.resize(std::max<ssize_t>(::read(file.get(), bytes.data(), bytes.size()), 0));
  return bytes;
}

std::string first_line_of(const os::Fd& file) {
  ::lseek(file.get(), 0, SEEK_SET);
  const std::string output = read_once(file);
  for (const std::string_view line : split(output, '\n')) {
    std::string text(line.substr(0, kLongestAccount));
    std::ranges::replace_if(text, [](unsigned char letter) { return letter < ' '; }, ' ');
    if (!trim(text).empty()) return std::string(trim(text));
  }
  return {};
}

}  // namespace

void Errand::start(const std::vector<std::string>& arguments, Seconds limit, Handler on_done) {
  abandon();
  on_done_ = std::move(on_done);
  if (const Result<> spawned = spawn(arguments); !spawned) {
    timer_.set({}, [this, spawned] { finish({kCannotRun, spawned.error().problem}); });
    return;
  }
  supervise(Seconds{0}, limit);
}

// Output goes to a file in memory, since a pipe would kill a program that outlives the agent.
Result<> Errand::spawn(const std::vector<std::string>& arguments) {
  output_ = os::Fd(::memfd_create("output", MFD_CLOEXEC));
  std::array<int, 2> ends{};
  if (!output_ || ::fcntl(output_.get(), F_SETFL, O_APPEND) != 0 || ::pipe2(ends.data(), O_CLOEXEC) != 0) {
    return fail_errno("cannot run " + arguments.front());
  }
  status_ = os::Fd(ends[0]);
  const os::Fd theirs(ends[1]);

  std::vector<std::string> words{"/bin/sh", "-c", kWaiter, "sh"};
  words.insert(words.end(), arguments.begin(), arguments.end());
  const auto pid = os::spawn({words, environment_, output_.get(), theirs.get()});
  TRY(pid);
  group_ = *pid;
  end_.emplace(*loop_, os::Fd(::fcntl(status_.get(), F_DUPFD_CLOEXEC, 0)), [this] { finish(collect()); });
  return {};
}

void Errand::supervise(Seconds elapsed, Seconds limit) {
  if (elapsed >= limit) {
    ::kill(-group_, SIGKILL);
    finish({std::nullopt, fmt::format("it did not end within {} seconds", limit.count())});
    return;
  }
  if (::lseek(output_.get(), 0, SEEK_END) > kKeptOutputBytes) (void)::ftruncate(output_.get(), kKeptOutputBytes);
  timer_.set(Seconds{1}, [this, elapsed, limit] { supervise(elapsed + Seconds{1}, limit); });
}

Errand::Outcome Errand::collect() const {
  const auto status = parse_number<int>(trim(read_once(status_)));
  if (!status) return {std::nullopt, "it was killed"};
  if (*status > kKilledBySignal && *status <= kKilledBySignal + SIGSYS) {
    return {std::nullopt, fmt::format("it was killed by signal {}", *status - kKilledBySignal)};
  }
  const std::string line = first_line_of(output_);
  return {status, line.empty() ? fmt::format("it exited with status {}", *status) : line};
}

void Errand::finish(const Outcome& outcome) {
  const Handler on_done = std::move(on_done_);
  group_ = 0;
  abandon();
  on_done(outcome);
}

void Errand::abandon() {
  if (group_ != 0) ::kill(-std::exchange(group_, 0), SIGKILL);
  on_done_ = nullptr;
  timer_.cancel();
  end_.reset();
  status_.close();
  output_.close();
}

}  // namespace slipway::agent
