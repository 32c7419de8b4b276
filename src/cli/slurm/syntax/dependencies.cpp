#include "cli/slurm/syntax/dependencies.hpp"

#include <fmt/core.h>

#include <array>

#include "base/text.hpp"
#include "cli/slurm/syntax/job_refs.hpp"
#include "model/bounds.hpp"

namespace slipway::cli::slurm {
namespace {

struct KindWord {
  std::string_view word;
  DependencyKind kind;
};

constexpr std::array kKindWords{
    KindWord{"after", DependencyKind::after_start},
    KindWord{"afterany", DependencyKind::after_any},
    KindWord{"afterok", DependencyKind::after_ok},
    KindWord{"afternotok", DependencyKind::after_not_ok},
    KindWord{"aftercorr", DependencyKind::after_corresponding},
    KindWord{"afterburstbuffer", DependencyKind::after_any},  // With no burst buffer, only the job's end is left.
};

Failure malformed(std::string_view text, std::string_view expected) {
  return fail(Errc::invalid_dependency, fmt::format("'{}' is not {}", text, expected),
              "write KIND:JOB[:JOB...] with after, afterany, afterok, afternotok or aftercorr; or singleton");
}

// JOB[+MINUTES]
Result<> add_target(std::vector<Dependency>& conditions, DependencyKind kind, std::string_view target) {
  const auto parts = split(target, '+');
  const auto ref = parse_job_ref(parts.front());
  const auto minutes = parts.size() == 1 ? 0 : parse_number<std::uint32_t>(parts.back());
  if (!ref || !minutes || parts.size() > 2) return malformed(target, "a job id");

  // Each task that is named becomes a condition of its own.
  TRY(check_count("a job", conditions.size() + (ref->tasks ? ref->tasks->size() : 1), kMaxDependencies,
                  "dependencies"));
  Dependency condition{.kind = kind, .job = ref->id, .delay = std::chrono::minutes{*minutes}};
  if (!ref->tasks) {
    conditions.push_back(condition);
    return {};
  }
  for (const std::uint32_t task : ref->tasks->to_vector()) {
    condition.task = task;
    conditions.push_back(condition);
  }
  return {};
}

Result<> add_clause(std::vector<Dependency>& conditions, std::string_view clause) {
  if (equals_ignoring_case(clause, "singleton")) {
    conditions.push_back({.kind = DependencyKind::singleton});
    return {};
  }
  const auto parts = split(clause, ':');
  if (parts.size() == 1) return add_target(conditions, DependencyKind::after_any, clause);

  const auto* const known = std::ranges::find(kKindWords, to_lower(parts.front()), &KindWord::word);
  if (known == kKindWords.end()) return malformed(parts.front(), "a kind of dependency");
  for (const std::string_view target : std::span(parts).subspan(1)) {
    TRY(add_target(conditions, known->kind, target));
  }
  return {};
}

}  // namespace

Result<Dependencies> parse_dependencies(std::string_view text) {
  Dependencies dependencies{.any = text.contains('?')};
  if (text == "0") return dependencies;
  if (text.ends_with(',') || text.ends_with('?')) return malformed(text, "a complete list");

  std::string list(text);
  std::ranges::replace(list, '?', ',');
  for (const std::string_view clause : split_job_refs(list)) {
    TRY(add_clause(dependencies.conditions, clause));
  }
  return dependencies;
}

}  // namespace slipway::cli::slurm
