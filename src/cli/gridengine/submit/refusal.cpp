#include "cli/gridengine/submit/refusal.hpp"

#include <fmt/core.h>

#include <cerrno>
#include <cstring>

#include "cli/common/console.hpp"
#include "model/fit.hpp"

namespace slipway::cli::gridengine {
namespace {

// Tools that see it submit the job again later.
constexpr int kStatusTryLater = 25;

bool is_over_a_count_of_jobs(const Error& error) {
  return error.code == Errc::queue_full || (error.code == Errc::accounting_policy && error.problem.contains("Submit"));
}

std::string lead_in_of(Submitter submitter, const Refusal& refusal) {
  if (is_interactive(submitter)) return "error: ";
  const bool is_misplaced = refusal.fault == Fault::misplaced;
  if (is_misplaced && submitter != Submitter::qsub) return "";
  if (is_misplaced || refusal.place.source == Source::command_line) return fmt::format("{}: ", program_name(submitter));
  return refusal.place.source == Source::script ? "Unable to read script file because of error: " : "";
}

}  // namespace

Failure reject(std::string problem, std::string remedy) {
  return fail(Errc::grid_refusal, std::move(problem), std::move(remedy));
}

Refusal refuse_file(const Error& error, const Place& place) {
  const int cause = errno;
  if (error.code == Errc::invalid_input) return {error, Fault::unreadable, place};
  if (error.code == Errc::too_large) {
    return {
        {.problem = fmt::format("error reading from file {}: it is larger than {} bytes", place.file, kMaxScriptBytes)},
        Fault::unreadable,
        place};
  }
  if (cause == EISDIR) {
    return {{.problem = fmt::format("error reading from file {}", place.file), .remedy = error.problem},
            Fault::unreadable,
            place};
  }
  return {
      {.problem = fmt::format("error opening {}: {}", place.file, std::strerror(cause))}, Fault::missing_file, place};
}

int report_refusal(Submitter submitter, const Refusal& refusal) {
  int status = is_interactive(submitter) ? 1 : std::to_underlying(refusal.fault);
  if (refusal.fault == Fault::request) {
    status = report_refusal(submitter, refusal.error);
  } else {
    std::ranges::for_each(refusal.error.messages, print_error);
    const bool has_blank_line = refusal.fault == Fault::misplaced && refusal.error.problem.starts_with("Unknown");
    print_error(lead_in_of(submitter, refusal) + refusal.error.problem +
                (has_blank_line && !is_interactive(submitter) ? "\n" : ""));
    print_hint(refusal.error.remedy);
  }
  if (refusal.place.line != 0) print_hint(fmt::format("see line {} of {}", refusal.place.line, refusal.place.file));
  return status;
}

int report_refusal(Submitter submitter, const Error& error) {
  std::ranges::for_each(error.messages, print_error);
  const std::string words = refusal_words(error);
  const bool is_qsub = submitter == Submitter::qsub;
  if (is_qsub) {
    print_error(fmt::format("Unable to run job: {}\nExiting.", words));
  } else if (is_interactive(submitter) || error.code == Errc::unreachable) {
    print_error(words);
  } else {
    print(words + '\n');
  }
  if (!words.contains(error.problem)) print_hint(error.problem);
  if (!words.contains(error.remedy)) print_hint(error.remedy);
  return is_qsub && is_over_a_count_of_jobs(error) ? kStatusTryLater : 1;
}

std::string refusal_words(const Error& error) {
  if (is_about_fit(error)) return "error: no suitable queues";
  switch (error.code) {
    case Errc::grid_refusal:
      return error.problem;
    case Errc::unreachable:
      return fmt::format("unable to send message to qmaster: {}", error.problem);
    case Errc::outcome_unknown:
      return fmt::format("failed receiving gdi request response: {}", error.problem);
    case Errc::accounting_policy:
      return fmt::format("job rejected: {} ({})", error.remedy, error.problem);
    case Errc::invalid_dependency:
      return "This array job must have the same range of sub-tasks as the dependent array job specified with "
             "-hold_jid_ad";
    case Errc::permission_denied:
    case Errc::admin_only:
      return fmt::format("denied: {}", error.problem);
    default:
      return fmt::format("job rejected: {}", error.problem);
  }
}

}  // namespace slipway::cli::gridengine
