// Gives each target the files of its folder: the seeds, and all that fuzzing has found.
#include <fmt/core.h>

#include "os/files.hpp"
#include "targets/targets.hpp"

int main(int argc, char** argv) {
  using namespace slipway;
  INVARIANT(argc == 2);
  for (const fuzz::Target& target : fuzz::kTargets) {
    const std::string folder = fmt::format("{}/{}", argv[1], target.name);
    const std::vector<std::string> names = os::list_directory(folder);
    INVARIANT(!names.empty());
    for (const std::string& name : names) {
      fmt::print(stderr, "{}/{}\n", target.name, name);
      const auto input = os::read_file(os::absolute_path(name, folder));
      INVARIANT(input.has_value());
      target.run(*input);
    }
  }
}
