// slurm.conf and gres.conf text to Settings, and changes to that text. No name is looked up, and files are read only
// through the caller's function. An error begins with its file and line.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/error.hpp"
#include "model/settings.hpp"

namespace slipway::config {

using ReadFile = std::function<Result<std::string>(const std::string& path)>;

struct Loaded {
  ConfigText text;
  Settings settings;
  std::vector<std::string> honoured;  // Each key once, in its usual spelling.
  std::vector<std::string> not_needed;
  std::vector<std::string> unsupported;
  std::vector<std::string> warnings;  // "FILE:LINE: what is wrong; what to do".
  std::optional<Error> obstacle;      // The files are sound, but one that a cluster would need is missing.
};

// Reads the file, its includes, the gres.conf beside it if there is one, and job_submit.lua if it is in use.
Result<Loaded> load(const std::string& path, const ReadFile& read);

std::string job_submit_path(const std::string& main_path);

Result<Settings> parse(const ConfigText& text);

// For a cluster started with no file: no nodes yet, and one default partition that takes in all that join.
ConfigText default_text();

// The settings in force, as `scontrol show config` lists them.
std::vector<KeyValue> describe(const ConfigText& text, const Settings& settings);

// These keep comments and all else in the text, and fail if the result would not parse.
Result<ConfigText> with_new_node(const ConfigText& text, const std::string& name, const Hardware& hardware);
Result<ConfigText> with_node_settings(const ConfigText& text, std::span<const std::string> nodes,
                                      std::span<const KeyValue> settings);
Result<ConfigText> with_partition_settings(const ConfigText& text, const std::string& partition,
                                           std::span<const KeyValue> settings);

}  // namespace slipway::config
