#include "config/run_policy.hpp"

#include <array>

#include "config/vocabulary.hpp"

namespace slipway::config {
namespace {

// The same names as in os/limits.cpp, which applies them.
constexpr auto kResourceLimits = std::to_array<std::string_view>(
    {"AS", "CORE", "CPU", "DATA", "FSIZE", "MEMLOCK", "NOFILE", "NPROC", "RSS", "STACK"});

// True for what always holds here: the prolog runs on every node when the job starts, and the job has a cgroup there.
constexpr auto kPrologFlags = std::to_array<Word<bool>>({
    {"Alloc", true},
    {"Contain", true},
    {"DeferBatch", false},
    {"ForceRequeueOnFail", false},
    {"NoHold", false},
    {"RunInJob", false},
    {"Serial", false},
    {"X11", false},
});

}  // namespace

Result<std::string> as_program(std::string_view text) {
  if (is_off(text) && !text.starts_with('/')) return "";
  if (!text.starts_with('/')) return bad_value("write the full path of a program");
  return std::string(text);
}

Result<Seconds> as_timeout(std::string_view text) {
  const auto timeout = as_seconds(text);
  return timeout == Seconds{0} ? kUnlimited : timeout;
}

Result<Names> as_resource_limits(std::string_view text) {
  if (equals_ignoring_case(text, "ALL")) return Names(kResourceLimits.begin(), kResourceLimits.end());
  if (is_off(text)) return Names();
  Names names;
  for (const std::string& word : split_list(to_upper(text))) {
    std::string_view name = trim(word);
    if (name.starts_with("RLIMIT_")) name.remove_prefix(std::string_view("RLIMIT_").size());
    if (!contains(kResourceLimits, name)) return not_one_of(name, kResourceLimits);
    if (!contains(names, name)) names.emplace_back(name);
  }
  return names;
}

Result<Names> as_other_resource_limits(std::string_view text) {
  const auto named = as_resource_limits(text);
  TRY(named);
  Names others(kResourceLimits.begin(), kResourceLimits.end());
  std::erase_if(others, [&](const std::string& name) { return contains(*named, name); });
  return others;
}

Result<Support> sort_prolog_flags(std::string_view text) {
  if (is_off(text)) return Support::not_needed;
  bool all_hold = true;
  for (const std::string& flag : split_list(text)) {
    const auto holds = as_word<kPrologFlags>(trim(flag));
    TRY(holds);
    all_hold = all_hold && *holds;
  }
  return honoured_if(all_hold);
}

// Every step is offered both PMIx and PMI-1, and its MPI library takes the one that it speaks.
Result<Support> sort_mpi_default(std::string_view text) {
  const std::string name = to_lower(plugin_name(text));
  const bool is_offered = is_off(name) || name == "pmi2" || name == "openmpi" || name.starts_with("pmix");
  return is_offered ? Support::not_needed : Support::unsupported;
}

}  // namespace slipway::config
