// The columns of sprio.
#pragma once

#include "cli/slurm/listing/table.hpp"
#include "model/requests/queue.hpp"

namespace slipway::cli::slurm::priority {

struct Row {
  const PrioritySettings* settings = nullptr;
  const JobPriority* entry = nullptr;  // Null in the row of the weights.
};

Fields<Row> factor_fields();

struct Style {
  bool normalized = false;
  bool long_form = false;
  bool with_user = false;
  bool with_cluster = false;
};

// Of the factors that count under these settings, or in the long form of all.
Layout default_layout(const PrioritySettings& settings, Style style);

}  // namespace slipway::cli::slurm::priority
