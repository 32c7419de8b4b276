#include "cli/slurm/wording.hpp"

#include "cli/common/console.hpp"
#include "model/bounds.hpp"

namespace slipway::cli::slurm {
namespace {

std::string_view slurm_text(Errc code) {
  switch (code) {
    case Errc::unreachable:
      return "Unable to contact slurm controller (connect failure)";
    case Errc::permission_denied:
      return "Access/permission denied";
    case Errc::admin_only:
    case Errc::unknown_user:
      return "Invalid user id";
    case Errc::unknown_job:
    case Errc::unknown_step:
      return "Invalid job id specified";
    case Errc::job_finished:
      return "Job has already finished";
    case Errc::job_not_pending:
      return "Job is no longer pending execution";
    case Errc::job_not_running:
      return "Job is not running";
    case Errc::job_pending:
      return "Job is pending execution";
    case Errc::requeue_disabled:
      return "Requested operation is presently disabled";
    case Errc::unknown_partition:
      return "Invalid partition name specified";
    case Errc::no_default_partition:
      return "No partition specified or system default partition";
    case Errc::partition_unavailable:
      return "Required partition not available (inactive or drain)";
    case Errc::partition_forbids_group:
      return "User's group not permitted to use this partition";
    case Errc::unknown_node:
      return "Invalid node name specified";
    case Errc::invalid_node_state:
      return "Invalid node state specified";
    case Errc::invalid_feature:
      return "Invalid feature specification";
    case Errc::invalid_gres:
      return "Invalid generic resource (gres) specification";
    case Errc::invalid_array:
      return "Invalid job array specification";
    case Errc::invalid_dependency:
      return "Job dependency problem";
    case Errc::circular_dependency:
      return "Circular job dependency";
    case Errc::invalid_account:
      return "Invalid account or account/partition combination specified";
    case Errc::invalid_qos:
      return "Invalid qos specification";
    case Errc::invalid_reservation:
      return "Requested reservation is invalid";
    case Errc::reservation_denied:
      return "Access denied to requested reservation";
    case Errc::reservation_overlap:
      return "Requested reservation overlaps with another reservation";
    case Errc::reservation_busy:
      return "Requested reservation is in use";
    case Errc::reservation_name_taken:
      return "Duplicate reservation name";
    case Errc::reservation_started:
      return "Reservation already started";
    case Errc::reservation_for_nobody:
      return "Reservation request lacks users, groups or accounts";
    case Errc::reservation_users_and_groups:
      return "Reservations can't have users and groups specified, only one or the other";
    case Errc::reservation_not_recurring:
      return "Reservation given is not skipable, try deleting instead";
    case Errc::invalid_time:
      return "Invalid time specified";
    case Errc::unknown_group:
      return "Invalid group id";
    case Errc::invalid_license:
      return "Invalid license specification";
    case Errc::invalid_time_limit:
      return "Requested time limit is invalid (missing or exceeds some limit)";
    case Errc::invalid_node_count:
      return "Node count specification invalid";
    case Errc::cpus_unsatisfiable:
    case Errc::memory_unsatisfiable:
    case Errc::tmp_disk_unsatisfiable:
    case Errc::topology_unsatisfiable:
    case Errc::nodes_unsatisfiable:
    case Errc::outside_reservation:
      return "Requested node configuration is not available";
    case Errc::memory_over_limit:
      return "Memory required by task is not available";
    case Errc::job_suspended:
      return "Job is current suspended, requested operation disabled";
    case Errc::job_not_suspended:
      return "Job is not suspended";
    case Errc::step_too_large:
      return "More processors requested than permitted";
    case Errc::nodes_busy:
      return "Requested nodes are busy";
    case Errc::batch_only:
      return "Only batch jobs are accepted or processed";
    case Errc::accounting_policy:
      return "Job violates accounting/QOS policy (job submit limit, user's size and/or time limits)";
    default:
      return {};
  }
}

}  // namespace

std::string error_text(const Error& error) {
  const std::string_view text = slurm_text(error.code);
  return text.empty() || is_too_many_requests(error) ? error.problem : std::string(text);
}

bool has_slurm_text(Errc code) {
  return !slurm_text(code).empty();
}

std::string rejection_cause(const Error& error) {
  switch (error.code) {
    case Errc::unknown_partition:
    case Errc::accounting_policy:
      return error.problem;
    case Errc::cpus_unsatisfiable:
      return "CPU count per node can not be satisfied";
    case Errc::memory_unsatisfiable:
      return "Memory specification can not be satisfied";
    case Errc::tmp_disk_unsatisfiable:
      return "Temporary disk specification can not be satisfied";
    case Errc::outside_reservation:
      return "Problem using reservation";
    case Errc::topology_unsatisfiable:
      return "Socket, core and/or thread specification can not be satisfied";
    default:
      return {};
  }
}

void print_hints(const Error& error) {
  if (has_slurm_text(error.code) && rejection_cause(error) != error.problem) print_hint(error.problem);
  print_hint(error.remedy);
}

}  // namespace slipway::cli::slurm
