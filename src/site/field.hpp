// Ties a name of Slurm's to a convention, and to members of a submission and of an update.
#pragma once

#include <fmt/core.h>

#include <cmath>
#include <optional>
#include <string_view>

#include "base/text.hpp"
#include "site/job_desc.hpp"

namespace slipway::site {

struct Field {
  std::string_view name;
  Value (*get)(const JobDesc& desc) = nullptr;
  Result<> (*set)(JobDesc& desc, const Value& value) = nullptr;
};

template <class Convention, class T>
Value shown(const T& member) {
  if constexpr (!Convention::kIsText) {
    if (Convention::kZeroIsMissing && member == T{}) return Convention::missing();
  }
  const Value value = Convention::show(member);
  return value == Value("") ? Value() : value;
}

template <class Convention, class T>
Value shown(const std::optional<T>& member) {
  return member ? Convention::show(*member) : Convention::missing();
}

// Texts and numbers stand for each other, as they do in Lua.
template <class Convention, class T>
Result<> write(const Value& value, T& member) {
  const auto* const as_text = std::get_if<std::string>(&value);
  const auto* const as_number = std::get_if<double>(&value);
  if constexpr (Convention::kIsText) {
    if (as_number) return Convention::read(fmt::format("{}", *as_number), member);
    return Convention::read(as_text ? *as_text : "", member);
  } else {
    if (value == Value() || value == Convention::missing()) {
      member = {};
      return {};
    }
    const auto given = as_number ? *as_number : parse_number<double>(trim(*as_text));
    if (!given) return fail(Errc::invalid_input, fmt::format("'{}' is not a number", *as_text));
    return Convention::read(std::trunc(*given), member);
  }
}

template <class Convention, class T>
Result<> write(const Value& value, std::optional<T>& member) {
  if (value == Value() || value == Convention::missing()) {
    member.reset();
    return {};
  }
  T changed = member.value_or(T{});
  TRY(write<Convention>(value, changed));
  member = std::move(changed);
  return {};
}

// The member of a submission that a chain of pointers to members leads to.
template <auto... Path>
constexpr auto kAt = [](auto& job) -> auto& { return (job.*....*Path); };

template <auto... Path>
constexpr auto kSpec = kAt<&SubmitJob::spec, Path...>;

template <auto Member>
constexpr auto kAsked = kSpec<&JobSpec::resources, Member>;

inline Failure fixed_once_submitted() {
  return fail(Errc::invalid_input, "it cannot be changed once a job is submitted");
}

template <class Convention, auto InJob, auto InUpdate = nullptr>
constexpr Field field(std::string_view name) {
  constexpr bool kUpdates = !std::is_null_pointer_v<decltype(InUpdate)>;
  const auto get = [](const JobDesc& desc) -> Value {
    if (!desc.update) return shown<Convention>(InJob(desc.job));
    if constexpr (kUpdates) return shown<Convention>((*desc.update).*InUpdate);
    return Convention::missing();
  };
  const auto set = [](JobDesc& desc, const Value& value) -> Result<> {
    if (!desc.update) return write<Convention>(value, InJob(desc.job));
    if constexpr (kUpdates) return write<Convention>(value, (*desc.update).*InUpdate);
    return fixed_once_submitted();
  };
  return {name, get, set};
}

}  // namespace slipway::site
