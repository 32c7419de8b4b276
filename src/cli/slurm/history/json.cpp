#include "cli/slurm/history/json.hpp"

#include "base/host_list.hpp"
#include "cli/slurm/display/job_text.hpp"
#include "cli/slurm/listing/json_document.hpp"
#include "os/users.hpp"

namespace slipway::cli::slurm::history {
namespace {

void write_amount(JsonWriter& json, std::string_view type, std::string_view name, std::uint64_t count) {
  if (count == 0) return;
  json.begin_object().field("type", type);
  write_or_null(json, "name", !name.empty(), name);
  json.field("count", count).end();
}

void write_tres(JsonWriter& json, std::string_view key, const Tres& tres) {
  json.key(key).begin_array();
  write_amount(json, "cpu", "", tres.cpus);
  write_amount(json, "mem", "", tres.memory.count);
  write_amount(json, "node", "", tres.nodes);
  write_amount(json, "billing", "", tres.billing);
  for (const Gres& gres : totals_by_name(tres.gres)) {
    write_amount(json, "gres", gres.name, gres.count);
  }
  for (const License& license : tres.licenses) {
    write_amount(json, "license", license.name, license.count);
  }
  json.end();
}

void write_cpu_time(JsonWriter& json, std::string_view key, Duration time) {
  json.key(key).begin_object();
  json.field("seconds", whole_seconds(time).count()).field("microseconds", (time % Seconds{1}).count());
  json.end();
}

void write_times(JsonWriter& json, const Row& row) {
  json.key("time").begin_object();
  if (!row.step) {
    json.field("submission", json_time(row.job.submitted));
    write_or_null(json, "eligible", row.job.eligible.has_value(), json_time(row.job.eligible));
    write_minutes(json, "limit", row.job.time_limit);
  }
  json.field("start", json_time(row.start()));
  json.field("end", json_time(row.end()));
  json.field("elapsed", row.elapsed().count());
  json.field("suspended", row.suspended().count());
  const Usage usage = row.usage();
  write_cpu_time(json, "user", usage.user_cpu);
  write_cpu_time(json, "system", usage.system_cpu);
  write_cpu_time(json, "total", usage.user_cpu + usage.system_cpu);
  json.end();
}

void write_exit(JsonWriter& json, std::string_view key, ExitStatus exit) {
  json.key(key).begin_object();
  if (exit.signal != 0) {
    json.field("status", "SIGNALED").key("return_code").null();
    json.key("signal").begin_object().field("signal_id", exit.signal).end();
  } else {
    json.field("status", exit.code == 0 ? "SUCCESS" : "ERROR").field("return_code", exit.code);
  }
  json.end();
}

void write_array(JsonWriter& json, const Job& job) {
  json.key("array").begin_object();
  json.field("job_id", job.array ? format_as(job.array->id) : 0);
  write_or_null(json, "task_id", job.task().has_value(), job.task().value_or(0));
  write_or_null(json, "task", job.array && !job.task(), display_tasks(job));
  json.key("limits").begin_object().key("max").begin_object().key("running").begin_object();
  json.field("tasks", job.array ? job.array->throttle : 0);
  json.end().end().end().end();
}

void write_labels(JsonWriter& json, const JobSpec& spec) {
  json.field("name", spec.name);
  json.field("user", spec.owner.name);
  json.field("group", spec.owner.group_name);
  json.field("account", spec.account);
  json.field("qos", spec.qos);
  json.key("wckey").begin_object().field("wckey", spec.wckey).end();
  json.key("comment").begin_object();
  write_or_null(json, "job", !spec.comment.empty(), spec.comment);
  write_or_null(json, "administrator", !spec.admin_comment.empty(), spec.admin_comment);
  json.end();
  json.key("reservation").begin_object();
  write_or_null(json, "name", !spec.reservation.empty(), spec.reservation);
  json.end();
  json.field("constraints", spec.resources.constraint);
  json.field("working_directory", spec.directory);
}

void write_resources(JsonWriter& json, const Row& row) {
  const Job& job = row.job;
  json.field("partition", partition_text(job));
  json.field("nodes", job.allocation.empty() ? "None assigned" : fold_hosts(row.nodes()));
  json.field("allocation_nodes", job.allocation.size());
  json.key("required").begin_object();
  json.field("CPUs", row.requested().cpus).field("memory", job.size.memory.amount.count).end();
  json.key("tres").begin_object();
  write_tres(json, "allocated", job.started ? row.allocated() : Tres{});
  write_tres(json, "requested", row.requested());
  json.end();
}

// Slurm files what a step took in under "requested", in bytes.
void write_peaks(JsonWriter& json, const Usage& usage) {
  json.key("requested").begin_object().key("max").begin_array();
  write_amount(json, "mem", "", usage.peak_memory_kib << 10);
  write_amount(json, "gres", "gpumem", usage.peak_gpu_memory.count << 20);
  write_amount(json, "gres", "gpuutil", usage.gpu_percent.value_or(0));
  json.end().end();
}

void write_step(JsonWriter& json, const Row& row) {
  const ShownStep& step = *row.step;
  json.begin_object().key("step").begin_object().field("job_id", format_as(row.job.id)).key("id");
  step.id() ? json.value(format_as(*step.id())) : json.value(kBatchStep);
  json.field("name", step.name()).end();
  json.field("state", state_name(row.state()));
  write_exit(json, "exit_code", row.exit().value_or(ExitStatus{}));
  write_times(json, row);
  const std::vector<std::string> nodes = step.nodes();
  json.key("nodes").begin_object().field("list", nodes).field("count", nodes.size());
  json.field("range", fold_hosts(nodes)).end();
  json.key("tasks").begin_object().field("count", step.tasks()).end();
  json.key("task").begin_object().field("distribution", step.layout()).end();
  json.key("tres").begin_object();
  write_tres(json, "allocated", row.allocated());
  write_peaks(json, row.usage());
  json.end().end();
}

void write_job(JsonWriter& json, const Row& row) {
  const Job& job = row.job;
  json.field("job_id", format_as(job.id));
  json.field("cluster", row.report.list.cluster);
  write_array(json, job);
  write_labels(json, row.spec());
  json.key("state").begin_object().field("current", state_name(row.state())).field("reason", waiting_reason(job)).end();
  write_or_null(json, "kill_request_user", job.cancelled_by.has_value(),
                job.cancelled_by ? os::user_name(*job.cancelled_by) : "");
  json.field("priority", job.priority);
  json.key("association").begin_object().field("account", row.spec().account);
  json.field("cluster", row.report.list.cluster).field("user", row.spec().owner.name).end();
  write_exit(json, "exit_code", row.exit().value_or(ExitStatus{}));
  write_exit(json, "derived_exit_code", job.worst_step_exit);
  write_times(json, row);
  write_resources(json, row);
}

}  // namespace

void write_jobs(JsonWriter& json, const Report& report, const Selection& selection) {
  for (const Job& job : report.list.jobs) {
    write_job(json.begin_object(), {report, job});
    json.key("steps").begin_array();
    for (const Row& row : step_rows(report, selection, job)) {
      write_step(json, row);
    }
    json.end().end();
  }
}

}  // namespace slipway::cli::slurm::history
