#include "cli/slurm/listing/json_document.hpp"

#include "cli/common/console.hpp"

namespace slipway::cli::slurm {

JsonWriter begin_envelope(JsonApi api) {
  const bool database = api == JsonApi::database;
  JsonWriter json;
  json.begin_object().key("meta").begin_object();

  json.key("plugin").begin_object();
  json.field("type", database ? "openapi/dbv0.0.38" : "openapi/v0.0.38");
  json.field("name", database ? "Slurm OpenAPI DB v0.0.38" : "Slurm OpenAPI v0.0.38");
  json.end();

  json.key("Slurm").begin_object();
  json.key("version").begin_object().field("major", 22).field("micro", 8).field("minor", 5).end();
  json.field("release", "22.05.8");
  json.end().end();

  json.key("errors").begin_array().end();
  return json;
}

JsonWriter begin_document(JsonApi api, std::string_view list) {
  JsonWriter json = begin_envelope(api);
  json.key(list).begin_array();
  return json;
}

void print_document(JsonWriter& json) {
  print(json.end().end().text());
}

std::int64_t json_time(std::optional<Instant> instant) {
  return instant ? unix_seconds(*instant) : 0;
}

void write_minutes(JsonWriter& json, std::string_view name, Seconds limit) {
  write_or_null(json, name, limit != kUnlimited, limit / std::chrono::minutes{1});
}

}  // namespace slipway::cli::slurm
