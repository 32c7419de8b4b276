#include "web/forms.hpp"

#include <array>
#include <cmath>

#include "base/host_list.hpp"
#include "cli/slurm/display/job_text.hpp"
#include "model/bounds.hpp"
#include "model/file_pattern.hpp"

namespace slipway::web {
namespace {

void add_array_part(JsonWriter& json, const std::optional<ArrayPart>& array) {
  json.key("array");
  if (!array) {
    json.null();
    return;
  }
  json.begin_object().field("id", std::to_underlying(array->id)).field("tasks", array->tasks.to_string());
  json.field("count", array->count).end();
}

void add_allocation(JsonWriter& json, const Allocation& allocation) {
  json.field("node_list", fold_hosts(node_names(allocation))).key("allocation").begin_array();
  for (const NodeShare& share : allocation) {
    json.begin_object().field("node", share.node).field("cpus", share.cpus).field("memory_mib", share.memory.count);
    json.key("gpus").begin_array();
    for (const std::uint32_t gpu : share.gpus) {
      json.value(gpu);
    }
    json.end().end();
  }
  json.end();
}

}  // namespace

JsonWriter begin_json() {
  JsonWriter json(JsonWriter::Layout::one_line);
  json.begin_object();
  return json;
}

http::Response json_response(JsonWriter& json, http::Status status) {
  return http::Response::with(kJsonType, json.end().take_text(), status);
}

std::optional<std::int64_t> seconds_of(std::optional<Instant> instant) {
  return instant ? std::optional(unix_seconds(*instant)) : std::nullopt;
}

double rounded(double number) {
  return std::round(number * 1000) / 1000;
}

void add_job(JsonWriter& json, const Job& job, Instant now) {
  constexpr std::array kHolds{"none", "user", "admin"};
  const JobSpec& spec = *job.spec;
  json.field("id", std::to_underlying(job.id)).field("label", display_id(job));
  add_array_part(json, job.array);
  json.field("attempt", std::to_underlying(job.attempt)).field("name", spec.name).field("comment", spec.comment);
  json.field("user", spec.owner.name).field("uid", std::to_underlying(spec.owner.uid));
  json.field("account", spec.account).field("qos", spec.qos).field("partition", cli::slurm::partition_text(job));
  json.field("state", state_name(job.shown_state())).field("reason", cli::slurm::reason_text(job));
  json.field("hold", kHolds.at(std::to_underlying(job.hold))).field("priority", job.priority);
  json.field("dependencies", cli::slurm::dependency_text(job.dependencies));

  json.field("submitted", unix_seconds(job.submitted)).field("expected_start", seconds_of(job.expected_start));
  json.field("started", seconds_of(job.started)).field("ended", seconds_of(job.ended));
  json.field("elapsed_s", job.elapsed(now).count());
  json.field("time_limit_s", job.time_limit == kUnlimited ? std::nullopt : std::optional(job.time_limit.count()));
  json.field("exit_code", job.exit.code).field("signal", job.exit.signal);

  json.field("nodes", job.size.nodes).field("cpus", job.size.cpus).field("memory_mib", job.size.total_memory.count);
  json.field("gpus", count_gres(job.size.total_gres, kGpu)).field("gres", format_gres(job.size.total_gres));
  add_allocation(json, job.allocation);
  json.field("batch", spec.kind == JobKind::batch).field("command", cli::slurm::command_text(spec));
  json.field("directory", spec.directory).field("output", stream_paths(job).output);
}

void add_error(JsonWriter& json, const Error& error) {
  json.field("problem", error.problem).field("remedy", error.remedy).field("messages", error.messages);
}

http::Status status_of(const Error& error) {
  using enum Errc;
  switch (error.code) {
    case invalid_input:
      return http::Status::bad_request;
    case permission_denied:
    case admin_only:
      return http::Status::forbidden;
    case unknown_job:
    case unknown_node:
      return http::Status::not_found;
    case job_finished:
    case job_not_pending:
    case job_not_running:
    case job_pending:
    case invalid_node_state:
    case batch_only:
      return http::Status::conflict;
    case too_large:
      return http::Status::too_large;
    case system:
      return http::Status::internal_error;
    case unreachable:
    case outcome_unknown:
      return is_too_many_requests(error) ? http::Status::too_many_requests : http::Status::unavailable;
    default:
      return http::Status::unprocessable;
  }
}

http::Response refusal(http::Status status, const Error& error) {
  JsonWriter json = begin_json();
  add_error(json, error);
  http::Response response = json_response(json, status);
  if (status == http::Status::unauthorized) response.headers.emplace_back("WWW-Authenticate", "Bearer");
  if (status == http::Status::unavailable || status == http::Status::too_many_requests) {
    response.headers.emplace_back("Retry-After", "1");
  }
  return response;
}

http::Response refusal(http::Status status, std::string problem, std::string remedy) {
  return refusal(status, Error{.problem = std::move(problem), .remedy = std::move(remedy)});
}

}  // namespace slipway::web
