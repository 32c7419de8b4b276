#include "model/discretion.hpp"

namespace slipway {

void withhold_variables(GridRequest& request) {
  std::erase_if(request.submitter, [](const NamedValue& variable) { return variable.name != "HOME"; });
}

void withhold_from(const Caller& caller, Job& job) {
  if (may_look_inside(caller, job)) return;
  auto spec = std::make_shared<JobSpec>(*job.spec);
  spec->script = spec->environment = {};
  spec->origin.command_line.clear();
  if (spec->grid) withhold_variables(*spec->grid);
  job.spec = std::move(spec);
}

void withhold_from(const Caller& caller, const Job& job, Step& step) {
  if (may_look_inside(caller, job)) return;
  step.spec.command_line.clear();
  step.spec.origin.command_line.clear();
}

}  // namespace slipway
