#include "cli/slurm/syntax/node_files.hpp"

#include <fmt/core.h>

#include "base/host_list.hpp"
#include "base/text.hpp"
#include "cli/common/bounds.hpp"
#include "os/text_files.hpp"

namespace slipway::cli::slurm {

Result<std::vector<std::string>> read_node_file(const std::string& path) {
  const auto text = os::read_text_file(path, kMaxListFileBytes);
  TRY(text);
  std::string list;
  for (const std::string_view line : split(*text, '\n')) {
    list.append(trim(line.substr(0, line.find('#')))).push_back(' ');
  }
  if (trim(list).empty()) return fail(Errc::invalid_input, fmt::format("{} names no nodes", path));
  return expand_hosts(list);
}

}  // namespace slipway::cli::slurm
