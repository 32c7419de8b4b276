#pragma once

#include <string>
#include <vector>

#include "cli/slurm/history/rows.hpp"
#include "cli/slurm/listing/columns.hpp"

namespace slipway::cli::slurm::history {

// In the order of --helpformat, which also decides what an abbreviation means.
std::vector<Heading> headings();

// The parts of a Directory.
struct Needs {
  bool accounts = false;
  bool cluster = false;
};

Needs needs_of(const Columns& columns);

std::string line_of(const Columns& columns, const Row& row);

}  // namespace slipway::cli::slurm::history
