#include "cli/common/json.hpp"

#include <array>
#include <utility>

#include "base/host_list.hpp"
#include "cli/native/why/report.hpp"

namespace slipway::cli::native::explaining {
namespace {

constexpr auto kObstacleNames =
    std::to_array<std::string_view>({"none", "out_of_service", "excluded", "unsuitable", "too_small", "busy",
                                     "not_shared", "reserved", "outside_reservation", "promised"});
constexpr auto kKnobNames =
    std::to_array<std::string_view>({"time_limit", "nodes", "tasks", "cpus_per_task", "memory", "gpus", "partition"});

// A newer controller may know more.
std::string_view name_in(const auto& names, auto value) {
  return std::to_underlying(value) < names.size() ? names.at(std::to_underlying(value)) : "unknown";
}

void add_instant(JsonWriter& json, std::string_view key, std::optional<Instant> instant) {
  json.key(key);
  instant ? json.value(unix_seconds(*instant)) : json.null();
}

void add_job(JsonWriter& json, const Job& job) {
  json.field("job", display_id(job)).field("name", job.spec->name).field("user", job.spec->owner.name);
  json.field("state", state_name(job.shown_state())).field("priority", job.priority);
  add_instant(json, "expected_start", job.expected_start);
  json.field("expected_nodes", fold_hosts(job.expected_nodes));
}

void add_limit(JsonWriter& json, const std::optional<LimitHit>& hit) {
  json.key("limit");
  if (!hit) {
    json.null();
    return;
  }
  json.begin_object().field("name", limit_name(*hit)).field("holder", hit->holder).field("tres", hit->tres);
  json.field("limit", hit->limit).field("used", hit->used).field("wanted", hit->wanted).end();
}

void add_nodes(JsonWriter& json, const Explanation& facts) {
  json.key("nodes").begin_array();
  for (const NodeGroup& group : facts.groups) {
    json.begin_object().field("partition", group.partition).field("nodes", fold_hosts(group.nodes));
    json.field("obstacle", name_in(kObstacleNames, group.obstacle)).field("subject", group.subject);
    json.field("wanted", group.wanted).field("available", group.available);
    add_instant(json, "from", group.from);
    json.field("text", obstacle_text(group, facts)).end();
  }
  json.end();
}

void add_jobs(JsonWriter& json, std::string_view key, const std::vector<Job>& jobs) {
  json.key(key).begin_array();
  for (const Job& job : jobs) {
    add_job(json.begin_object(), job);
    json.end();
  }
  json.end();
}

JsonWriter& add_advice(JsonWriter& json, const Advice& advice) {
  return json.field("text", advice.text).field("command", advice.command);
}

void add_alternatives(JsonWriter& json, const Explanation& facts) {
  json.key("alternatives").begin_array();
  for (const Alternative& alternative : facts.alternatives) {
    json.begin_object().field("change", name_in(kKnobNames, alternative.knob)).key("value");
    alternative.knob == Knob::partition ? json.value(alternative.partition) : json.value(alternative.value);
    add_advice(json, advice_for(alternative, facts.job)).end();
  }
  json.end();
}

}  // namespace

std::string report_json(const Report& report) {
  const auto& [facts, cause, tasks] = report;
  JsonWriter json;
  add_job(json.begin_object(), facts.job);
  json.field("cause", cause.code).field("summary", cause.summary).field("details", cause.details);
  json.key("tasks").begin_object();
  for (const auto& [state, count] : tasks) {
    json.field(state, count);
  }
  json.end();
  add_limit(json, facts.limit);
  add_jobs(json, "depends_on", facts.awaited);
  add_nodes(json, facts);
  json.field("jobs_ahead", facts.jobs_ahead);
  add_jobs(json, "ahead", facts.ahead);
  add_alternatives(json, facts);
  json.key("advice").begin_array();
  for (const Advice& advice : cause.advice) {
    add_advice(json.begin_object(), advice).end();
  }
  return json.end().end().text();
}

}  // namespace slipway::cli::native::explaining
