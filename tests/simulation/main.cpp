// Runs seeds of the simulation. docs/testing.md describes it.

#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <span>

#include "base/text.hpp"
#include "tests/simulation/simulation.hpp"

namespace slipway::simulation {
namespace {

constexpr const char* kUsage = R"(Usage: simulate SEED[-LAST] [OPTION...]
  --trace         Print all that happens
  --sweep         Run each seed again for each of its commit boundaries, with a crash there
  --crash-at N    Crash at boundary N, to replay what a sweep has found
  --keep-going    Go on after a finding
  --coverage      Print how often each fault and path was reached
)";

struct Options {
  std::uint64_t first = 0;
  std::uint64_t last = 0;
  std::optional<std::uint32_t> crash_at;
  bool trace = false;
  bool sweep = false;
  bool keep_going = false;
  bool coverage = false;
};

std::optional<Options> parse_options(std::span<char*> words) {
  if (words.empty()) return std::nullopt;
  const auto seeds = split(words.front(), '-');
  const auto first = parse_number<std::uint32_t>(seeds.front());
  const auto last = parse_number<std::uint32_t>(seeds.back());
  if (seeds.size() > 2 || !first || last < first) return std::nullopt;

  Options options{*first, *last};
  const std::map<std::string_view, bool*> switches{{"--trace", &options.trace},
                                                   {"--sweep", &options.sweep},
                                                   {"--keep-going", &options.keep_going},
                                                   {"--coverage", &options.coverage}};
  for (auto word = words.begin() + 1; word != words.end(); ++word) {
    if (const auto known = switches.find(*word); known != switches.end()) {
      *known->second = true;
      continue;
    }
    if (std::string_view(*word) != "--crash-at" || ++word == words.end()) return std::nullopt;
    options.crash_at = parse_number<std::uint32_t>(*word);
    if (!options.crash_at) return std::nullopt;
  }
  return options;
}

// A failed invariant or a crash of the product ends the program, and must still name its seed.
std::string last_words;

void say_last_words(int /*signal*/) {
  [[maybe_unused]] const auto written = ::write(STDOUT_FILENO, last_words.data(), last_words.size());
  ::_exit(1);
}

class Campaign {
 public:
  explicit Campaign(const Options& options) : options_(options) {}

  bool run() {
    for (std::uint64_t seed = options_.first; seed <= options_.last && goes_on(); ++seed) {
      const std::uint32_t boundaries = try_out({seed, options_.crash_at});
      for (std::uint32_t boundary = 0; options_.sweep && boundary < boundaries && goes_on(); ++boundary) {
        try_out({seed, boundary});
      }
    }
    for (std::size_t path = 0; options_.coverage && path < kPathNames.size(); ++path) {
      fmt::print("{:>10}  {}\n", coverage_.at(path), kPathNames.at(path));
    }
    fmt::print("{} runs, {} findings, {} jobs, {:.0f} simulated hours, digest {:016x}\n", runs_, findings_, jobs_,
               in_seconds(length_) / 3600, digest_);
    return findings_ == 0;
  }

 private:
  bool goes_on() const { return findings_ == 0 || options_.keep_going; }

  std::uint32_t try_out(Trial trial) {
    const std::string name =
        fmt::format("seed {}{}", trial.seed, trial.crash_at ? fmt::format(" --crash-at {}", *trial.crash_at) : "");
    last_words = name + ": crash: the program was killed by a signal\n";
    if (options_.trace) trial.tracer = [](std::string_view line) { fmt::print("{}\n", line); };

    const Outcome outcome = simulate(trial);
    ++runs_;
    jobs_ += outcome.evidence.records.jobs.size();
    length_ += outcome.length;
    digest_ += outcome.digest;
    std::ranges::transform(coverage_, outcome.coverage, coverage_.begin(), std::plus());
    if (outcome.finding) {
      ++findings_;
      fmt::print("{}: {}: {}\n", name, outcome.finding->checker, outcome.finding->complaint);
    }
    return outcome.commit_boundaries;
  }

  Options options_;
  std::uint64_t runs_ = 0;
  std::uint64_t findings_ = 0;
  std::uint64_t jobs_ = 0;
  Duration length_{0};
  std::uint64_t digest_ = 0;
  Coverage coverage_{};
};

}  // namespace
}  // namespace slipway::simulation

int main(int count, char** words) {
  using namespace slipway::simulation;
  const auto options = parse_options(std::span(words, count).subspan(1));
  if (!options) {
    std::fputs(kUsage, stderr);
    return 2;
  }
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  std::signal(SIGABRT, say_last_words);
  std::signal(SIGSEGV, say_last_words);
  return Campaign(*options).run() ? 0 : 1;
}
