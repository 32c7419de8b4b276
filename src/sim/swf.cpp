#include "sim/swf.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <set>
#include <tuple>

#include "base/saved_text.hpp"
#include "base/text.hpp"
#include "model/bounds.hpp"

namespace slipway::sim {
namespace {

constexpr std::string_view kBlanks = " \t\r";
constexpr std::string_view kNoRequestedTime = "no requested time";
constexpr std::size_t kMaxTraceLines = 20'000'000;

// The first twelve of a record's eighteen fields. In any of them, -1 means unknown.
enum Field : std::uint8_t {
  job_number,
  submit_time,
  wait_time,
  run_time,
  allocated_processors,
  cpu_time,
  used_memory,
  requested_processors,
  requested_time,
  requested_memory,
  status,
  user,
  field_count,
};

struct Record {
  std::array<double, field_count> fields{};
  std::size_t line = 0;

  double operator[](Field field) const { return fields[field]; }
  double size() const {
    return std::ceil(fields[requested_processors] > 0 ? fields[requested_processors] : fields[allocated_processors]);
  }

  // One stretch of a job that was swapped out. Another record normally sums the job up.
  bool is_partial() const { return fields[status] >= 2 && fields[status] <= 4; }
};

struct Contents {
  std::vector<Record> records;
  std::vector<std::size_t> unreadable_lines;
  std::optional<std::int32_t> max_processors;
  std::optional<std::int32_t> max_nodes;
};

// Takes the next word off the text. It is empty at the end.
std::string_view take_word(std::string_view& text) {
  text.remove_prefix(std::min(text.find_first_not_of(kBlanks), text.size()));
  const std::string_view word = text.substr(0, text.find_first_of(kBlanks));
  text.remove_prefix(word.size());
  return word;
}

std::optional<Record> parse_record(std::string_view text, std::size_t line) {
  Record record{.line = line};
  for (double& field : record.fields) {
    const auto number = parse_number<double>(take_word(text));
    if (!number || !std::isfinite(*number)) return std::nullopt;
    field = *number;
  }
  return record;
}

// "MaxProcs: 128", perhaps with a remark after it.
void read_comment(std::string_view comment, Contents& contents) {
  const std::size_t colon = comment.find(':');
  if (colon == std::string_view::npos) return;
  const std::string_view key = trim(comment.substr(0, colon));
  comment.remove_prefix(colon + 1);
  const auto count = parse_number<std::int32_t>(take_word(comment));
  if (count.value_or(0) <= 0) return;
  if (equals_ignoring_case(key, "MaxProcs")) contents.max_processors = count;
  if (equals_ignoring_case(key, "MaxNodes")) contents.max_nodes = count;
}

Contents read_lines(std::string_view text) {
  Contents contents;
  const std::vector<std::string_view> lines = split(text, '\n');
  for (std::size_t index = 0; index < lines.size(); ++index) {
    const std::string_view line = trim(without_byte_order_mark(lines[index]));
    if (line.starts_with(';')) {
      read_comment(line.substr(1), contents);
    } else if (const auto record = parse_record(line, index)) {
      contents.records.push_back(*record);
    } else if (!line.empty()) {
      contents.unreadable_lines.push_back(index);
    }
  }
  return contents;
}

// A node may have several processors, so MaxNodes is only a lower bound.
std::uint32_t processors_of(const Contents& contents) {
  if (contents.max_processors) return *contents.max_processors;
  double most = contents.max_nodes.value_or(1);
  for (const Record& record : contents.records) {
    if (record.size() <= INT32_MAX) most = std::max(most, record.size());
  }
  return static_cast<std::uint32_t>(most);
}

bool is_time(double seconds) {
  return seconds >= 0 && seconds < static_cast<double>(kUnlimited.count());
}

Duration to_duration(double seconds) {
  return is_time(seconds) ? std::chrono::round<Duration>(std::chrono::duration<double>(seconds)) : kUnlimited;
}

// Makes arrivals of records. Those that ask for the same share one description.
class Converter {
 public:
  Converter(const Contents& contents, std::uint32_t processors, std::optional<Seconds> default_time)
      : processors_(processors), default_time_(default_time) {
    for (const Record& record : contents.records) {
      if (record.is_partial()) only_in_parts_.insert(record[job_number]);
    }
    for (const Record& record : contents.records) {
      if (!record.is_partial()) only_in_parts_.erase(record[job_number]);
    }
  }

  // Empty if the record can be used.
  std::string_view fault_of(const Record& record) const {
    if (record.is_partial() && !only_in_parts_.contains(record[job_number])) return "part of another record's job";
    if (!is_time(record[submit_time])) return "no submit time";
    if (record[run_time] <= 0 || !is_time(record[run_time])) return "no run time";
    if (record.size() <= 0) return "no size";
    if (record[requested_time] <= 0 && !default_time_) return kNoRequestedTime;
    if (record.size() > processors_) return "larger than the machine";
    return {};
  }

  Arrival arrival_of(const Record& record) {
    const Duration limit = record[requested_time] > 0 ? to_duration(record[requested_time]) : *default_time_;
    const auto size = static_cast<std::uint32_t>(record.size());
    Arrival arrival{
        .at = Instant(to_duration(record[submit_time])),
        .spec = spec_for(record[user], size, std::max(std::chrono::ceil<Seconds>(limit), Seconds{1})),
        .run_time = std::min(to_duration(record[run_time]), limit),
        .line = record.line,
    };
    if (is_time(record[wait_time])) {
      arrival.recorded = {arrival.at, to_duration(record[wait_time]), arrival.run_time, size};
    }
    return arrival;
  }

 private:
  std::shared_ptr<const JobSpec> spec_for(double owner, std::uint32_t size, Seconds limit) {
    const Uid uid = uids_.try_emplace(owner, static_cast<Uid>(uids_.size() + 1)).first->second;
    std::shared_ptr<const JobSpec>& spec = specs_[{uid, size, limit}];
    if (spec) return spec;
    spec = std::make_shared<const JobSpec>(JobSpec{
        .owner = {.uid = uid, .name = fmt::format("user{}", uid)},
        .directory = "/",
        .resources = {.min_nodes = 1, .max_nodes = 1, .tasks = 1, .cpus_per_task = size},
        .time_limit = limit,
    });
    return spec;
  }

  std::uint32_t processors_;
  std::optional<Seconds> default_time_;
  std::set<double> only_in_parts_;
  std::map<double, Uid> uids_;
  std::map<std::tuple<Uid, std::uint32_t, Seconds>, std::shared_ptr<const JobSpec>> specs_;
};

Failure nothing_to_simulate(const Omissions& skipped) {
  std::string problem = "it has no job to simulate";
  for (const auto& [cause, count] : skipped) {
    problem += fmt::format("; {}: {}", cause, count);
  }
  return fail(Errc::invalid_input, problem,
              skipped.contains(std::string(kNoRequestedTime))
                  ? "--default-time gives a limit to jobs that have none"
                  : "a trace has a line of 18 numbers for each job, in the Standard Workload Format");
}

std::string format_wait(const std::optional<Duration>& wait) {
  return wait ? fmt::format("{}", std::chrono::duration<double>(*wait).count()) : "-1";
}

// The columns stay in line if the new number is no wider.
std::string with_wait(std::string_view line, std::string_view wait) {
  std::string_view rest = without_byte_order_mark(line);
  take_word(rest);
  take_word(rest);
  const std::size_t from = line.size() - rest.size() + 1;
  take_word(rest);
  return fmt::format("{}{:>{}}{}", line.substr(0, from), wait, line.size() - rest.size() - from, rest);
}

}  // namespace

Result<Workload> read_trace(std::string_view text, const TraceOptions& options) {
  TRY(check_count("a trace", std::ranges::count(text, '\n'), kMaxTraceLines, "lines"));
  const Contents contents = read_lines(text);
  const std::uint32_t processors = processors_of(contents);
  Workload workload{.recorded_cpus = processors};
  if (const auto& lines = contents.unreadable_lines; !lines.empty()) {
    workload.skipped[fmt::format("unreadable, first on line {}", lines.front() + 1)] = lines.size();
  }

  Converter converter(contents, options.processors.value_or(processors), options.default_time);
  for (const Record& record : contents.records) {
    if (const std::string_view fault = converter.fault_of(record); fault.empty()) {
      workload.arrivals.push_back(converter.arrival_of(record));
    } else {
      ++workload.skipped[std::string(fault)];
    }
  }
  if (workload.arrivals.empty()) return nothing_to_simulate(workload.skipped);
  std::ranges::stable_sort(workload.arrivals, {}, &Arrival::at);
  return workload;
}

std::string with_waits(std::string_view text, const Workload& workload, const Schedule& schedule) {
  const std::vector<std::string_view> lines = split(text, '\n');
  std::vector<std::optional<Duration>> waits(lines.size());
  for (std::size_t job = 0; job < schedule.runs.size(); ++job) {
    if (const auto& run = schedule.runs[job]) waits[workload.arrivals[job].line] = run->wait;
  }

  std::string written;
  for (std::size_t index = 0; index < lines.size(); ++index) {
    const std::string_view line = lines[index];
    if (index != 0) written += '\n';
    written += parse_record(without_byte_order_mark(line), index) ? with_wait(line, format_wait(waits[index])) : line;
  }
  return written;
}

}  // namespace slipway::sim
