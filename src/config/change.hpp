// Judging a new configuration against the live one and those before it.
#pragma once

#include <functional>
#include <span>

#include "config/config.hpp"
#include "model/requests/config.hpp"

namespace slipway::config {

struct History {
  std::span<const ConfigRevision> revisions;  // Ascending. The last is the live one.
  std::function<Result<ConfigText>(std::uint64_t version)> text_of;
};

// Key by key, with nodes that changed alike folded into one subject.
Result<std::vector<SettingChange>> compare(const ConfigText& before, const ConfigText& after);

// One line, such as "PartitionName=gpu MaxTime: (default) -> 01:00:00".
std::string to_string(const SettingChange& change);

// The base of a file that was saved from version `stamp`, which its author may since have applied and gone on editing.
std::optional<std::uint64_t> base_of_file(std::optional<std::uint64_t> stamp, const ConfigSource& source,
                                          std::string_view author, std::span<const ConfigRevision> revisions);

// Refuses a text that is broken, stale or brings in unsupported keys, as far as the request does not allow that. Of the
// reply it fills in the changes, the warnings and the unsupported keys. Error::messages lists what a stale text would
// undo, or the keys that are not supported.
Result<ConfigApplied> assess(const ApplyConfig& request, const History& history);

// As with the other edits, comments and all else are kept. A removed node also leaves the lists that name it.
Result<ConfigText> with_edit(const ConfigText& text, const EditConfig& edit);

}  // namespace slipway::config
