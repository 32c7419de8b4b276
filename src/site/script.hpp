#pragma once

#include <optional>
#include <string>
#include <vector>

#include "site/job_desc.hpp"
#include "site/lua.hpp"
#include "wire/site.hpp"

namespace slipway::site {

// The site's job_submit.lua. Its globals last from one question to the next.
class Script {
 public:
  // Runs the script's own top level, unless it has already.
  Result<> brief(wire::SiteBriefing briefing);

  wire::Ruling rule_on(wire::SiteQuestion question);

 private:
  Result<> load();
  Result<> consult(const wire::SiteQuestion& question);
  void push_arguments(const wire::SiteQuestion& question);
  Result<> call(int arguments);

  // For the prelude.
  Result<Value> set_field();
  Result<Value> set_variable();
  Result<Value> say();

  wire::SiteBriefing briefing_;
  std::vector<Record> partitions_;  // In the order of the briefing's.
  JobDesc desc_;
  JobDesc recorded_;  // What the job that is being changed has asked for.
  std::vector<std::string> messages_;
  std::optional<Lua> lua_;  // The prelude's function is at the bottom of its stack.
};

}  // namespace slipway::site
