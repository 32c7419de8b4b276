#include "cli/gridengine/watch/status/job_table.hpp"

#include <fmt/core.h>

#include <array>

#include "base/text.hpp"
#include "cli/common/console.hpp"
#include "cli/common/printable.hpp"
#include "cli/common/unicode.hpp"
#include "cli/gridengine/syntax/display.hpp"
#include "cli/gridengine/watch/status/job_request.hpp"

namespace slipway::cli::gridengine::watch {

enum class Fit : std::uint8_t {
  left,  // This and the next grow with a long value.
  right,
  cut,
};

struct JobColumn {
  std::string_view heading;
  std::size_t width = 0;
  Fit fit = Fit::left;
  std::string (*cell)(const JobRow& row) = nullptr;
  bool (*is_shown)(const JobLayout& layout) = [](const JobLayout& /*layout*/) { return true; };
};

namespace {

std::string fraction(double value) {
  return fmt::format("{:.5f}", value);
}

std::string points(double value) {
  return fmt::format("{:.0f}", value);
}

std::string no_points(const JobRow& /*row*/) {
  return "0";
}

std::string blank(const JobRow& /*row*/) {
  return {};
}

// "1:02:03:04".
std::string days_and_clock(Duration time) {
  const auto days = std::chrono::floor<std::chrono::days>(time);
  return fmt::format("{}:{}", days.count(), clock_duration(whole_seconds(time - days)));
}

std::string unmeasured(const JobRow& row) {
  return row.share ? "NA" : "";
}

std::string cpu_cell(const JobRow& row) {
  return row.used ? days_and_clock(row.used->cpu) : unmeasured(row);
}

std::string memory_cell(const JobRow& row) {
  return row.used ? fraction(row.used->gibibyte_seconds()) : unmeasured(row);
}

std::string io_cell(const JobRow& row) {
  return row.used ? fraction(row.used->io_gibibytes()) : unmeasured(row);
}

std::string project_cell(const JobRow& row) {
  const std::string project = project_of(*row.job);
  return project.empty() ? "NA" : as_one_word(project);
}

std::string deadline_cell(const JobRow& row) {
  return row.job->spec->deadline ? table_time(*row.job->spec->deadline) : "";
}

std::string slot_task_cell(const JobRow& row) {
  if (!row.task) return {};
  std::string task = fmt::format("{:12} {:5}", row.task->id, row.state);
  if (!row.used) return task;
  return fmt::format("{} {:10} {} {}", task, clock_duration(whole_seconds(row.used->cpu)), memory_cell(row),
                     io_cell(row));
}

template <auto... Flags>
bool with_any(const JobLayout& layout) {
  return ((layout.*Flags) || ...);
}

template <auto Flag>
bool without(const JobLayout& layout) {
  return !(layout.*Flag);
}

constexpr auto kExtended = with_any<&JobLayout::extended>;
constexpr auto kPriority = with_any<&JobLayout::priority>;
constexpr auto kUrgency = with_any<&JobLayout::urgency>;

using Row = const JobRow&;

constexpr auto kJobColumns = std::to_array<JobColumn>({
    {"job-ID", 10, Fit::right, [](Row row) { return fmt::format("{}", row.job->family()); }},
    {"prior", 7, Fit::left, [](Row row) { return fraction(row.priority); }},
    {"nurg", 7, Fit::left, [](Row row) { return fraction(row.standing.normal_urgency); },
     with_any<&JobLayout::urgency, &JobLayout::priority>},
    {"npprior", 7, Fit::left, [](Row row) { return fraction(normal_posix_priority_of(*row.job)); }, kPriority},
    {"ntckts", 7, Fit::left, [](Row row) { return fraction(row.standing.share); },
     with_any<&JobLayout::extended, &JobLayout::priority>},
    {"urg", 8, Fit::right, [](Row row) { return points(row.standing.for_size + row.standing.for_waiting); }, kUrgency},
    {"rrcontr", 8, Fit::right, [](Row row) { return points(row.standing.for_size); }, kUrgency},
    {"wtcontr", 8, Fit::right, [](Row row) { return points(row.standing.for_waiting); }, kUrgency},
    {"dlcontr", 8, Fit::right, no_points, kUrgency},
    {" ppri", 5, Fit::right, [](Row row) { return std::to_string(posix_priority_of(*row.job)); }, kPriority},
    {"name", 10, Fit::cut, [](Row row) { return as_one_word(row.job->spec->name); }},
    {"user", 12, Fit::cut, [](Row row) { return as_one_word(row.job->spec->owner.name); }},
    {"project", 16, Fit::cut, project_cell, kExtended},
    {"department", 10, Fit::cut, [](Row /*row*/) { return std::string(kDepartment); }, kExtended},
    {"state", 5, Fit::left, [](Row row) { return row.state; }},
    {"submit/start at", 19, Fit::left, [](Row row) { return table_time(row.since()); },
     [](const JobLayout& layout) { return !layout.extended || layout.urgency; }},
    {" deadline", 19, Fit::left, deadline_cell, kUrgency},
    {"cpu", 10, Fit::left, cpu_cell, kExtended},
    {"mem", 7, Fit::left, memory_cell, kExtended},
    {"io", 7, Fit::left, io_cell, kExtended},
    {"tckts", 5, Fit::right, [](Row row) { return points(row.standing.tickets); }, kExtended},
    {"ovrts", 5, Fit::right, no_points, kExtended},
    {"otckt", 5, Fit::right, no_points, kExtended},
    {"ftckt", 5, Fit::right, no_points, kExtended},
    {"stckt", 5, Fit::right, [](Row row) { return points(row.standing.tickets); }, kExtended},
    {"share", 5, Fit::left, [](Row row) { return fmt::format("{:.2f}", row.standing.share); }, kExtended},
    {"queue", 30, Fit::left, [](Row row) { return row.queue(); }, without<&JobLayout::by_queue>},
    {"jclass", 30, Fit::left, blank, without<&JobLayout::by_queue>},
    {"slots", 5, Fit::right, [](Row row) { return std::to_string(row.slots); }, without<&JobLayout::each_slot>},
    {"master", 6, Fit::left, [](Row row) { return std::string(row.role); }, with_any<&JobLayout::each_slot>},
    {"ja-task-ID", 10, Fit::left, [](Row row) { return row.tasks; }},
    {"task-ID      state cpu        mem     io      stat failed", 0, Fit::left, slot_task_cell,
     with_any<&JobLayout::slot_tasks>},
});

// What a row for a further slot of the same job still shows.
bool tells_slots_apart(const JobColumn& column) {
  return column.heading == "queue" || column.heading == "master" || column.cell == slot_task_cell;
}

void append_cell(std::string& line, const JobColumn& column, std::string_view text) {
  if (column.fit == Fit::cut) {
    line.append(fitted_to(text, column.width)).push_back(' ');
    return;
  }
  const std::size_t padding = column.width - std::min(column.width, display_width(text));
  line.append(column.fit == Fit::right ? padding : 0, ' ').append(text);
  line.append(column.fit == Fit::left ? padding + 1 : 1, ' ');
}

std::string without_trailing_spaces(std::string line) {
  line.erase(line.find_last_not_of(' ') + 1);
  return line;
}

void print_request(std::string_view label, std::string_view value) {
  print(without_trailing_spaces(fmt::format("       {:17} {}", label, without_controls(value))) + '\n');
}

void print_request_list(std::string_view label, const std::vector<std::string>& items) {
  if (!items.empty()) print_request(label, join(items, ", "));
}

void print_resource_lines(std::string_view label, const std::vector<NamedValue>& resources, std::string_view after) {
  if (resources.empty()) print_request(label, "");
  for (const NamedValue& resource : resources) {
    print_request(std::exchange(label, ""), fmt::format("{}={}{}", resource.name, resource.value, after));
  }
}

void print_requests(const JobRow& row, const JobLayout& layout) {
  const Job& job = *row.job;
  const GridRequest request = request_of(job);
  const GridWants& wants = request.wants;
  print_request("Full jobname:", job.spec->name);
  if (row.share) print_request("Master Queue:", master_queue_of(job));
  if (!wants.parallel_environment.empty()) {
    print_request("Requested PE:", fmt::format("{} {}", wants.parallel_environment, slot_range(wants)));
  }
  if (row.share != nullptr && !request.granted_environment.empty()) {
    print_request("Granted PE:", fmt::format("{} {}", request.granted_environment, slots_of(job)));
  }
  print_resource_lines("Hard Resources:", wants.resources, " (0.000000)");
  print_resource_lines("Soft Resources:", wants.soft_resources, "");
  print_request_list("Hard requested queues:", wants.queues);
  print_request_list("Soft requested queues:", wants.soft_queues);
  print_request_list("Predecessor Jobs (request):", request.after_jobs);
  print_request_list("Predecessor Jobs:", id_texts(awaited_by(job, Awaited::jobs)));
  print_request_list("Predecessor Array Jobs (request):", request.after_tasks);
  print_request_list("Predecessor Array Jobs:", id_texts(awaited_by(job, Awaited::tasks)));
  if (!layout.no_binding) print_request("Binding:", "NONE");
}

}  // namespace

JobTable::JobTable(const JobLayout& layout) : layout_(layout) {
  for (const JobColumn& column : kJobColumns) {
    if (column.is_shown(layout)) columns_.push_back(&column);
  }
}

std::string JobTable::heading() const {
  std::string text;
  for (const JobColumn* column : columns_) {
    text += fmt::format("{:{}} ", column->heading, column->width);
  }
  return without_trailing_spaces(std::move(text));
}

std::string JobTable::line(const JobRow& row) const {
  std::string text;
  for (const JobColumn* column : columns_) {
    append_cell(text, *column, !row.continues || tells_slots_apart(*column) ? column->cell(row) : "");
  }
  return without_trailing_spaces(std::move(text));
}

void JobTable::print_rows(std::span<const JobRow> rows) const {
  for (const JobRow& row : rows) {
    print(line(row) + '\n');
    if (layout_.requests && !row.continues) print_requests(row, layout_);
  }
}

}  // namespace slipway::cli::gridengine::watch
