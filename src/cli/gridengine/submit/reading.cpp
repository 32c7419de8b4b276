#include "cli/gridengine/submit/reading.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/saved_text.hpp"
#include "base/text.hpp"
#include "cli/common/bounds.hpp"
#include "cli/gridengine/submit/paths.hpp"
#include "cli/gridengine/syntax/option_files.hpp"
#include "cli/gridengine/syntax/switches.hpp"
#include "cli/gridengine/syntax/values.hpp"
#include "os/files.hpp"
#include "os/host.hpp"
#include "os/text_files.hpp"

namespace slipway::cli::gridengine {
namespace {

constexpr std::size_t kMaxOptionFiles = 100;

// Two options say more than "must have argument".
Error reword_scan_error(Error error, Arguments words) {
  if (error.problem.starts_with("-pe ")) {
    error.problem =
        words.back() == "-pe" ? "-pe option must have pe_name argument" : "-pe option must have range as 2nd argument";
  }
  if (error.problem.starts_with("-t ")) error.problem = "-t option must have a list of task id ranges";
  return error;
}

class OptionReader {
 public:
  // Where two rows have one name, the scanner is to find the command's own.
  explicit OptionReader(Submitter submitter) : submitter_(submitter) {
    for (const JobOption& option : job_options()) {
      rows_.push_back(&option);
    }
    std::ranges::stable_partition(rows_, [&](const JobOption* option) { return option->is_for(submitter); });
    for (const JobOption* option : rows_) {
      syntax_.push_back(option->syntax);
    }
  }

  // Returns the operands.
  std::vector<std::string> read_words(Arguments words, const Place& place, Operands operands) {
    auto scanned = scan_switches(syntax_, words, operands);
    if (!scanned) {
      refuse(reword_scan_error(scanned.error(), words), Fault::syntax, place);
      return {};
    }
    bool is_soft = false;
    for (ScannedOption& found : scanned->options) {
      Choice choice{rows_[found.row], std::move(found.value), is_soft, place};
      if (choice.name() == "soft" || choice.name() == "hard") is_soft = choice.name() == "soft";
      take(std::move(choice));
      check_size(place);
      if (has_given_up_) break;
    }
    return std::move(scanned->operands);
  }

  void read_lines(std::string_view text, std::string_view prefix, Place place) {
    for (const std::string_view line : split(text, '\n')) {
      ++place.line;
      if (!line.starts_with(prefix)) continue;
      if (has_given_up_) return;
      const auto operands =
          read_words(split_option_line(with_plain_spaces(line.substr(prefix.size()))), place, Operands::anywhere);
      if (operands.empty()) continue;
      refuse({.problem = "Unknown option ", .remedy = fmt::format("'{}' is not an option", operands.front())},
             Fault::misplaced, place);
    }
  }

  void read_file(const Place& place) {
    if (contains(open_files_, place.file)) {
      refuse({.problem = fmt::format("option file {} includes itself", place.file)}, Fault::syntax, place);
      return;
    }
    give_up_unless(check_count("a job", ++files_read_, kMaxOptionFiles, "files of options"), place);
    if (has_given_up_) return;
    const auto text = os::read_text_file(place.file, kMaxScriptBytes);
    if (!text) {
      reading_.refusals.push_back(refuse_file(text.error(), place));
      return;
    }
    open_files_.push_back(place.file);
    read_lines(*text, "", place);
    open_files_.pop_back();
  }

  Reading finish() { return std::move(reading_); }

 private:
  void take(Choice choice) {
    const Place& place = choice.place;
    const bool is_directive = place.source == Source::script;
    const char* const value = choice.option->syntax.value;
    if (!choice.option->is_for(submitter_)) {
      refuse_foreign(choice);
    } else if (value != nullptr && std::string_view(value) == kYesNo && !parse_yes_no(choice.value)) {
      refuse({.problem = fmt::format("invalid option argument \"-{} {}\"", choice.name(), choice.value),
              .remedy = "write y or n"},
             Fault::value, place);
    } else if (is_directive && choice.name() == "g") {
      refuse({.problem = "invalid option argument \"-g\"", .remedy = "name the group on the command line"},
             Fault::syntax, place);
    } else if (is_directive && choice.name() == "help") {
      refuse({.problem = "-help not allowed in this context"}, Fault::misplaced, place);
    } else if (choice.name() == "@") {
      read_file({place.source, choice.value});
    } else {
      reading_.choices.push_back(std::move(choice));
    }
  }

  // The request files serve all the commands, and a batch script may be tried out with qrsh.
  void refuse_foreign(const Choice& choice) {
    const Source source = choice.place.source;
    if (source == Source::request_file || (source == Source::script && is_interactive(submitter_))) return;
    const std::string shown = is_interactive(submitter_) ? fmt::format("-{}", choice.name()) : to_string(choice);
    refuse({.problem = "Unknown option " + shown,
            .remedy = fmt::format("-{} is not for {}", choice.name(), program_name(submitter_))},
           Fault::misplaced, choice.place);
  }

  void refuse(Error error, Fault fault, const Place& place) {
    reading_.refusals.push_back({std::move(error), fault, place});
    check_size(place);
  }

  void check_size(const Place& place) {
    give_up_unless(check_option_count(reading_.choices.size() + reading_.refusals.size()), place);
  }

  void give_up_unless(const Result<>& checked, const Place& place) {
    if (checked || std::exchange(has_given_up_, true)) return;
    reading_.refusals.push_back({checked.error(), Fault::syntax, place});
  }

  Submitter submitter_;
  std::vector<const JobOption*> rows_;
  std::vector<OptionSyntax> syntax_;
  std::vector<std::string> open_files_;
  std::size_t files_read_ = 0;
  bool has_given_up_ = false;
  Reading reading_;
};

std::vector<std::string> request_file_paths() {
  const auto home = os::environment_variable("HOME");
  std::vector<std::string> paths{cluster_option_file("sge_request"),
                                 (home ? *home : home_directory()) + "/.sge_request"};
  if (os::current_directory().value_or("") + "/.sge_request" != paths.back()) paths.emplace_back(".sge_request");
  return paths;
}

Fault fault_of_setter(const Error& error) {
  if (error.code == Errc::grid_refusal) return Fault::request;
  return error.code == Errc::unsupported ? Fault::syntax : Fault::value;
}

}  // namespace

std::string to_string(const Choice& choice) {
  return fmt::format("-{}{}{}", choice.name(), choice.value.empty() ? "" : " ", choice.value);
}

const Choice* Reading::find_last(std::string_view name) const {
  const auto found = std::ranges::find(choices.rbegin(), choices.rend(), name, &Choice::name);
  return found == choices.rend() ? nullptr : &*found;
}

Reading read_command_line(Submitter submitter, Arguments arguments) {
  const bool names_jobs = submitter == Submitter::qalter || submitter == Submitter::qresub;
  OptionReader reader(submitter);
  auto operands = reader.read_words(arguments, {}, names_jobs ? Operands::anywhere : Operands::end_options);
  Reading reading = reader.finish();
  reading.operands = std::move(operands);
  return reading;
}

std::vector<Reading> read_request_files(Submitter submitter) {
  std::vector<Reading> readings;
  for (const std::string& path : request_file_paths()) {
    if (!os::exists(path)) continue;
    OptionReader reader(submitter);
    reader.read_file({Source::request_file, path});
    readings.push_back(reader.finish());
  }
  return readings;
}

Reading read_directives(Submitter submitter, const JobScript& script, std::string_view prefix) {
  if (prefix.empty()) return {};
  OptionReader reader(submitter);
  reader.read_lines(text_part(script.text), prefix, {Source::script, std::string(script.name())});
  return reader.finish();
}

std::vector<Refusal> apply_readings(std::span<const Reading> readings, Draft& draft) {
  std::vector<Refusal> refusals;
  for (const Reading& reading : readings) {
    refusals.insert(refusals.end(), reading.refusals.begin(), reading.refusals.end());
    // Queues add up within one source, and replace those of a weaker one.
    for (const Choice& choice : reading.choices) {
      GridWants& wants = draft.grid().wants;
      if (choice.name() == "q") (choice.is_soft ? wants.soft_queues : wants.queues).clear();
    }
    for (const Choice& choice : reading.choices) {
      draft.is_soft = choice.is_soft;
      const auto done = choice.option->set(draft, choice.value);
      if (!done) refusals.push_back({done.error(), fault_of_setter(done.error()), choice.place});
    }
  }
  return refusals;
}

}  // namespace slipway::cli::gridengine
