#pragma once

#include "model/requests/config.hpp"
#include "wire/schema/cluster.hpp"
#include "wire/schema/job.hpp"

namespace slipway::wire {

void fields(auto& f, ConfigSource& source) {
  f(1, source.host);
  f(2, source.path);
}

void fields(auto& f, ConfigRevision& revision) {
  f(1, revision.number);
  f(2, revision.created);
  f(3, revision.author);
  f(4, revision.reason);
  f(5, revision.source);
}

void fields(auto& f, StoredConfig& config) {
  f(1, config.revision);
  f(2, config.text);
}

void fields(auto& f, FetchConfig& request) {
  f(1, request.version);
}

void fields(auto& f, ConfigHistory& history) {
  f(1, history.revisions);
}

void fields(auto& f, SettingChange& change) {
  f(1, change.subject);
  f(2, change.key);
  f(3, change.before);
  f(4, change.after);
}

void fields(auto& f, JobEffect& effect) {
  f(1, effect.job);
  f(2, effect.user);
  f(3, effect.could_never_start);
  f(4, effect.text);
}

void fields(auto& f, ConfigApplied& applied) {
  f(1, applied.version);
  f(2, applied.is_new);
  f(3, applied.changes);
  f(4, applied.jobs);
  f(5, applied.unlisted_jobs);
  f(6, applied.leaving_nodes);
  f(7, applied.warnings);
  f(8, applied.unsupported);
}

void fields(auto& f, ApplyConfig& request) {
  f(1, request.text);
  f(2, request.base);
  f(3, request.source);
  f(4, request.reason);
  f(5, request.dry_run);
  f(6, request.force);
  f(7, request.overwrite);
}

void fields(auto& f, EditConfig& request) {
  f(1, request.kind);
  f(2, request.remove);
  f(3, request.names);
  f(4, request.settings);
}

}  // namespace slipway::wire
