#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "base/error.hpp"
#include "model/requests.hpp"
#include "site/value.hpp"

namespace slipway::site {

// A request for a job, or for a change to one, by the names that Slurm gives its fields.
struct JobDesc {
  SubmitJob job;
  std::optional<JobUpdate> update;  // With it, `job` is not used.
  SiteWord by_site;
  std::uint32_t min_cpus = 0;  // If the script has set it.

  // Nil for a name that is not known.
  Value get(std::string_view name) const;
  Result<> set(std::string_view name, const Value& value);

  // For what depends on several fields, which a script may set in any order.
  void settle();
};

}  // namespace slipway::site
