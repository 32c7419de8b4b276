#pragma once

#include <fmt/format.h>

#include <functional>
#include <map>
#include <memory>
#include <string>

#include "model/ids.hpp"
#include "tests/simulation/world/coverage.hpp"
#include "tests/simulation/world/dice.hpp"

namespace slipway::simulation {

using namespace std::chrono_literals;

using Task = std::move_only_function<void()>;
using Tracer = std::function<void(std::string_view line)>;

// True time, the order of events, and all chance.
class World {
 public:
  World(std::uint64_t seed, Tracer tracer) : dice(seed), tracer_(std::move(tracer)) {}

  Duration now() const { return now_; }
  void after(Duration delay, Task task) { agenda_.emplace(now_ + delay, std::move(task)); }
  void do_next();

  // Whatever falls due meanwhile happens late.
  void spend(Duration time) { now_ += time; }

  // As a chance, but never once the faults have stopped.
  bool strikes(double odds) { return !is_calm && odds > 0 && dice.chance(odds); }

  void reach(Path path, std::string_view where = {});
  const Coverage& coverage() const { return coverage_; }

  // Two runs with the same digest sent and stored the same bytes at the same times.
  void absorb(std::string_view bytes);
  std::uint64_t digest() const { return digest_; }

  bool is_traced() const { return tracer_ != nullptr; }

  template <class... Values>
  void trace(fmt::format_string<Values...> format, Values&&... values) {
    if (is_traced()) write(fmt::format(format, std::forward<Values>(values)...));
  }

  Dice dice;
  bool is_calm = false;

 private:
  void write(std::string_view text) const;

  Duration now_{0};
  std::multimap<Duration, Task> agenda_;
  Coverage coverage_{};
  std::uint64_t digest_ = 0;
  Tracer tracer_;
};

// The tasks of one process. Those that are left when it goes are dropped.
class Timers {
 public:
  explicit Timers(World& world) : world_(&world) {}

  void after(Duration delay, Task task);
  void cancel() { token_ = std::make_shared<bool>(); }

 private:
  World* world_;
  std::shared_ptr<bool> token_ = std::make_shared<bool>();
};

// "7/0" for the first attempt of job 7, and "7/0.2" for a step of it.
std::string name_of(RunId run);

double in_seconds(Duration time);

}  // namespace slipway::simulation
