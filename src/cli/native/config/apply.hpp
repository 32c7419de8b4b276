// The steps of a change, which apply, edit and rollback share.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "cli/native/config/actions.hpp"
#include "model/requests/config.hpp"

namespace slipway::cli::native::configuring {

struct Proposal {
  ApplyConfig request;
  std::vector<std::string> warnings;                  // From reading the file.
  std::map<std::string, std::string> unsupported_at;  // The controller knows neither the file's name nor its lines.
};

// The request has the file's stamp for its base, and no source.
Result<Proposal> propose_file(const Options& options, const std::string& path, const ConfigText& live);

// Prints the warnings.
Result<ConfigApplied> submit(const Options& options, const Proposal& proposal);

// Submits it, waits for the nodes, and prints what came of it.
Result<> carry_out(const Options& options, const Proposal& proposal);

}  // namespace slipway::cli::native::configuring
