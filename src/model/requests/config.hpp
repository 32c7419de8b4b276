// What clients ask about the configuration, and how they change it.
#pragma once

#include "model/job_filter.hpp"
#include "model/settings.hpp"

namespace slipway {

// The file that a version was read from.
struct ConfigSource {
  std::string host;
  std::string path;  // Absolute.

  bool operator==(const ConfigSource&) const = default;
};

struct ConfigRevision {
  std::uint64_t number = 0;
  Instant created;
  std::string author;
  std::string reason;
  std::optional<ConfigSource> source;
};

struct StoredConfig {
  ConfigRevision revision;
  ConfigText text;
};

// Only admins are given job_submit.lua.
struct FetchConfig {
  using Reply = StoredConfig;

  std::optional<std::uint64_t> version;  // Without one, the live one.
};

struct ConfigHistory {
  std::vector<ConfigRevision> revisions;  // Ascending.
};

struct ListConfigs {
  using Reply = ConfigHistory;
};

// With no key, the whole subject has come or gone.
struct SettingChange {
  std::string subject;  // Such as "NodeName=c[1-4]". Empty for a key of the cluster.
  std::string key;
  std::optional<std::string> before;
  std::optional<std::string> after;
};

// What a change does to a waiting job.
struct JobEffect {
  JobRef job;
  std::string user;
  bool could_never_start = false;  // And it could before.
  std::string text;
};

struct ConfigApplied {
  std::uint64_t version = 0;  // The live one afterwards.
  bool is_new = false;        // The text differs from the live one's, if only in a comment.
  std::vector<SettingChange> changes;
  std::vector<JobEffect> jobs;  // Those that could never start come first.
  std::uint64_t unlisted_jobs = 0;
  std::vector<std::string> leaving_nodes;  // They are removed, and drain first.
  std::vector<std::string> warnings;
  std::vector<std::string> unsupported;  // Keys without effect, that were forced or were there before.
};

// For admins. It fails with Errc::stale, and the changes that it would undo in Error::messages, if the text does not
// build on the live version.
struct ApplyConfig {
  using Reply = ConfigApplied;

  ConfigText text;
  std::optional<std::uint64_t> base;  // The version that was edited, if that is known.
  std::optional<ConfigSource> source;
  std::string reason;
  bool dry_run = false;
  bool force = false;      // Also with keys that are not supported.
  bool overwrite = false;  // Also if it is stale.
};

// For admins. Applies again the last file on the controller's host that a version was read from.
struct ReloadConfig {
  using Reply = ConfigApplied;
};

enum class Declared : std::uint8_t { node, partition };

// For admins. Adds or removes nodes, or one partition, which must have no unfinished jobs.
struct EditConfig {
  using Reply = ConfigApplied;

  Declared kind = Declared::node;
  bool remove = false;
  std::vector<std::string> names;
  std::vector<KeyValue> settings;
};

}  // namespace slipway
