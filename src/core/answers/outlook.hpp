// What is known of waiting jobs beyond their records. It changes with time and with other jobs, so it is worked out
// when somebody asks, and not stored.
#pragma once

#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "sched/stint.hpp"
#include "wire/packed_job.hpp"

namespace slipway::core {

struct State;

struct Outlook {
  struct Standing {
    JobId job{};
    std::uint32_t priority = 0;  // Zero where the record has it.
    std::uint32_t limit = 0;     // Its position in `limits`.
  };

  struct Expectation {
    Instant start;
    std::vector<std::string> nodes;
  };

  std::vector<Standing> standings;      // Ascending by job.
  std::vector<std::string> limits{""};  // By their names. The first stands for none.
  std::unordered_map<JobId, Expectation> expectations;

  bool is_under_limit(JobId id) const { return standing_of(id).limit != 0; }
  std::optional<wire::JobNews> news_of(JobId id, const Job& likeness) const;
  void apply_to(Job& job) const;

 private:
  Standing standing_of(JobId id) const;
};

Outlook look_ahead(State& state);

// Nothing until it is done. Each call goes on where the last has paused.
std::optional<Outlook> go_on_looking_ahead(State& state, const sched::IsTimeUp& is_time_up);

}  // namespace slipway::core
