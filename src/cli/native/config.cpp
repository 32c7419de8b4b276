#include "config/config.hpp"

#include <fmt/core.h>
#include <sys/wait.h>

#include <utility>

#include "base/text.hpp"
#include "cli/common/console.hpp"
#include "cli/native/commands.hpp"
#include "os/files.hpp"
#include "os/host.hpp"
#include "os/process.hpp"

namespace slipway::cli::native {
namespace {

constexpr std::string_view kUsage =
    "Usage: slipway config check FILE\n\n"
    "Validates a slurm.conf, with its includes and the gres.conf and job_submit.lua beside it. Counts its nodes and\n"
    "partitions, and sorts its keys into honoured, not needed here, and unsupported. Needs no cluster.\n";

constexpr std::size_t kLineWidth = 100;

void print_keys(std::string_view heading, const std::vector<std::string>& keys) {
  if (keys.empty()) return;
  print(fmt::format("\n{}:\n", heading));
  std::string line;
  for (const std::string& key : keys) {
    if (!line.empty() && line.size() + key.size() > kLineWidth) print(std::exchange(line, "") + '\n');
    line += "  " + key;
  }
  print(line + '\n');
}

// This program has no Lua, and the other prints what is wrong.
bool has_sound_syntax(const std::string& script) {
  const auto checker = os::spawn({.arguments = {os::program_directory() + "/slipway-lua", "check", script}});
  if (!checker) print_error(fmt::format("slipway: error: {}", checker.error().problem));
  int status = 0;
  return checker && ::waitpid(*checker, &status, 0) == *checker && status == 0;
}

int check(const std::string& path) {
  const auto loaded = slipway::config::load(path, [](const std::string& file) { return os::read_file(file); });
  if (!loaded) {
    for (const std::string_view line : split(loaded.error().problem, '\n')) {
      print_error(fmt::format("slipway: error: {}", line));
    }
    return 1;
  }
  const std::string script =
      os::absolute_path(slipway::config::job_submit_path(path), os::current_directory().value_or("/"));
  if (!loaded->text.job_submit.empty() && !has_sound_syntax(script)) return 1;
  print(fmt::format("nodes {}\npartitions {}\n", loaded->settings.nodes.size(), loaded->settings.partitions.size()));
  print_keys("honoured", loaded->honoured);
  print_keys("not needed here", loaded->not_needed);
  print_keys("unsupported, so without effect", loaded->unsupported);
  for (const std::string& warning : loaded->warnings) {
    print_error(fmt::format("slipway: warning: {}", warning));
  }
  if (const auto& obstacle = loaded->obstacle) {
    print_error(fmt::format("slipway: warning: {}; {}", obstacle->problem, obstacle->remedy));
  }
  return 0;
}

}  // namespace

int config(Arguments arguments) {
  if (contains(arguments, "--help") || contains(arguments, "-h")) {
    print(kUsage);
    return 0;
  }
  if (arguments.size() == 2 && arguments.front() == "check") return check(arguments.back());
  print_error("slipway: error: expected 'slipway config check FILE'");
  return 2;
}

}  // namespace slipway::cli::native
