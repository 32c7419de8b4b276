// The envelope and the conventions of Slurm's --json, which are those of its REST interface v0.0.38.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "base/time.hpp"
#include "cli/common/json.hpp"

namespace slipway::cli::slurm {

enum class JsonApi : std::uint8_t { controller, database };

// Leaves the outermost object open.
JsonWriter begin_envelope(JsonApi api);

// Also leaves the array called `list` open for the entries.
JsonWriter begin_document(JsonApi api, std::string_view list);
void print_document(JsonWriter& json);

// Seconds since 1970, or zero for none.
std::int64_t json_time(std::optional<Instant> instant);

// Null for no limit.
void write_minutes(JsonWriter& json, std::string_view name, Seconds limit);

template <class Value>
void write_or_null(JsonWriter& json, std::string_view name, bool present, const Value& value) {
  json.key(name);
  present ? json.value(value) : json.null();
}

}  // namespace slipway::cli::slurm
