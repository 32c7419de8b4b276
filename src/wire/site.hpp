// Between the controller and a slipway-lua, which runs the site's job_submit.lua. Each message gets one Ruling.
#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "model/requests.hpp"
#include "wire/codec.hpp"

namespace slipway::wire {

struct SitePartition {
  Partition settings;
  std::uint64_t cpus = 0;
};

// Sent first, and again when the configuration has changed.
struct SiteBriefing {
  std::string script;
  std::string cluster;
  std::vector<SitePartition> partitions;
};

struct Modification {
  Job job;
  JobUpdate update;
};

struct SiteQuestion {
  Identity user;
  std::string host;
  std::vector<std::string> partitions;  // Those that the user may use.
  std::string default_account;
  std::string default_qos;
  std::vector<Reservation> reservations;
  std::variant<SubmitJob, Modification> request;
};

using ToSite = std::variant<SiteBriefing, SiteQuestion>;

struct Ruling {
  std::optional<Error> refusal;
  std::vector<std::string> messages;  // For the user, a line each.

  // The request as the script has left it, unless it is refused.
  SubmitJob job;
  JobUpdate update;
  SiteWord by_site;
};

}  // namespace slipway::wire
