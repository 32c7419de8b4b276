// slurm.conf, and edits of it.
#include "base/text.hpp"
#include "config/change.hpp"
#include "targets.hpp"

namespace slipway::fuzz {

// Up to a null byte it is the main file, and the rest is every other.
void try_config(std::string_view input) {
  const auto files = split(input, '\0');
  const auto loaded = config::load("slurm.conf", [&](const std::string& path) -> Result<std::string> {
    if (path == "slurm.conf") return std::string(files.front());
    return files.size() > 1 ? Result<std::string>(files.back()) : fail(Errc::system, "there is no such file");
  });
  if (!loaded || loaded->settings.nodes.size() > 1000) return;
  config::describe(loaded->text, loaded->settings);
  const auto changes = config::compare(loaded->text, loaded->text);
  INVARIANT(changes && changes->empty());
  if (loaded->settings.nodes.empty()) return;

  const std::vector<std::string> first{loaded->settings.nodes.front().name};
  if (const auto edited = config::with_node_settings(loaded->text, first, std::vector<KeyValue>{{"Weight", "7"}})) {
    const Settings settings = config::parse(*edited).value();
    INVARIANT(settings.nodes.size() == loaded->settings.nodes.size() && settings.nodes.front().weight == 7);
  }
  if (const auto edited = config::with_edit(loaded->text, {.remove = true, .names = first})) {
    INVARIANT(config::parse(*edited).value().nodes.size() + 1 == loaded->settings.nodes.size());
  }
}

}  // namespace slipway::fuzz
