// How `slipway config` words changes and their effects.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "base/error.hpp"
#include "cli/common/json.hpp"
#include "model/requests/config.hpp"

namespace slipway::cli::native::configuring {

void warn(std::string_view text);
void complain(const Error& error);

void print_changes(std::span<const SettingChange> changes, std::string_view indent = "  ");
void add_changes(JsonWriter& json, std::span<const SettingChange> changes);

// The changes, with what they do to nodes and to waiting jobs.
void print_effects(const ConfigApplied& applied);
void add_effects(JsonWriter& json, const ConfigApplied& applied);

void add_revision(JsonWriter& json, const ConfigRevision& revision);
std::string source_text(const ConfigRevision& revision);

}  // namespace slipway::cli::native::configuring
