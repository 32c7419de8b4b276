// How Slurm writes each kind of field. A convention shows a value, and reads it from a text or from a number.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/error.hpp"
#include "model/requests.hpp"
#include "site/value.hpp"

namespace slipway::site {

// Nil stands for the empty text.
struct Textual {
  static constexpr bool kIsText = true;
  static Value missing() { return {}; }
};

// `Missing` stands for a field that the user did not give. Numbers are whole by the time that they are read.
template <double Missing>
struct Numeric {
  static constexpr bool kIsText = false;
  static constexpr bool kZeroIsMissing = true;
  static Value missing() { return Missing; }
};

Result<> check_range(double value, double most);

struct Text : Textual {
  static Value show(const std::string& value) { return value; }
  static Result<> read(const std::string& given, std::string& value);
};

struct Names : Textual {
  static Value show(const std::vector<std::string>& names);
  static Result<> read(const std::string& given, std::vector<std::string>& names);
};

struct Hosts : Textual {
  static Value show(const std::vector<std::string>& hosts);
  static Result<> read(const std::string& given, std::vector<std::string>& hosts);
};

struct DependencyList : Textual {
  static Value show(const Dependencies& dependencies);
  static Result<> read(const std::string& given, Dependencies& dependencies);
};

Result<> replace_gres(const std::string& given, GresScope scope, std::vector<GresRequest>& requests);
Value show_gres(const std::vector<GresRequest>& requests, GresScope scope);

// "gres:gpu:a100:2".
template <GresScope Scope>
struct GresList : Textual {
  static Value show(const std::vector<GresRequest>& requests) { return show_gres(requests, Scope); }
  static Result<> read(const std::string& given, std::vector<GresRequest>& requests) {
    return replace_gres(given, Scope, requests);
  }
};

// "gres:gpu:4", as is the next.
struct CpusPerGpu : Textual {
  static Value show(std::uint32_t cpus);
  static Result<> read(const std::string& given, std::uint32_t& cpus);
};

struct MemoryPerGpu : Textual {
  static Value show(const MemoryRequest& memory);
  static Result<> read(const std::string& given, MemoryRequest& memory);
};

template <double Missing>
struct Count : Numeric<Missing> {
  static Value show(std::uint32_t count) { return number(count); }
  static Result<> read(double given, std::uint32_t& count) {
    TRY(check_range(given, INT32_MAX));
    count = static_cast<std::uint32_t>(given);
    return {};
  }
};

using Count16 = Count<kNoVal16>;
using Count32 = Count<kNoVal>;

struct Switch : Numeric<kNoVal16> {
  static constexpr bool kZeroIsMissing = false;
  static Value show(bool on) { return number(on); }
  static Result<> read(double given, bool& on);
};

struct Minutes : Numeric<kNoVal> {
  static Value show(Seconds time);
  static Result<> read(double given, Seconds& time);
};

struct UnixTime : Numeric<0.0> {
  static Value show(Instant instant) { return number(unix_seconds(instant)); }
  static Result<> read(double given, Instant& instant);
};

struct Size : Numeric<kNoVal> {
  static Value show(Mebibytes size) { return number(size.count); }
  static Result<> read(double given, Mebibytes& size);
};

// Nil unless it has this scope.
template <MemoryScope Scope>
struct MemoryPer : Numeric<kNoVal64> {
  static Value missing() { return {}; }
  static Value show(const MemoryRequest& memory) { return memory.scope == Scope ? Size::show(memory.amount) : Nil(); }
  static Result<> read(double given, MemoryRequest& memory) {
    if (given >= kNoVal64) {
      if (memory.scope == Scope) memory = {};
      return {};
    }
    memory.scope = Scope;
    return Size::read(given, memory.amount);
  }
};

// For a node, or with kMemPerCpu added for a CPU.
struct FlaggedMemory : Numeric<kNoVal64> {
  static Value show(const MemoryRequest& memory);
  static Result<> read(double given, MemoryRequest& memory);
};

// With kNiceOffset added.
struct Nice : Numeric<kNoVal> {
  static Value show(std::int32_t nice) { return kNiceOffset + nice; }
  static Result<> read(double given, std::int32_t& nice);
};

struct Shared : Numeric<kNoVal16> {
  static Value show(Sharing sharing);
  static Result<> read(double given, Sharing& sharing);
};

struct MailBits : Numeric<kNoVal16> {
  static constexpr bool kZeroIsMissing = false;
  static Value show(const std::vector<MailEvent>& events);
  static Result<> read(double given, std::vector<MailEvent>& events);
};

}  // namespace slipway::site
