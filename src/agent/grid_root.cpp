#include "agent/grid_root.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <cstdio>

#include "grid/resources.hpp"
#include "os/files.hpp"

namespace slipway::agent {
namespace {

// The agents of one machine may all do this at once.
Result<> replace_link(const std::string& path, const std::string& target) {
  const std::string draft = fmt::format("{}.{}", path, ::getpid());
  ::unlink(draft.c_str());
  if (::symlink(target.c_str(), draft.c_str()) != 0 || std::rename(draft.c_str(), path.c_str()) != 0) {
    return fail_errno("cannot make the link " + path);
  }
  return {};
}

}  // namespace

Result<> prepare_grid_root(const os::ClusterDir& dir) {
  const std::string root = dir.grid_root();
  TRY(os::make_directories(root + "/bin", 0755));
  TRY(os::make_directories(root + "/default/common", 0755));
  TRY(replace_link(fmt::format("{}/bin/{}", root, grid::architecture()), os::program_directory()));
  return os::replace_file(root + "/default/common/settings.sh", dir.shell_settings(), 0644);
}

}  // namespace slipway::agent
