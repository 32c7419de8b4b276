#include "tests/simulation/world/evidence.hpp"

namespace slipway::simulation {

const Job* Records::attempt(RunId run) const {
  if (const auto past = past_attempts.find(run.whole()); past != past_attempts.end()) return &past->second;
  const auto present = jobs.find(run.job);
  return present != jobs.end() && present->second.attempt == run.attempt ? &present->second : nullptr;
}

std::vector<const Job*> Records::all_attempts() const {
  std::vector<const Job*> attempts;
  attempts.reserve(past_attempts.size() + jobs.size());
  for (const auto& [run, job] : past_attempts) {
    attempts.push_back(&job);
  }
  for (const auto& [id, job] : jobs) {
    attempts.push_back(&job);
  }
  return attempts;
}

}  // namespace slipway::simulation
