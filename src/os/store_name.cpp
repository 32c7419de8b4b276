#include "os/store_name.hpp"

#include "base/text.hpp"
#include "os/files.hpp"

namespace slipway::os {

bool is_store_url(std::string_view name) {
  return name.contains("://");
}

std::string lasting_store_name(const std::string& name) {
  return name == kOwnStore || is_store_url(name) ? name : absolute_path(name, current_directory().value_or("/"));
}

Result<std::string> remembered_store(const ClusterDir& dir) {
  if (!exists(dir.store_name())) return std::string(kOwnStore);
  const auto text = read_file(dir.store_name());
  TRY(text);
  return std::string(trim(*text));
}

}  // namespace slipway::os
