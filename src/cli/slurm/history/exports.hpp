// The formats of `slipway history export`.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "cli/slurm/history/rows.hpp"

namespace slipway::cli::slurm::history {

// Each ends in a newline.
std::string json_line(const Row& job);
std::string csv_header();
std::string csv_line(const Row& job);

// The Standard Workload Format, whose jobs stand in the order of their arrival. So it is printed once all are known.
class SwfTrace {
 public:
  void add(const Row& job);
  void print_all(const ClusterView& cluster);

 private:
  struct Entry {
    std::int64_t arrival = 0;
    std::string rest;  // From the third field on.
  };

  // The format counts users, groups and partitions from 1.
  using Numbering = std::map<std::string, std::size_t>;
  static std::size_t number_in(Numbering& numbering, const std::string& name);

  std::vector<Entry> entries_;
  Numbering users_;
  Numbering groups_;
  Numbering partitions_;
};

}  // namespace slipway::cli::slurm::history
