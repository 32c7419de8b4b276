#include "shepherd/batch_script.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>

#include "model/variables.hpp"
#include "os/files.hpp"
#include "os/host.hpp"
#include "os/process.hpp"
#include "os/users.hpp"
#include "shepherd/in_child.hpp"

namespace slipway::shepherd {
namespace {

// A file system that is shared may take a moment to show what another host has just made, or to come back.
Result<> patiently(const std::function<Result<>()>& attempt) {
  using namespace std::chrono_literals;
  Result<> outcome = attempt();
  for (Duration pause = 100ms; !outcome && pause < 1s; pause *= 2) {
    os::pause_for(pause);
    outcome = attempt();
  }
  return outcome;
}

Result<> connect_output(const StreamPaths& streams, const std::function<Result<os::Fd>(const std::string&)>& open) {
  TRY(redirect(open(streams.error), STDERR_FILENO));
  if (streams.output == streams.error) {
    ::dup2(STDERR_FILENO, STDOUT_FILENO);
  } else {
    TRY(redirect(open(streams.output), STDOUT_FILENO));
  }
  return {};
}

Result<> enter_making_folders(const ScriptStart& script) {
  // Before the logs, whose missing folders are made: a working folder that has gone must not come back empty.
  if (::chdir(script.directory.c_str()) != 0) return fail_errno("cannot enter the working folder " + script.directory);
  TRY(connect_output(script.streams, [&](const std::string& path) { return open_log(path, script.append); }));
  return redirect(os::open_file(script.streams.input, O_RDONLY | O_NOCTTY), STDIN_FILENO);
}

// In Grid Engine's words, which scripts look for in the error reason.
Result<> enter_as_found(ScriptStart& script) {
  if (::chdir(script.directory.c_str()) != 0) return fail_errno("error: can't chdir to " + script.directory);
  find_files_in_folders(script.streams);
  TRY(connect_output(script.streams, [&](const std::string& path) -> Result<os::Fd> {
    auto log = open_log_in_place(path, script.append);
    if (!log) return fail_errno(fmt::format("error: can't open output file \"{}\"", path));
    return log;
  }));
  const auto input = os::open_file(script.streams.input, O_RDONLY | O_NOCTTY);
  if (!input) return fail(Errc::system, fmt::format("error: can't open {} as dummy input file", script.streams.input));
  return redirect(input, STDIN_FILENO);
}

// Without the rest of the line, since all may read why a job failed.
std::string_view interpreter_of(std::string_view script) {
  return script.substr(0, script.find_first_of(" \t\n", script.find_first_not_of("#! \t")));
}

void name_files(ScriptStart& script, const std::string& path) {
  Variables variables;
  if (!script.text.empty()) variables.set("JOB_SCRIPT", path);
  variables.set("SGE_STDIN_PATH", script.streams.input);
  variables.set("SGE_STDOUT_PATH", script.streams.output);
  variables.set("SGE_STDERR_PATH", script.streams.error);
  lay_over(script.environment, variables.changes);
}

}  // namespace

Result<> write_for_owner(const std::string& path, std::string_view content, const Identity& owner) {
  const auto file = os::open_file(path, O_WRONLY | O_CREAT | O_EXCL, 0500);
  TRY(file);
  if (!hand_over(file->get(), owner)) return fail_errno("cannot hand over " + path);
  if (!os::write_all(file->get(), content)) return fail_errno("cannot write " + path);
  return {};
}

Result<> turn_into_script(const std::string& path, JobStart& start, const container::Session* container) {
  ScriptStart& script = *start.script;
  TRY(become(start.charter.owner));
  ::umask(script.umask);
  TRY(script.makes_folders ? enter_making_folders(script) : patiently([&] { return enter_as_found(script); }));
  if (script.names_its_files) name_files(script, path);
  TRY(prepare_task(script.environment, start.charter));

  std::vector<std::string> words = script.command;
  if (!script.text.empty()) words.push_back(path);
  words.insert(words.end(), script.arguments.begin(), script.arguments.end());
  if (container) {
    const auto error = container->execute({words, script.environment});
    TRY(error);
    errno = *error;
    const std::string_view program = script.command.empty() ? interpreter_of(script.text) : words.front();
    return fail_errno(fmt::format("cannot run {:.200} in the container", program));
  }
  std::vector<char*> variables = os::to_argv(script.environment);
  if (script.command.empty()) {
    const std::string failure = fmt::format("cannot run {} ({:.200})", path, interpreter_of(script.text));
    ::execve(path.c_str(), os::to_argv(words).data(), variables.data());
    return fail_errno(failure);
  }
  environ = variables.data();
  ::execvp(words.front().c_str(), os::to_argv(words).data());
  if (!script.text.empty()) return fail(Errc::system, fmt::format("unable to find shell \"{}\"", words.front()));
  return fail_errno(fmt::format("execvlp({0}, \"{0}\") failed", words.front()));
}

void append_notice(const JobStart& start, const std::string& text) {
  if (!start.script) return;
  briefly_as(start.charter.owner, [&] {
    StreamPaths paths = start.script->streams;
    find_files_in_folders(paths);
    const auto log = os::open_file(paths.error, O_WRONLY | O_APPEND | O_NOCTTY | O_NONBLOCK);
    const std::string_view speaker = start.end_manner == EndManner::terminate ? "slurmstepd" : "slipway";
    if (log) (void)os::write_all(log->get(), fmt::format("{}: error: {}\n", speaker, text));
  });
}

}  // namespace slipway::shepherd
