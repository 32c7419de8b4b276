// The file of --multi-prog, which gives each task its command.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/error.hpp"
#include "base/index_set.hpp"

namespace slipway::cli::slurm {

class MultiProg {
 public:
  // `name` is for the errors, which are in Slurm's words.
  static Result<MultiProg> parse(std::string_view text, std::string_view name);

  // Zero if the file has a line for all other tasks.
  std::uint32_t task_count() const;

  // Whether the file names just these tasks.
  Result<> check(std::uint32_t tasks) const;

  std::vector<std::string> command_of(std::uint32_t rank) const;

 private:
  struct Line {
    std::size_t number = 0;
    std::string command;
  };

  // Consecutive ranks of one line.
  struct Stretch {
    IndexSet::Run ranks;
    std::size_t line = 0;
    std::uint32_t offset = 0;  // Of the first, among those of its line.
  };

  Result<> add_line(std::size_t number, std::string_view text);
  const Stretch* first_reaching(std::uint32_t rank) const;
  Failure invalid_line(std::size_t number, std::string_view why) const;

  std::string name_;
  std::vector<Line> lines_;
  std::map<std::uint32_t, Stretch> stretches_;  // By their last ranks.
  std::optional<std::size_t> line_for_others_;
};

}  // namespace slipway::cli::slurm
