#pragma once

#include <span>
#include <string>

#include "cli/native/simulation/study.hpp"

namespace slipway::cli::native {

// "28,481 jobs of 214 users over 340 d, on 100 CPUs". The last schedule is a simulated one.
std::string describe(const Study& study, std::span<const sim::Schedule> schedules);

std::string text_report(const Study& study, std::span<const sim::Schedule> schedules);
std::string json_report(const Study& study, std::span<const sim::Schedule> schedules);

// Shows on a terminal how far a replay has come, and is erased at the end.
class ProgressBar {
 public:
  ProgressBar(std::string label, std::size_t total);
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar();

  void show(std::size_t done);

 private:
  std::string label_;
  std::size_t total_;
  bool on_terminal_;
  std::optional<std::size_t> shown_percent_;
};

}  // namespace slipway::cli::native
