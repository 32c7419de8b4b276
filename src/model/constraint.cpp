#include "model/constraint.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <optional>

#include "base/text.hpp"
#include "model/bounds.hpp"

namespace slipway {
namespace {

using Choice = Constraint::Choice;

constexpr std::size_t kMaxEntries = 1024;
constexpr std::size_t kMaxNames = 8192;  // In all entries together.
constexpr int kMaxDepth = 8;

Choice any_node() {
  return Choice(1);
}

std::size_t names_in(const Choice& choice) {
  std::size_t count = 0;
  for (const auto& entry : choice) {
    count += entry.size();
  }
  return count;
}

bool is_too_large(const Choice& left, const Choice& right, bool either) {
  if (either) return left.size() + right.size() > kMaxEntries || names_in(left) + names_in(right) > kMaxNames;
  return left.size() * right.size() > kMaxEntries ||
         (names_in(left) * right.size()) + (names_in(right) * left.size()) > kMaxNames;
}

Choice both(const Choice& left, const Choice& right) {
  Choice product;
  for (const auto& a : left) {
    for (const auto& b : right) {
      product.push_back(a);
      product.back().insert(product.back().end(), b.begin(), b.end());
    }
  }
  return product;
}

class Parser {
 public:
  explicit Parser(std::string_view text) : rest_(text) {}

  std::optional<Constraint> parse() {
    const auto common = rest_.empty() ? any_node() : expression(0);
    if (!common || !rest_.empty()) return std::nullopt;
    if (matching_.empty()) matching_ = any_node();
    if (stops_at(is_too_large(*common, matching_, false))) return std::nullopt;
    for (const auto& entry : matching_) {
      result_.alternatives.push_back(both(*common, {entry}));
    }
    return result_;
  }

  bool met_limit() const { return met_limit_; }

 private:
  bool stops_at(bool is_past_limit) {
    met_limit_ = met_limit_ || is_past_limit;
    return is_past_limit;
  }

  bool take(char c) {
    if (!rest_.starts_with(c)) return false;
    rest_.remove_prefix(1);
    return true;
  }

  std::string_view word() {
    const std::string_view found = rest_.substr(0, rest_.find_first_of("&|,()[]* "));
    rest_.remove_prefix(found.size());
    return found;
  }

  std::optional<Choice> expression(int depth) {
    auto left = counted(depth);
    while (left) {
      const bool either = take('|');
      if (!either && !take('&') && !take(',')) break;
      const auto right = counted(depth);
      if (!right || stops_at(is_too_large(*left, *right, either))) return std::nullopt;
      if (either) {
        left->insert(left->end(), right->begin(), right->end());
      } else {
        left = both(*left, *right);
      }
    }
    return left;
  }

  // A term with a count asks nothing of the other nodes.
  std::optional<Choice> counted(int depth) {
    auto choice = term(depth);
    if (!choice || !take('*')) return choice;
    const auto nodes = parse_number<std::uint32_t>(word());
    if (!nodes || *nodes == 0) return std::nullopt;
    result_.quotas.push_back({*choice, *nodes});
    return any_node();
  }

  std::optional<Choice> term(int depth) {
    if (stops_at(depth > kMaxDepth)) return std::nullopt;
    if (take('(')) {
      auto inner = expression(depth + 1);
      return take(')') ? inner : std::nullopt;
    }
    if (take('[')) {
      const auto inner = expression(depth + 1);
      if (!inner || !take(']') || !matching_.empty()) return std::nullopt;
      matching_ = *inner;
      return any_node();
    }
    const std::string name(word());
    if (name.empty()) return std::nullopt;
    result_.features.push_back(name);
    return Choice{std::vector{name}};
  }

  std::string_view rest_;
  Choice matching_;
  bool met_limit_ = false;
  Constraint result_;
};

}  // namespace

Result<Constraint> Constraint::parse(std::string_view text) {
  TRY(check_length("a constraint", text));
  Parser parser(text);
  if (auto constraint = parser.parse()) return *std::move(constraint);
  if (parser.met_limit()) {
    return fail(Errc::too_large,
                fmt::format("a constraint may nest {} deep, and multiply out to {} choices of {} names", kMaxDepth,
                            kMaxEntries, kMaxNames));
  }
  return fail(Errc::invalid_feature, fmt::format("'{}' is not a valid constraint", text),
              "join features with & or |, as in \"(a100|h100)&ib\"");
}

bool Constraint::satisfies(const std::vector<std::string>& features, const Choice& choice) {
  const auto present = [&](const std::string& feature) { return contains(features, feature); };
  return std::ranges::any_of(choice, [&](const auto& entry) { return std::ranges::all_of(entry, present); });
}

}  // namespace slipway
