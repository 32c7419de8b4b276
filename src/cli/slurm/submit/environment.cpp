#include "cli/slurm/submit/environment.hpp"

#include <fmt/core.h>

#include <unordered_map>
#include <unordered_set>

#include "base/text.hpp"
#include "cli/common/job_origin.hpp"
#include "model/requests.hpp"
#include "os/files.hpp"
#include "os/limits.hpp"

namespace slipway::cli::slurm {
namespace {

std::string_view variable_name(std::string_view entry) {
  return entry.substr(0, entry.find('='));
}

std::unordered_map<std::string_view, const std::string*> index_by_name(const Environment& environment) {
  std::unordered_map<std::string_view, const std::string*> index;
  for (const std::string& entry : environment) {
    index[variable_name(entry)] = &entry;
  }
  return index;
}

void keep_last(std::vector<std::string>& entries, auto key_of) {
  std::unordered_set<std::string_view> seen;
  std::vector<std::string> kept;
  for (std::size_t i = entries.size(); i-- > 0;) {
    if (seen.insert(key_of(entries[i])).second) kept.push_back(entries[i]);
  }
  std::ranges::reverse(kept);
  entries = std::move(kept);
}

}  // namespace

Environment exported_variables(std::string_view list, const Environment& callers) {
  Environment exported;
  std::ranges::copy_if(callers, std::back_inserter(exported), [](const std::string& entry) {
    return entry.starts_with("SLURM_") || entry.starts_with("SLIPWAY_");
  });

  std::vector<std::string> items = split_variable_list(list);
  for (std::string& item : items) {
    if (equals_ignoring_case(item, "all")) item = "ALL";
  }
  // Only the last of equal items counts, and the others could multiply the environment.
  keep_last(items, [](const std::string& item) { return std::string_view(item); });

  std::unordered_map<std::string_view, const std::string*> by_name;
  for (const std::string& item : items) {
    if (item.contains('=')) {
      exported.push_back(item);
    } else if (item == "ALL") {
      exported.insert(exported.end(), callers.begin(), callers.end());
    } else {
      if (by_name.empty()) by_name = index_by_name(callers);
      if (const auto found = by_name.find(item); found != by_name.end()) exported.push_back(*found->second);
    }
  }
  return exported;
}

Result<Environment> read_export_file(const std::string& source) {
  const auto descriptor = parse_number<int>(source);
  const auto text =
      descriptor ? os::read_all(*descriptor, kMaxEnvironmentBytes) : os::read_file(source, kMaxEnvironmentBytes);
  if (!text && text.error().code == Errc::too_large) {
    return fail(Errc::too_large, fmt::format("an environment may have at most {} bytes", kMaxEnvironmentBytes));
  }
  if (!text) {
    return fail(Errc::invalid_input, fmt::format("Could not open user environment file {}", source),
                text.error().problem);
  }
  Environment entries = split_list(*text, '\0');
  std::erase_if(entries, [](const std::string& entry) { return !entry.contains('='); });
  return entries;
}

Result<> add_limits(Environment& environment, std::string_view choice) {
  const auto limits = os::limit_variables(choice);
  TRY(limits);
  std::erase_if(environment, [](const std::string& entry) { return entry.starts_with("SLURM_RLIMIT_"); });
  environment.insert(environment.end(), limits->begin(), limits->end());
  return {};
}

void drop_shadowed(Environment& environment) {
  keep_last(environment, variable_name);
}

}  // namespace slipway::cli::slurm
