// The keys that one kind of line may hold, and what becomes of each.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "config/statement.hpp"
#include "config/values.hpp"

namespace slipway::config {

// A list that is read word by word is also judged so, which lets some of it be honoured and the rest reported.
enum class Reading : std::uint8_t { whole, by_word };

// A key whose value is read. `set` says whether that value is honoured.
template <class Target>
struct Rule {
  std::string_view key;
  Result<Support> (*set)(Target& target, std::string_view value) = nullptr;
  Reading reading = Reading::whole;
};

// The keys whose values are not read, each list with spaces between its names.
struct OtherKeys {
  std::string_view not_needed;
  std::string_view unsupported;  // But not needed, where the value turns the feature off.
  std::string_view obsolete;
};

struct SortedKey {
  std::string label;  // The key in its usual spelling, with the value if only that is unsupported.
  Support support = Support::honoured;
};

Result<SortedKey> sort_read_key(std::string_view key, std::string_view value, const Result<Support>& support);
Result<SortedKey> sort_other_key(const KeyValue& entry, const OtherKeys& others, std::vector<std::string_view> known);

template <class Target>
struct Vocabulary {
  std::span<const Rule<Target>> rules;
  OtherKeys others;

  const Rule<Target>* find(std::string_view key) const {
    const auto rule = std::ranges::find_if(rules, [&](auto& known) { return equals_ignoring_case(known.key, key); });
    return rule == rules.end() ? nullptr : &*rule;
  }

  Result<SortedKey> apply(const KeyValue& entry, Target& target) const {
    if (const auto* const rule = find(entry.key)) {
      return sort_read_key(rule->key, entry.value, rule->set(target, entry.value));
    }
    std::vector<std::string_view> known(rules.size());
    std::ranges::transform(rules, known.begin(), &Rule<Target>::key);
    return sort_other_key(entry, others, std::move(known));
  }

  void apply(std::span<const Entry> entries, Target& target, Findings& findings) const {
    for (const Entry& entry : entries) {
      const auto* const rule = find(entry.key);
      const Names values = rule && rule->reading == Reading::by_word ? *as_names(entry.value) : Names{entry.value};
      for (const std::string& value : values) {
        if (const auto sorted = apply({entry.key, value}, target)) {
          findings.sort_key(entry.place, sorted->label, sorted->support);
        } else {
          findings.error(entry.place, sorted.error());
        }
      }
    }
  }

  // For a change to a running cluster, where a key without effect would mislead. Gives the key's usual spelling.
  Result<std::string> require_honoured(const KeyValue& entry) const {
    Target scratch;
    const auto sorted = apply(entry, scratch);
    TRY(sorted);
    if (sorted->support != Support::honoured) return fail(Errc::unsupported, sorted->label + " is not supported");
    return sorted->label;
  }
};

constexpr Support honoured_if(bool condition) {
  return condition ? Support::honoured : Support::unsupported;
}

// The setter of the commonest rule.
template <auto Member, auto Parse, class Target>
Result<Support> assign(Target& target, std::string_view text) {
  auto value = Parse(text);
  TRY(value);
  target.*Member = *std::move(value);
  return Support::honoured;
}

// For the cluster and for partitions, which both have JobDefaults.
template <auto Member, auto Parse, class Target>
Result<Support> assign_default(Target& target, std::string_view text) {
  return assign<Member, Parse>(target.defaults, text);
}

// The per-CPU and per-node keys share one field. The later one wins, unless it only says that it is not set.
template <auto Member, MemoryScope Scope, class Target>
Result<Support> assign_memory(Target& target, std::string_view text) {
  const auto amount = as_size(text);
  TRY(amount);
  MemoryRequest& memory = target.defaults.*Member;
  if (amount->count > 0) {
    memory = {Scope, *amount};
  } else if (memory.scope == Scope) {
    memory = {};
  }
  return Support::honoured;
}

}  // namespace slipway::config
