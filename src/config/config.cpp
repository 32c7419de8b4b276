#include "config/config.hpp"

#include <fmt/core.h>

#include "base/saved_text.hpp"
#include "base/text.hpp"
#include "config/gres.hpp"
#include "config/grid_lines.hpp"
#include "config/nodes.hpp"
#include "config/partitions.hpp"
#include "config/tres_weights.hpp"

namespace slipway::config {
namespace {

constexpr std::string_view kStamp = "# Saved from Slipway's configuration, version ";

// Slurm wants every kind listed in GresTypes. Here it is enough that a node has it.
void add_declared_gres_types(Settings& settings) {
  for (const NodeSettings& node : settings.nodes) {
    for (const Gres& gres : node.gres) {
      if (!contains(settings.gres_types, gres.name)) settings.gres_types.push_back(gres.name);
    }
  }
}

// `script` is asked for job_submit.lua if that is in use.
Result<Loaded> interpret(const Source& main, const Source& gres, const std::function<std::string()>& script,
                         Findings findings) {
  const std::vector<Statement> statements = parse_statements(main, findings);
  ClusterDraft cluster = read_cluster(statements, findings);
  cluster.nodes = read_nodes(statements, findings);
  read_partitions(statements, cluster, findings);
  read_gres(parse_statements(gres, findings), cluster.nodes, findings);
  add_declared_gres_types(cluster);
  spell_weights_as_declared(cluster);
  read_grid_lines(statements, cluster, findings);
  if (cluster.uses_job_submit) cluster.job_submit_script = script();
  ConfigText text{join_rows(main), join_rows(gres), cluster.job_submit_script};
  return std::move(findings).conclude(std::move(text), std::move(cluster));
}

Result<std::string> read_script(const std::string& path, const ReadFile& read) {
  auto script = read(path);
  if (script && is_utf16(*script)) return fail(Errc::invalid_input, path + " is in UTF-16", "save it as UTF-8");
  if (script && !trim(*script).empty()) return script;
  return fail(Errc::invalid_input,
              "JobSubmitPlugins=lua needs its script: " + (script ? path + " is empty" : script.error().problem),
              "put the script there, or remove the key");
}

std::optional<std::uint64_t> take_stamp(Source& source) {
  std::optional<std::uint64_t> version;
  std::erase_if(source, [&](const Row& row) {
    if (!row.text.starts_with(kStamp)) return false;
    const std::string_view rest = std::string_view(row.text).substr(kStamp.size());
    version = parse_number<std::uint64_t>(rest.substr(0, rest.find('.')));
    return true;
  });
  return version;
}

}  // namespace

Result<Loaded> load(const std::string& path, const ReadFile& read) {
  Findings findings;
  auto main = read_source(path, read, findings);
  TRY(main);
  const auto stamp = take_stamp(*main);
  if (trim(join_rows(*main)).empty()) findings.error({path, 1}, "the file is empty", "declare nodes and partitions");
  const Source gres = read_source(beside(path, "gres.conf"), read, findings).value_or(Source());

  Result<std::string> script;
  const auto find_script = [&] { return (script = read_script(job_submit_path(path), read)).value_or(""); };
  auto loaded = interpret(*main, gres, find_script, std::move(findings));
  TRY(loaded);
  if (!script) loaded->obstacle = script.error();
  loaded->stamp = stamp;
  return loaded;
}

Result<Loaded> load_over(const ConfigText& live, const std::string& path, const ReadFile& read,
                         const std::function<bool(const std::string& path)>& exists) {
  const std::string gres_path = beside(path, "gres.conf");
  // load() takes a gres.conf that it cannot read for none, which here would drop the live one.
  if (exists(gres_path)) TRY(read(gres_path));

  const std::map<std::string, std::string> companions{{gres_path, live.gres}, {job_submit_path(path), live.job_submit}};
  std::vector<std::string> kept;
  auto loaded = load(path, [&](const std::string& file) -> Result<std::string> {
    const auto companion = companions.find(file);
    if (companion == companions.end() || companion->second.empty() || exists(file)) return read(file);
    kept.push_back(fmt::format("there is no {}, so the cluster keeps the one that it has", file));
    return companion->second;
  });
  TRY(loaded);
  loaded->warnings.insert(loaded->warnings.end(), kept.begin(), kept.end());
  return loaded;
}

std::string stamp_line(std::uint64_t version) {
  return fmt::format("{}{}. This line keeps the file from undoing later changes.\n", kStamp, version);
}

std::string job_submit_path(const std::string& main_path) {
  return beside(main_path, "job_submit.lua");
}

Result<Loaded> inspect(const ConfigText& text) {
  return interpret(split_rows(text.main, "slurm.conf"), split_rows(text.gres, "gres.conf"),
                   [&] { return text.job_submit; }, {});
}

Result<Settings> parse(const ConfigText& text) {
  auto loaded = inspect(text);
  TRY(loaded);
  return std::move(loaded->settings);
}

ConfigText default_text() {
  return {.main = "ClusterName=linux\nPartitionName=normal Nodes=ALL Default=YES\n"};
}

}  // namespace slipway::config
