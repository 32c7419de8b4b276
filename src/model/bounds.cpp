#include "model/bounds.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/wildcards.hpp"

namespace slipway {
namespace {

constexpr std::size_t kMaxDescriptionBytes = 4 << 20;
constexpr std::size_t kMaxJobNameBytes = 1024;
constexpr std::size_t kMaxArrayRanges = 100'000;
constexpr std::size_t kMaxTasksInRefs = 20'000'000;
constexpr std::size_t kMaxFilterNames = 10'000;
constexpr std::size_t kMaxFilterNodes = 100'000;
constexpr std::uint64_t kMaxGresCount = std::uint64_t{1} << 48;
constexpr Duration kFarthestTime = std::chrono::years{10'000};
constexpr std::string_view kSlowDown = "make fewer requests, or pause between them";

// Has an overload for each part of a request, and keeps the first fault. Absent parts pass.
class Inspection {
 public:
  explicit Inspection(std::size_t bytes) : bytes_(bytes) {}

  Result<> outcome() && { return std::move(outcome_); }

  template <class... Kinds>
  void check(const std::variant<Kinds...>& request) {
    std::visit(
        [this](const auto& kind) {
          if constexpr (requires { this->check(kind); }) check(kind);
        },
        request);
  }

 private:
  void note(Result<> checked) {
    if (outcome_ && !checked) outcome_ = std::move(checked);
  }

  void require(bool holds, std::string_view subject) {
    if (!holds) note(fail(Errc::invalid_input, fmt::format("{} is out of range", subject)));
  }

  template <class Enum>
  void known(Enum value, Enum last) {
    if (value <= last) return;
    note(fail(Errc::unsupported, "the request has a choice that this version of Slipway does not know",
              "run the same version on every host"));
  }

  void text(std::string_view subject, const std::string& value, std::size_t limit = kMaxTextBytes) {
    if (value.size() > limit) note(check_length(subject, value, limit));
  }

  void text(std::string_view subject, const std::optional<std::string>& value, std::size_t limit = kMaxTextBytes) {
    if (value) text(subject, *value, limit);
  }

  void list(std::size_t count, std::string_view things) { note(check_count("a job", count, kMaxListEntries, things)); }

  void check_all(const auto&... parts) { (check(parts), ...); }

  template <class Part>
  void check(const std::optional<Part>& part) {
    if (part) check(*part);
  }

  template <class Part>
  void check(const std::vector<Part>& parts) {
    for (const Part& part : parts) {
      check(part);
    }
  }

  void check(Seconds length) { require(length >= Seconds{0} && length <= kUnlimited, "a length of time"); }
  void check(Instant at) { require(at >= Instant(-kFarthestTime) && at <= Instant(kFarthestTime), "a date"); }
  void check(Period period) { check_all(period.from, period.until); }
  void check(Mebibytes size) { require(size.count <= UINT32_MAX, "a size"); }
  void check(MailEvent event) { known(event, MailEvent::suspend); }
  void check(Sharing sharing) { known(sharing, Sharing::exclusive_user); }
  void check(SignalScope scope) { known(scope, SignalScope::everything); }
  void check(const WarningSignal& warning) { check_all(warning.lead, warning.scope); }

  void check_change(std::optional<Seconds> change) {
    require(!change || (*change >= -kUnlimited && *change <= kUnlimited), "a length of time");
  }

  void check(const MemoryRequest& memory) {
    known(memory.scope, MemoryScope::gpu);
    check(memory.amount);
  }

  void check(const std::vector<GresRequest>& requests) {
    list(requests.size(), "generic resources");
    for (const GresRequest& request : requests) {
      known(request.scope, GresScope::socket);
      require(request.gres.count <= kMaxGresCount, "a count of generic resources");
    }
  }

  void check(const ResourceRequest& request) {
    check_all(request.memory, request.least_memory, request.tmp_disk, request.gres, request.sharing);
    text("a constraint", request.constraint);
    text("a pattern of places", request.places);
    list(request.preferred_places.size(), "preferred places");
  }

  void check(const RunTerms& terms) {
    check(terms.soft_time_limit);
    list(terms.limits.size(), "process limits");
    if (terms.container) list(terms.container->mounts.size(), "mounts");
  }

  void check(const GridWants& wants) {
    list(wants.resources.size() + wants.soft_resources.size(), "resources");
    list(wants.queues.size() + wants.soft_queues.size(), "queues");
  }

  void check(const GridRequest& grid) {
    known(grid.program, GridProgram::binary);
    check(grid.wants);
    list(grid.context.size(), "context variables");
    for (const NamedValue& variable : grid.submitter) {
      if (variable.name == "HOME") text("a path", variable.value);  // A file's pattern may repeat it.
    }
  }

  void check(const Dependencies& dependencies) {
    note(check_count("a job", dependencies.conditions.size(), kMaxDependencies, "dependencies"));
    for (const Dependency& condition : dependencies.conditions) {
      known(condition.kind, DependencyKind::singleton);
      check(condition.delay);
    }
  }

  void check(const std::vector<Predecessor>& predecessors) {
    note(check_count("a job", predecessors.size(), kMaxDependencies, "dependencies"));
    list(std::ranges::count_if(predecessors, is_wildcard_expression, &Predecessor::job), "patterns to wait for");
  }

  void check(const std::vector<JobRef>& jobs) {
    std::size_t tasks = 0;
    for (const JobRef& job : jobs) {
      tasks += job.tasks ? job.tasks->size() : 0;
    }
    note(check_count("a request", tasks, kMaxTasksInRefs, "array tasks that it names by number"));
  }

  void check(const JobFilter& filter) {
    check(filter.jobs);
    const std::size_t longest =
        std::max({filter.users.size(), filter.states.size(), filter.names.size(), filter.partitions.size(),
                  filter.accounts.size(), filter.qos.size(), filter.wckeys.size(), filter.reservations.size()});
    note(check_count("a filter", longest, kMaxFilterNames, "names of one kind"));
    note(check_count("a filter", std::max(filter.nodes.size(), filter.awaited.size()), kMaxFilterNodes,
                     "nodes or awaited jobs"));
  }

  // What a JobSpec and a JobUpdate both have.
  void check_description(const auto& job) {
    text("a job's name", job.name, kMaxJobNameBytes);
    text("a comment", job.comment);
    text("an account's name", job.account);
    text("a QOS's name", job.qos);
    text("a wckey", job.wckey);
    text("a reservation's name", job.reservation);
    text("a list of licences", job.licenses);
    text("a path", job.directory);
    check_all(job.resources, job.time_limit, job.min_time, job.deadline, job.terms, job.grid);
  }

  void check_files(const auto& files) {
    text("a path", files.input);
    text("a path", files.output);
    text("a path", files.error);
  }

  void check_payloads(std::string_view script, std::span<const std::string> environment) {
    std::size_t variables = 0;
    for (const std::string& variable : environment) {
      variables += variable.size() + 1;
    }
    note(check_length("a script", script, kMaxScriptBytes));
    note(check_count("an environment", variables, kMaxEnvironmentBytes, "bytes"));
    note(check_count("a description", bytes_ - std::min(bytes_, script.size() + variables), kMaxDescriptionBytes,
                     "bytes, with its arguments and lists"));
  }

  void check(const SubmitJob& request) {
    const JobSpec& spec = request.spec;
    known(spec.kind, JobKind::detached);
    check_description(spec);
    check_files(spec.files);
    text("a list of addresses", spec.mail.recipient);
    list(spec.partitions.size(), "partitions");
    check_all(spec.warning, spec.mail.events, request.dependencies, request.begin, request.predecessors);
    if (request.array) note(check_count("an array", request.array->runs().size(), kMaxArrayRanges, "ranges"));
    check_payloads(request.script, request.environment);
  }

  void check(const UpdateJobs& request) {
    const JobUpdate& update = request.update;
    check_description(update);
    check_files(update);
    text("a list of addresses", update.mail_recipient);
    text("a constraint", update.constraint);
    if (update.partitions) list(update.partitions->size(), "partitions");
    check_change(update.time_limit_change);
    check_all(request.jobs, update.mail_events, update.end_time, update.begin, update.dependencies, update.memory,
              update.tmp_disk, update.gres, update.sharing, update.predecessors);
    check_payloads({}, update.environment ? *update.environment : std::span<const std::string>());
  }

  void check(const CreateStep& request) {
    const StepSpec& spec = request.spec;
    text("a step's name", spec.name, kMaxJobNameBytes);
    known(spec.distribution.method, DistributionMethod::arbitrary);
    known(spec.binding.cpus, CpuBindKind::listed);
    known(spec.binding.gpus, GpuBindKind::listed);
    check_all(spec.resources, spec.time_limit);
    check_payloads({}, {});
  }

  void check(const HoldJobs& request) {
    known(request.action, HoldAction::admin_hold);
    check(request.jobs);
  }

  void check(Recurrence recurrence) { known(recurrence, Recurrence::weekly); }
  void check(ReservationFlag flag) { known(flag, ReservationFlag::static_nodes); }

  void check(const ChangeReservation& request) {
    const ReservationUpdate& update = request.update;
    known(request.action, ReservationAction::remove);
    text("a reservation's name", request.name);
    text("a constraint", update.features);
    text("a list of licences", update.licenses);
    require(update.utc_offset >= -std::chrono::days{1} && update.utc_offset <= std::chrono::days{1}, "a time zone");
    check_change(update.duration_change);
    check_all(update.start, update.end, update.duration, update.recurrence, update.recurrence_dropped, update.flags_set,
              update.flags_cleared);
  }

  void check(const UpdateNodes& request) {
    known(request.action, NodeAction::cancel_reboot);
    known(request.after_reboot, AfterReboot::down);
    text("a reason", request.reason);
    text("a comment", request.comment);
  }

  void check(const IssueToken& request) {
    known(request.role, HostRole::full);
    check(request.lifetime);
  }

  void check(const PurgeHistory& request) { check(request.age); }
  void check(const ListEvents& request) { check(request.since); }
  void check(const CancelJobs& request) { check(request.filter); }
  void check(const SignalJobs& request) { check_all(request.filter, request.scope); }
  void check(const RequeueJobs& request) { check(request.jobs); }
  void check(const SuspendJobs& request) { check(request.jobs); }
  void check(const OpenVisit& request) { known(request.purpose, VisitPurpose::follow_output); }
  void check(const BookNodes& request) { check_all(request.period, request.resources, request.booking.wants); }
  void check(const ListJobs& request) { check(request.filter); }
  void check(const ListHistory& request) { check_all(request.filter, request.since, request.until); }
  void check(const ListPriorities& request) { check(request.filter); }
  void check(const SummarizeUsage& request) { check(request.period); }

  std::size_t bytes_;
  Result<> outcome_;
};

}  // namespace

Result<> check_bounds(const Request& request, std::size_t bytes) {
  Inspection inspection(bytes);
  inspection.check(request);
  return std::move(inspection).outcome();
}

Result<> check_count(std::string_view subject, std::size_t count, std::size_t limit, std::string_view things) {
  if (count <= limit) return {};
  return fail(Errc::too_large, fmt::format("{} may have at most {} {}", subject, limit, things));
}

Result<> check_length(std::string_view subject, std::string_view text, std::size_t limit) {
  return check_count(subject, text.size(), limit, "bytes");
}

Failure too_many_requests(std::string problem) {
  return fail(Errc::unreachable, std::move(problem), std::string(kSlowDown));
}

bool is_too_many_requests(const Error& error) {
  return error.code == Errc::unreachable && error.remedy == kSlowDown;
}

}  // namespace slipway
