#include "config/source.hpp"

#include <fmt/core.h>

#include <optional>
#include <utility>

#include "base/saved_text.hpp"
#include "base/text.hpp"
#include "config/statement.hpp"
#include "model/bounds.hpp"

namespace slipway::config {
namespace {

constexpr std::size_t kMaxIncludeDepth = 16;
constexpr std::size_t kMaxIncludes = 10'000;
constexpr std::size_t kMaxSourceBytes = 8 << 20;
constexpr std::size_t kMaxSourceLines = 500'000;

// The file that the row includes, if it is an Include line.
std::optional<std::string> included_name(std::string_view row) {
  constexpr std::string_view kWord = "include";
  const std::string_view text = trim(row.substr(0, comment_start(row)));
  if (!equals_ignoring_case(text.substr(0, text.find_first_of(" \t")), kWord)) return std::nullopt;
  return replace_all(trim(text.substr(kWord.size())), "\"", "");
}

class Includer {
 public:
  Includer(const ReadFile& read, Findings& findings) : read_(read), findings_(findings) {}

  Result<> add_file(const std::string& path) {
    const auto text = read_(path);
    TRY(text);
    bytes_ += text->size();
    lines_ += std::max(std::ranges::count(*text, '\n'), std::ranges::count(*text, '\r'));
    TRY(check_size());
    if (const Result<> checked = check_is_text(*text); !checked) {
      findings_.error({path, 1}, checked.error());
      return {};
    }
    open_files_.push_back(path);
    for (Row& row : split_rows(*text, path)) {
      if (const auto name = included_name(row.text)) {
        include(row, *name);
      } else {
        source_.push_back(std::move(row));
      }
      if (!check_size()) break;
    }
    open_files_.pop_back();
    return {};
  }

  Source take() && { return std::move(source_); }

 private:
  void include(const Row& row, const std::string& written) {
    const std::string name = written.contains("%c") ? replace_all(written, "%c", cluster_name()) : written;
    source_.push_back({row.place, "# " + row.text});
    if (const auto added = add_included(row.place, name); !added) findings_.error(row.place, added.error());
    // This row also keeps a backslash at the end of the included file from joining what follows.
    source_.push_back({row.place, "# End of " + name});
  }

  Result<> add_included(const Place& place, const std::string& name) {
    if (name.empty()) return fail(Errc::invalid_input, "Include names no file", "write Include FILE");
    const bool absolute = name.starts_with('/');
    const std::string path = absolute ? name : beside(place.file, name);
    // The second guess lets a site's files be checked in a copy of their folder.
    const std::string fallback = beside(open_files_.front(), absolute ? name.substr(name.rfind('/') + 1) : name);

    TRY(check_nesting(path));
    const auto added = add_file(path);
    if (added || !check_size()) return added;
    if (!check_nesting(fallback) || !add_file(fallback)) {
      return fail(Errc::system, added.error().problem, "correct the path, or remove the Include line");
    }
    if (absolute) findings_.warn(place, added.error().problem, fmt::format("{} was read in its place", fallback));
    return {};
  }

  Result<> check_nesting(const std::string& path) {
    if (contains(open_files_, path)) {
      return fail(Errc::invalid_input, fmt::format("{} includes itself", path), "remove this Include line");
    }
    if (open_files_.size() > kMaxIncludeDepth) {
      return fail(Errc::too_large, fmt::format("there are too many nested includes: {} at most", kMaxIncludeDepth),
                  "look for files that include each other");
    }
    ++includes_;
    return check_size();
  }

  Result<> check_size() const {
    TRY(check_count("a configuration", includes_, kMaxIncludes, "Include lines"));
    TRY(check_count("a configuration", lines_, kMaxSourceLines, "lines"));
    return check_count("a configuration", bytes_, kMaxSourceBytes, "bytes");
  }

  std::string cluster_name() const {
    Findings reported_later;
    const auto name = last_value(parse_statements(source_, reported_later), "ClusterName");
    return to_lower(name.value_or(Settings().cluster_name));
  }

  const ReadFile& read_;
  Findings& findings_;
  Source source_;
  std::vector<std::string> open_files_;
  std::size_t includes_ = 0;
  std::size_t bytes_ = 0;
  std::size_t lines_ = 0;
};

}  // namespace

Source split_rows(std::string_view text, const std::string& file) {
  const std::string plain = replace_all(replace_all(plain_text(text), "\u201C", "\""), "\u201D", "\"");
  Source source;
  for (const std::string_view row : split(plain, '\n')) {
    source.push_back({{file, source.size() + 1}, std::string(row)});
  }
  if (source.back().text.empty()) source.pop_back();
  return source;
}

std::string join_rows(const Source& source) {
  std::string text;
  for (const Row& row : source) {
    text += row.text + '\n';
  }
  return text;
}

std::size_t comment_start(std::string_view row) {
  for (std::size_t i = 0; i < row.size(); ++i) {
    if (row[i] == '#') return i;
    if (row[i] == '\\') ++i;
  }
  return row.size();
}

Result<Source> read_source(const std::string& path, const ReadFile& read, Findings& findings) {
  Includer includer(read, findings);
  TRY(includer.add_file(path));
  return std::move(includer).take();
}

std::string beside(std::string_view path, std::string_view name) {
  return fmt::format("{}{}", path.substr(0, path.rfind('/') + 1), name);
}

}  // namespace slipway::config
