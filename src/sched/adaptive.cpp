#include "sched/adaptive.hpp"

#include <algorithm>
#include <cmath>

namespace slipway::sched {
namespace {

// So --nice, which is 100 unless it says otherwise, counts as twice the work.
constexpr double kPointsForHalfTheWork = 100;
constexpr double kPointsForNoWork = 10'000;

// Above what any weights give a newcomer.
constexpr double kAgedPoints = 2'000'000'000;

}  // namespace

void Experience::learn(const Job& finished) {
  if (!finished.started) return;
  const Seconds run = finished.elapsed(*finished.ended);
  Runs& runs = runs_.try_emplace(finished.spec->owner.uid, run, run).first->second;
  runs.before_last = std::exchange(runs.last, run);
  longest_run_ = std::max(longest_run_, run);
}

Seconds Experience::predict(const Ask& ask) const {
  const auto runs = runs_.find(ask.demand().owner);
  if (runs == runs_.end()) return ask.time_limit;
  return std::clamp((runs->second.last + runs->second.before_last) / 2, Seconds{1}, ask.time_limit);
}

Seconds Experience::patience() const {
  return std::max<Seconds>(longest_run_ / 2, std::chrono::minutes{1});
}

double Experience::points(const Ask& ask, double fair_share, Duration waited) const {
  if (waited >= patience()) return kAgedPoints + static_cast<double>(whole_seconds(waited).count());
  const double work = static_cast<double>(predict(ask).count()) * std::max(ask.size.billing, 1U);
  return kPointsForNoWork - (kPointsForHalfTheWork * std::log2(work / std::max(fair_share, 1e-6)));
}

bool Experience::deserves_plan(Duration waited, bool is_first) const {
  return is_first || waited >= patience();
}

}  // namespace slipway::sched
