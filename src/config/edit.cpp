// Changes to a configuration's text. Only the lines that they concern are written again.
#include <fmt/core.h>

#include <array>
#include <cctype>
#include <set>

#include "base/host_list.hpp"
#include "config/config.hpp"
#include "config/nodes.hpp"
#include "config/partitions.hpp"
#include "config/values.hpp"

namespace slipway::config {
namespace {

using Line = std::vector<KeyValue>;

// The keys whose lists pair up with the nodes of a NodeName line.
constexpr std::array<std::string_view, 5> kPerNodeKeys{"nodename", "nodeaddr", "nodehostname", "bcastaddr", "port"};

class Document {
 public:
  explicit Document(const ConfigText& text) : text_(text), source_(split_rows(text.main, "slurm.conf")) {
    Findings reported_by_finish;
    statements_ = parse_statements(source_, reported_by_finish);
  }

  // Last first, so that rewriting one leaves the rows of those still to come where they are.
  std::vector<Statement> lines_of_kind(std::string_view kind) const {
    std::vector<Statement> lines;
    for (const Statement& statement : statements_) {
      if (statement.is(kind)) lines.push_back(statement);
    }
    std::ranges::reverse(lines);
    return lines;
  }

  std::size_t row_count() const { return source_.size(); }

  Result<> insert(std::size_t row, const Line& line, std::string_view comment = {}) {
    const auto text = format_statement(line);
    TRY(text);
    source_.insert(source_.begin() + static_cast<std::ptrdiff_t>(row), {.text = *text + std::string(comment)});
    return {};
  }

  Result<> rewrite(const Statement& old, const Line& line) {
    const auto rows = std::span(source_).subspan(old.first_row, old.row_count);
    std::string comments;
    for (const Row& row : rows) {
      if (const std::size_t start = comment_start(row.text); start < row.text.size()) {
        comments += "  " + row.text.substr(start);
      }
    }
    const auto first = source_.begin() + static_cast<std::ptrdiff_t>(old.first_row);
    source_.erase(first, first + std::ssize(rows));
    return insert(old.first_row, line, comments);
  }

  Result<ConfigText> finish() const {
    ConfigText text = text_;
    text.main = join_rows(source_);
    TRY(parse(text));
    return text;
  }

 private:
  ConfigText text_;
  Source source_;
  std::vector<Statement> statements_;
};

Line line_of(const Statement& statement) {
  return {statement.entries.begin(), statement.entries.end()};
}

// The changes go last, where they also win over other names for the same thing.
Line changed(Line line, const Line& changes) {
  for (const KeyValue& change : changes) {
    std::erase_if(line, [&](const KeyValue& entry) { return equals_ignoring_case(entry.key, change.key); });
    line.push_back(change);
  }
  return line;
}

Result<Line> checked(std::span<const KeyValue> settings, std::string_view kind,
                     Result<std::string> (*check)(const KeyValue&)) {
  Line changes;
  for (const KeyValue& setting : settings) {
    const auto key = check(setting);
    TRY(key);
    if (*key == kind) return fail(Errc::invalid_input, fmt::format("{} cannot be changed", kind));
    changes.push_back({*key, setting.value});
  }
  return changes;
}

// A NodeName line for just the nodes at `positions`.
Line narrowed(Line line, const std::vector<std::size_t>& positions) {
  for (auto& [key, value] : line) {
    if (!contains(kPerNodeKeys, to_lower(key))) continue;
    const Names all = expand_hosts(value).value_or(Names());
    if (all.size() <= positions.back()) continue;
    Names kept;
    for (const std::size_t position : positions) {
      kept.push_back(all[position]);
    }
    value = fold_hosts(kept);
  }
  return line;
}

// Splits the line if it also declares other nodes. Takes those that it changes out of `wanted`.
Result<> change_nodes(Document& document, const Statement& statement, std::set<std::string>& wanted,
                      const Line& changes) {
  const Names names = expand_hosts(statement.head().value).value_or(Names());
  std::vector<std::size_t> chosen;
  std::vector<std::size_t> others;
  for (std::size_t i = 0; i < names.size(); ++i) {
    (wanted.erase(names[i]) > 0 ? chosen : others).push_back(i);
  }
  if (chosen.empty()) return {};

  const Line line = line_of(statement);
  if (others.empty()) return document.rewrite(statement, changed(line, changes));
  TRY(document.rewrite(statement, narrowed(line, others)));
  return document.insert(statement.first_row + 1, changed(narrowed(line, chosen), changes));
}

bool is_node_name(const std::string& name) {
  const auto allowed = [](unsigned char c) { return std::isalnum(c) != 0 || c == '-' || c == '_' || c == '.'; };
  return !name.empty() && std::ranges::all_of(name, allowed) && !equals_ignoring_case(name, "DEFAULT") &&
         !equals_ignoring_case(name, "ALL");
}

Line node_line(const std::string& name, const Hardware& hardware) {
  Line line{{"NodeName", name}};
  const auto add = [&](const char* key, std::uint64_t count) {
    if (count > 0) line.push_back({key, std::to_string(count)});
  };
  add("CPUs", hardware.cpus);
  // A machine with cores of two kinds has no such layout.
  if (hardware.cpus == hardware.sockets * hardware.cores_per_socket * hardware.threads_per_core) {
    const std::uint32_t boards = std::max(hardware.boards, 1U);
    add("Boards", boards);
    add("SocketsPerBoard", hardware.sockets / boards);
    add("CoresPerSocket", hardware.cores_per_socket);
    add("ThreadsPerCore", hardware.threads_per_core);
  }
  add("RealMemory", hardware.memory.count);
  add("TmpDisk", hardware.tmp_disk.count);
  return line;
}

}  // namespace

Result<ConfigText> with_new_node(const ConfigText& text, const std::string& name, const Hardware& hardware) {
  if (!is_node_name(name)) {
    return fail(Errc::invalid_input, "that is not a valid node name", "use letters, digits, '-', '_' and '.'");
  }
  // Above any DEFAULT line, which describes other machines.
  Document document(text);
  std::size_t row = document.row_count();
  for (const Statement& line : document.lines_of_kind("NodeName")) {
    if (line.sets_defaults()) row = line.first_row;
  }
  // An empty row stops a backslash at the end of the text from joining the new line to the last.
  if (row == document.row_count() && trim(text.main).ends_with('\\')) TRY(document.insert(row++, {}));
  TRY(document.insert(row, node_line(name, hardware)));
  return document.finish();
}

Result<ConfigText> with_node_settings(const ConfigText& text, std::span<const std::string> nodes,
                                      std::span<const KeyValue> settings) {
  const auto changes = checked(settings, "NodeName", check_node_entry);
  TRY(changes);
  Document document(text);
  std::set<std::string> wanted(nodes.begin(), nodes.end());
  for (const Statement& line : document.lines_of_kind("NodeName")) {
    if (!line.sets_defaults()) TRY(change_nodes(document, line, wanted, *changes));
  }
  if (!wanted.empty()) return fail(Errc::unknown_node, undeclared_nodes(Names(wanted.begin(), wanted.end())));
  return document.finish();
}

Result<ConfigText> with_partition_settings(const ConfigText& text, const std::string& partition,
                                           std::span<const KeyValue> settings) {
  const auto before = parse(text);
  TRY(before);
  if (!before->find_partition(partition)) {
    return fail(Errc::unknown_partition, fmt::format("no partition is called '{}'", partition));
  }
  const auto changes = checked(settings, "PartitionName", check_partition_entry);
  TRY(changes);
  const bool becomes_default = std::ranges::any_of(
      *changes, [](const KeyValue& change) { return change.key == "Default" && as_switch(change.value) == true; });
  const Partition* const deposed = becomes_default ? before->default_partition() : nullptr;

  Document document(text);
  for (const Statement& line : document.lines_of_kind("PartitionName")) {
    if (line.head().value == partition) {
      TRY(document.rewrite(line, changed(line_of(line), *changes)));
    } else if (deposed && line.head().value == deposed->name) {
      TRY(document.rewrite(line, changed(line_of(line), {{"Default", "NO"}})));
    }
  }
  // Each value was checked alone, which leaves only the names in Nodes= to be wrong.
  auto after = document.finish();
  if (!after) after.error().code = Errc::unknown_node;
  return after;
}

}  // namespace slipway::config
