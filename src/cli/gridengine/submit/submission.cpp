#include "cli/gridengine/submit/submission.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include "base/saved_text.hpp"
#include "cli/common/console.hpp"
#include "cli/common/job_origin.hpp"
#include "cli/gridengine/submit/names.hpp"
#include "cli/gridengine/submit/paths.hpp"
#include "cli/gridengine/submit/reading.hpp"
#include "cli/gridengine/submit/summary.hpp"
#include "cli/gridengine/submit/verification.hpp"
#include "os/files.hpp"
#include "os/host.hpp"

namespace slipway::cli::gridengine {
namespace {

template <class Value>
using OrRefusal = std::expected<Value, Refusal>;

constexpr std::string_view kStandardInput = "STDIN";

OrRefusal<Draft> draft_from(Submitter submitter, std::span<const Reading> readings) {
  Draft draft = blank_draft(submitter);
  const auto refusals = apply_readings(readings, draft);
  if (!refusals.empty()) return std::unexpected(refusals.front());
  return draft;
}

// With no script named, or after "--", it comes from standard input, for which "-" then stands.
std::vector<std::string> script_and_arguments(Arguments arguments, std::vector<std::string> operands) {
  const Arguments options = arguments.first(arguments.size() - operands.size());
  if (operands.empty() || (!options.empty() && options.back() == "--")) operands.emplace(operands.begin(), "-");
  return operands;
}

OrRefusal<JobScript> read_submitted_script(const std::string& path) {
  const bool is_piped = path == "-" || path == "/dev/stdin";
  const Place place{Source::script, path};
  const auto text = is_piped ? os::read_all(STDIN_FILENO, kMaxScriptBytes) : os::read_file(path, kMaxScriptBytes);
  if (!text) return std::unexpected(refuse_file(text.error(), place));
  if (is_utf16(*text)) return std::unexpected(refuse_file(check_is_text(*text).error(), place));
  if (path == "-" && text->empty()) {
    return std::unexpected(Refusal{{.problem = "no input read from stdin"}, Fault::unreadable, place});
  }
  return JobScript{path == "-" ? "" : path, clean_script(*text)};
}

// The other options are tried first: they say whether there is a script, and a mistake should not wait for input.
OrRefusal<Draft> read_all_options(Submitter submitter, Arguments arguments) {
  const Reading typed = read_command_line(submitter, arguments);
  std::vector<Reading> readings;
  if (!typed.find_last("inherit") && !typed.find_last("help")) readings = read_request_files(submitter);
  readings.push_back(typed);

  auto draft = draft_from(submitter, readings);
  if (!draft || draft->help) return draft;
  if (draft->is_binary || draft->inherit) {
    draft->command = typed.operands;
    return draft;
  }

  const auto command = script_and_arguments(arguments, typed.operands);
  auto script = read_submitted_script(command.front());
  if (!script) return std::unexpected(script.error());
  readings.insert(readings.end() - 1, read_directives(submitter, *script, draft->directive_prefix));
  draft = draft_from(submitter, readings);
  if (!draft) return draft;
  draft->command = command;
  // A directive can say -b y of a script that has a name to be run by.
  if (script->path.empty()) draft->is_binary = false;
  if (!draft->is_binary) draft->request.script = std::move(script->text);
  return draft;
}

std::optional<Refusal> check_operands(const Draft& draft) {
  if (draft.submitter == Submitter::qlogin && !draft.command.empty()) {
    return Refusal{{.problem = "Unknown option script", .remedy = "qrsh runs a command"}, Fault::misplaced};
  }
  if (draft.submitter == Submitter::qsub && draft.command.empty()) {
    return Refusal{{.problem = "command required for a binary job"}, Fault::syntax};
  }
  if (draft.is_binary || draft.inherit || !draft.request.script.empty()) return std::nullopt;
  return Refusal{reject("job rejected: no script in your request").error()};
}

void describe_program(Draft& draft) {
  GridRequest& grid = draft.grid();
  if (draft.is_binary) grid.program = draft.no_shell ? GridProgram::binary : GridProgram::command;
  if (draft.command.empty()) return;

  const std::string& first = draft.command.front();
  const bool is_piped = !draft.is_binary && first == "-";
  grid.script_file = is_piped ? kStandardInput : first;
  draft.spec().arguments.assign(draft.command.begin() + 1, draft.command.end());
  if (draft.is_binary || is_piped) return;
  draft.spec().origin.command = os::absolute_path(first, draft.spec().origin.directory);
}

std::string default_name(const Draft& draft) {
  if (draft.command.empty()) return draft.submitter == Submitter::qlogin ? "QLOGIN" : "QRLOGIN";
  const std::string& file = draft.grid().script_file;
  const std::string_view name = os::name_of(file);
  const bool is_command_line = draft.is_binary && (is_interactive(draft.submitter) || name.contains(' '));
  return is_command_line ? name_from_command(file) : std::string(name);
}

void describe_submitter(GridRequest& grid) {
  for (const char* name : {"HOME", "LOGNAME", "MAIL", "PATH", "SHELL", "TZ"}) {
    if (auto value = os::environment_variable(name)) grid.submitter.push_back({name, *std::move(value)});
  }
}

Result<> complete_draft(Draft& draft, Arguments arguments) {
  TRY(settle_options(draft));
  if (draft.inherit) return {};

  JobSpec& spec = draft.spec();
  if (!draft.grid().has_directory) spec.directory = home_directory();
  if (is_interactive(draft.submitter)) spec.files = {};
  TRY(describe_origin(spec, program_name(draft.submitter), arguments));
  describe_submitter(draft.grid());
  describe_program(draft);

  // qrsh runs any command, whatever name that makes.
  const bool is_name_free = spec.name.empty() && is_interactive(draft.submitter);
  if (spec.name.empty()) spec.name = default_name(draft);
  if (!is_name_free) TRY(check_job_name(spec.name));
  return draft.verify ? Result<>() : check_path_hosts(spec);
}

// The exit status, if the draft asks only to be looked at.
std::optional<int> answer_questions(const Draft& draft) {
  if (draft.verify) {
    print_draft(draft);
    return 0;
  }
  if (!draft.request.test_only || draft.inherit) return std::nullopt;
  if (const auto verified = verify_queues(draft); !verified) return report_refusal(draft.submitter, verified.error());
  print(kQueuesFound);
  return 0;
}

}  // namespace

std::expected<Draft, int> prepare_submission(Submitter submitter, Arguments arguments) {
  auto draft = read_all_options(submitter, arguments);
  if (!draft) return std::unexpected(report_refusal(submitter, draft.error()));
  if (draft->help) {
    print(usage_of(submitter));
    return std::unexpected(0);
  }
  if (const auto refusal = check_operands(*draft)) return std::unexpected(report_refusal(submitter, *refusal));
  if (const auto completed = complete_draft(*draft, arguments); !completed) {
    return std::unexpected(report_refusal(submitter, completed.error()));
  }
  if (const auto status = answer_questions(*draft)) return std::unexpected(*status);
  return *std::move(draft);
}

void pass_on_remarks(const Draft& draft, const Submitted& job) {
  std::ranges::for_each(job.messages, print_error);
  if (!job.unfit) return;
  if (draft.validation == Validation::warn) print("warning: no suitable queues\n");
  print_hint(fmt::format("job {} will wait until the cluster or its request changes: {}", job.id, job.unfit->problem));
  print_hint(job.unfit->remedy);
}

void acknowledge(const Draft& draft, JobId id) {
  const SubmitJob& request = draft.request;
  const std::string job = request.array ? fmt::format("{}.{}", id, describe_tasks(request)) : fmt::format("{}", id);
  if (draft.terse) {
    print(job + '\n');
  } else {
    print(fmt::format("Your job{} {} (\"{}\") has been submitted\n", request.array ? "-array" : "", job,
                      request.spec.name));
  }
}

}  // namespace slipway::cli::gridengine
