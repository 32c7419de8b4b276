#include "cli/slurm/run/multi_prog.hpp"

#include <fmt/core.h>

#include <utility>

#include "base/text.hpp"

namespace slipway::cli::slurm {
namespace {

using Range = IndexSet::Run;

constexpr std::string_view kBlanks = " \t";

std::optional<Range> parse_range(std::string_view text) {
  const auto ends = split(text, '-');
  const auto first = parse_number<std::uint32_t>(ends.front());
  const auto last = parse_number<std::uint32_t>(ends.back());
  if (ends.size() > 2 || !first || !last || *first > *last || *last > IndexSet::kMaxIndex) return std::nullopt;
  return Range{*first, *last};
}

// Single quotes and backslashes keep text as it is.
std::vector<std::string> expand_words(std::string_view text, std::uint32_t rank, std::uint32_t offset) {
  std::vector<std::string> words;
  bool in_word = false;
  bool quoted = false;
  for (; !text.empty(); text.remove_prefix(1)) {
    const char letter = text.front();
    const bool is_gap = !quoted && kBlanks.contains(letter);
    if (!std::exchange(in_word, !is_gap) && !is_gap) words.emplace_back();
    if (is_gap) continue;

    if (letter == '\'') {
      quoted = !quoted;
    } else if (!quoted && letter == '\\' && text.size() > 1) {
      text.remove_prefix(1);
      words.back() += text.front();
    } else if (!quoted && (text.starts_with("%t") || text.starts_with("%o"))) {
      text.remove_prefix(1);
      words.back() += std::to_string(text.front() == 't' ? rank : offset);
    } else {
      words.back() += letter;
    }
  }
  return words;
}

}  // namespace

Result<MultiProg> MultiProg::parse(std::string_view text, std::string_view name) {
  MultiProg file;
  file.name_ = name;
  std::size_t number = 0;
  std::string joined;
  for (const std::string_view line : split(text, '\n')) {
    ++number;
    joined += line;
    if (joined.ends_with('\\')) {
      joined.pop_back();
    } else {
      TRY(file.add_line(number, trim(std::exchange(joined, {}))));
    }
  }
  TRY(file.add_line(number, trim(joined)));
  return file;
}

Result<> MultiProg::add_line(std::size_t number, std::string_view text) {
  if (text.empty() || text.starts_with('#')) return {};
  const std::string_view ranks = text.substr(0, text.find_first_of(kBlanks));
  Line line{.number = number, .command = std::string(trim(text.substr(ranks.size())))};
  if (line.command.empty()) return invalid_line(number, "No executable program specified for this task");

  if (ranks == "*" && !line_for_others_) line_for_others_ = lines_.size();
  std::uint32_t offset = 0;
  for (const std::string_view piece : ranks == "*" ? std::vector<std::string_view>() : split(ranks, ',')) {
    const auto range = parse_range(piece);
    if (!range) return invalid_line(number, fmt::format("Invalid task range specification ({})", piece));
    const Stretch* const next = first_reaching(range->first);
    const bool overlaps = next != nullptr && next->ranks.first <= range->last;
    if (line_for_others_ || overlaps) {
      const std::uint32_t taken = line_for_others_ ? range->first : std::max(range->first, next->ranks.first);
      return invalid_line(number, fmt::format("Duplicate record for task {}", taken));
    }
    stretches_.emplace(range->last, Stretch{*range, lines_.size(), offset});
    offset += range->size();
  }
  lines_.push_back(std::move(line));
  return {};
}

std::uint32_t MultiProg::task_count() const {
  return line_for_others_ || stretches_.empty() ? 0 : stretches_.rbegin()->first + 1;
}

Result<> MultiProg::check(std::uint32_t tasks) const {
  if (const Stretch* const beyond = first_reaching(tasks)) {
    return invalid_line(lines_[beyond->line].number, fmt::format("Invalid task id, {} >= ntasks", beyond->ranks.last));
  }
  std::uint32_t missing = 0;
  for (const auto& [last, stretch] : stretches_) {
    if (stretch.ranks.first == missing) missing = last + 1;
  }
  if (line_for_others_ || missing == tasks) return {};
  return fail(Errc::invalid_input,
              fmt::format("Configuration file {} invalid, no record for task id {}", name_, missing),
              "add a last line that starts with * for all other tasks");
}

std::vector<std::string> MultiProg::command_of(std::uint32_t rank) const {
  const Stretch* const stretch = first_reaching(rank);
  if (stretch != nullptr && stretch->ranks.first <= rank) {
    return expand_words(lines_[stretch->line].command, rank, stretch->offset + rank - stretch->ranks.first);
  }
  INVARIANT(line_for_others_.has_value());
  return expand_words(lines_[*line_for_others_].command, rank, rank);
}

const MultiProg::Stretch* MultiProg::first_reaching(std::uint32_t rank) const {
  const auto found = stretches_.lower_bound(rank);
  return found == stretches_.end() ? nullptr : &found->second;
}

Failure MultiProg::invalid_line(std::size_t number, std::string_view why) const {
  return fail(Errc::invalid_input, fmt::format("{}\nLine {} of configuration file {} invalid", why, number, name_),
              "write the ranks and then the command, as in: 0,2-3 ./worker %t");
}

}  // namespace slipway::cli::slurm
