#include "tests/simulation/world/world.hpp"

#include "base/error.hpp"

namespace slipway::simulation {

void World::do_next() {
  INVARIANT(!agenda_.empty());
  auto next = agenda_.extract(agenda_.begin());
  now_ = std::max(now_, next.key());
  next.mapped()();
}

void World::reach(Path path, std::string_view where) {
  ++coverage_.at(path.index);
  trace("* {}{}{}", path.text, where.empty() ? "" : ": ", where);
}

void World::absorb(std::string_view bytes) {
  digest_ = Dice(digest_ ^ std::hash<std::string_view>()(bytes)).roll() + now_.count();
}

void World::write(std::string_view text) const {
  tracer_(fmt::format("{:11.6f} {}", in_seconds(now_), text));
}

void Timers::after(Duration delay, Task task) {
  world_->after(delay, [token = std::weak_ptr(token_), task = std::move(task)]() mutable {
    if (!token.expired()) task();
  });
}

std::string name_of(RunId run) {
  return fmt::format("{}/{}{}", run.job, run.attempt, run.step ? fmt::format(".{}", *run.step) : "");
}

double in_seconds(Duration time) {
  return std::chrono::duration<double>(time).count();
}

}  // namespace slipway::simulation
