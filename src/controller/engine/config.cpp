// The Engine's handling of changes to the configuration.
#include <fmt/core.h>
#include <sys/stat.h>

#include <algorithm>

#include "base/host_list.hpp"
#include "base/text.hpp"
#include "config/change.hpp"
#include "controller/doors/lua_process.hpp"
#include "controller/engine/engine.hpp"
#include "os/files.hpp"
#include "os/host.hpp"
#include "os/log.hpp"
#include "os/users.hpp"

namespace slipway::controller {
namespace {

Result<> require_admin(const Caller& caller) {
  if (caller.admin) return {};
  return fail(Errc::admin_only, "only an admin may change the configuration");
}

// It may be made later, as when a site loads its accounts after its first start.
void warn_of_unknown_qos(const Settings& settings, const Accounts& accounts, ConfigApplied& report) {
  for (const Partition& partition : settings.partitions) {
    if (partition.qos.empty() || accounts.find_qos(partition.qos) != nullptr) continue;
    report.warnings.push_back(fmt::format("partition {} names the QOS '{}', which does not exist; add it with sacctmgr",
                                          partition.name, partition.qos));
  }
}

// Of several files, the one that was written last is the one that the admin has just edited.
const ConfigRevision* last_from_newest_file(std::span<const ConfigRevision> revisions) {
  const std::string here = os::host_name();
  const ConfigRevision* last = nullptr;
  std::pair<std::time_t, long> newest;
  for (const ConfigRevision& revision : revisions) {
    struct stat file{};
    if (!revision.source || revision.source->host != here || ::stat(revision.source->path.c_str(), &file) != 0)
      continue;
    const std::pair written(file.st_mtim.tv_sec, file.st_mtim.tv_nsec);
    if (written < newest) continue;
    newest = written;
    last = &revision;
  }
  return last;
}

}  // namespace

Result<ConfigApplied> Engine::carry_out(const Caller& caller, const ApplyConfig& request) {
  TRY(require_admin(caller));
  auto report = config::assess(request, {revisions_, [this](std::uint64_t version) { return text_of(version); }});
  TRY(report);
  report->version = configuration_.version;
  report->is_new = request.text != configuration_.text;
  if (!report->is_new) return report;

  auto parsed = config::parse(request.text);
  TRY(parsed);
  const auto settings = std::make_shared<const Settings>(*std::move(parsed));
  const std::string& script = settings->job_submit_script;
  if (!script.empty() && script != configuration_.settings->job_submit_script) TRY(try_out_script(*settings));
  warn_of_unknown_qos(*settings, *accounts_, *report);
  cluster_.rehearse(settings, *report, os::now());
  if (request.dry_run) return report;

  make_live({{.author = caller.identity.name, .reason = request.reason, .source = request.source}, request.text},
            settings, caller.host);
  report->version = configuration_.version;
  return report;
}

Result<ConfigApplied> Engine::carry_out(const Caller& caller, const ReloadConfig& /*request*/) {
  TRY(require_admin(caller));
  const ConfigRevision* const last = last_from_newest_file(revisions_);
  if (last == nullptr) {
    return ConfigApplied{
        .version = configuration_.version,
        .warnings = {
            "the controller's host has no file that a version was read from; use 'slipway config apply FILE'"}};
  }

  const ConfigSource source = *last->source;
  auto loaded = config::load_over(
      configuration_.text, source.path, [](const std::string& path) { return os::read_file(path); }, os::exists);
  TRY(loaded);
  if (loaded->obstacle) return fail(*loaded->obstacle);
  // A file that nobody has touched since is no attempt to undo what came after it.
  if (text_of(last->number).value_or(ConfigText()) == loaded->text)
    return ConfigApplied{.version = configuration_.version};
  const auto base = config::base_of_file(loaded->stamp, source, caller.identity.name, revisions_);
  auto report = carry_out(caller, ApplyConfig{std::move(loaded->text), base, source, "scontrol reconfigure"});
  if (report) std::ranges::copy(loaded->warnings, std::back_inserter(report->warnings));
  return report;
}

Result<ConfigApplied> Engine::carry_out(const Caller& caller, const EditConfig& request) {
  TRY(require_admin(caller));
  const bool is_partition = request.kind == Declared::partition;
  const auto has_jobs = [&](const std::string& name) { return cluster_.has_jobs_in(name); };
  if (is_partition && request.remove && std::ranges::any_of(request.names, has_jobs)) {
    return fail(Errc::in_use, "the partition has unfinished jobs", "cancel them, or set it to DRAIN and wait");
  }
  auto text = config::with_edit(configuration_.text, request);
  TRY(text);
  const std::string reason = fmt::format("{} {} {}", is_partition ? "partition" : "node", fold_hosts(request.names),
                                         request.remove ? "deleted" : "created");
  return carry_out(caller, ApplyConfig{.text = *std::move(text), .base = configuration_.version, .reason = reason});
}

Result<Done> Engine::carry_out(const Caller& caller, const UpdateNodes& request) {
  // A bad setting must leave the nodes' states alone, and a bad state their settings.
  Result<ConfigText> text = configuration_.text;
  if (caller.admin && !request.settings.empty())
    text = config::with_node_settings(*text, request.nodes, request.settings);
  TRY(text);
  TRY(cluster_.update_nodes(caller, request, os::now()));
  TRY(reconfigure(text, caller, fmt::format("node {} updated", fold_hosts(request.nodes))));
  return Done{};
}

Result<Done> Engine::carry_out(const Caller& caller, const UpdatePartition& request) {
  if (!caller.admin) return fail(Errc::admin_only, "only an admin may change a partition");
  for (const auto& [key, value] : request.settings) {
    if (equals_ignoring_case(key, "QOS") && !value.empty() && accounts_->find_qos(to_lower(value)) == nullptr) {
      return fail(Errc::invalid_qos, fmt::format("no QOS is called '{}'", value), "add it with 'sacctmgr add qos'");
    }
  }
  const auto text = config::with_partition_settings(configuration_.text, request.name, request.settings);
  TRY(reconfigure(text, caller, fmt::format("partition {} updated", request.name)));
  return Done{};
}

Result<> Engine::reconfigure(const Result<ConfigText>& text, const Caller& author, std::string reason) {
  TRY(text);
  if (*text == configuration_.text) return {};
  auto settings = config::parse(*text);
  TRY(settings);
  make_live({{.author = author.identity.name, .reason = std::move(reason)}, *text},
            std::make_shared<const Settings>(*std::move(settings)), author.host);
  return {};
}

void Engine::make_live(StoredConfig config, std::shared_ptr<const Settings> settings, const std::string& host) {
  const Instant now = os::now();
  ConfigRevision& revision = config.revision;
  revision.number = configuration_.version + 1;
  revision.created = now;
  revisions_.push_back(revision);
  os::log_info(fmt::format("configuration {}: {}", revision.number, revision.reason));
  note({.actor = revision.author,
        .host = host,
        .kind = "config.apply",
        .subject = fmt::format("version {}", revision.number),
        .text = revision.reason});
  adopt({revision.number, config.text, std::move(settings)});
  batch_.writes.configs.push_back(std::move(config));

  cluster_.reconfigure(configuration_.settings, now);
  for (const auto& [name, link] : node_links_) {
    const Node* const node = cluster_.find_node(name);
    if (node == nullptr || node->connected) continue;
    cluster_.node_connected(name, link.facts, {}, now);
    cluster_.node_health(name, link.health, now);
  }
  for (const auto& [agent, link] : agent_links_) {
    send(link.session, wire::HoldConfig{configuration_.version, configuration_.settings->upkeep});
  }
}

void Engine::adopt(Configuration configuration) {
  configuration_ = std::move(configuration);
  batch_.publication.configuration = configuration_;
  group_names_.clear();
  admins_ = {Uid::root, os::current_uid()};
  if (const auto named = os::parse_user(configuration_.settings->admin_user)) admins_.insert(*named);
}

Result<ConfigText> Engine::text_of(std::uint64_t version) {
  if (version == configuration_.version) return configuration_.text;
  for (const StoredConfig& uncommitted : batch_.writes.configs) {
    if (uncommitted.revision.number == version) return uncommitted.text;
  }
  auto stored = history_->config(version);
  TRY(stored);
  return std::move(stored->text);
}

}  // namespace slipway::controller
