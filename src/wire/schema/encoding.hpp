// How each kind of C++ value is laid out as a protobuf field. A struct takes part through an overload of
// `fields(f, value)` that calls `f(number, member)` for each member, in ascending order of number.
//
// As in proto3, zero and empty values are left out, a missing field reads as zero, and unknown fields are skipped.
// So a field may be added under a new number, and a number is never reused.
#pragma once

#include <fmt/format.h>
#include <protozero/exception.hpp>
#include <protozero/pbf_reader.hpp>
#include <protozero/pbf_writer.hpp>

#include <bit>
#include <chrono>
#include <memory>
#include <optional>
#include <utility>
#include <variant>
#include <vector>

#include "base/index_set.hpp"
#include "base/units.hpp"
#include "wire/codec.hpp"

namespace slipway {
struct Job;
}

namespace slipway::wire {

using Tag = protozero::pbf_tag_type;

template <class T, template <class...> class Template>
inline constexpr bool kIsA = false;
template <template <class...> class Template, class... Arguments>
inline constexpr bool kIsA<Template<Arguments...>, Template> = true;

// A value that travels as one varint. A double does so as its bits.
template <class T>
concept Scalar = std::is_arithmetic_v<T> || std::is_enum_v<T> || std::is_same_v<T, Mebibytes> ||
                 kIsA<T, std::chrono::duration> || kIsA<T, std::chrono::time_point>;

template <Scalar T>
std::uint64_t to_varint(T value) {
  if constexpr (std::is_same_v<T, Mebibytes>) {
    return value.count;
  } else if constexpr (std::is_same_v<T, double>) {
    return std::bit_cast<std::uint64_t>(value);
  } else if constexpr (kIsA<T, std::chrono::time_point>) {
    return to_varint(value.time_since_epoch());
  } else if constexpr (kIsA<T, std::chrono::duration>) {
    return to_varint(value.count());
  } else {
    return static_cast<std::uint64_t>(value);
  }
}

template <Scalar T>
T from_varint(std::uint64_t number) {
  if constexpr (kIsA<T, std::chrono::time_point>) {
    return T(from_varint<typename T::duration>(number));
  } else if constexpr (std::is_same_v<T, double>) {
    return std::bit_cast<double>(number);
  } else {
    return static_cast<T>(number);
  }
}

// Thrown and caught within decode().
struct Malformed : protozero::exception {};
struct UnknownAlternative : protozero::exception {};
struct OutOfRoom : protozero::exception {};

// Two bytes of a message can stand for a large element. So the lists of one that any user can send have this much
// memory.
constexpr std::size_t kRoomForAUsersLists = 64 << 20;

template <class Value>
inline constexpr bool kComesFromUsers = false;

class Writer {
 public:
  std::string_view bytes() const { return {bytes_.data(), bytes_.size()}; }

  template <class T>
  void operator()(Tag tag, const T& value) {
    if constexpr (kIsA<T, std::vector>) {
      for (const auto& element : value) {
        field(tag, element);
      }
    } else if constexpr (kIsA<T, std::optional> || kIsA<T, std::shared_ptr>) {
      if (value) field(tag, *value);
    } else if constexpr (Scalar<T>) {
      if (to_varint(value) != 0) field(tag, value);
    } else if constexpr (std::is_same_v<T, std::string>) {
      if (!value.empty()) field(tag, value);
    } else {
      field(tag, value);
    }
  }

  template <class T>
  void message(const T& value) {
    if constexpr (kIsA<T, std::variant>) {
      std::visit([&](const auto& alternative) { field(value.index() + 1, alternative); }, value);
    } else if constexpr (std::is_same_v<T, IndexSet>) {
      (*this)(1, value.runs());
    } else if constexpr (kIsA<T, std::vector>) {
      (*this)(1, value);
    } else if constexpr (!std::is_empty_v<T>) {
      // One list of fields serves both directions, and this direction only reads.
      fields(*this, const_cast<T&>(value));
    }
  }

 private:
  template <class T>
  void field(Tag tag, const T& value) {
    if constexpr (Scalar<T>) {
      varint(tag, to_varint(value));
    } else if constexpr (std::is_same_v<T, std::string>) {
      text(tag, value);
    } else {
      const std::size_t start = open(tag);
      message(value);
      close(start);
    }
  }

  void key_and_number(Tag tag, protozero::pbf_wire_type type, std::uint64_t number);
  void varint(Tag tag, std::uint64_t number);
  void text(Tag tag, std::string_view value);
  std::size_t open(Tag tag);
  void close(std::size_t start);

  fmt::basic_memory_buffer<char, 4096> bytes_;  // Most messages need no allocation until they are whole.
};

class Reader {
 public:
  // The elements of lists are taken out of `room`, if there is one.
  explicit Reader(std::string_view bytes, std::size_t* room = nullptr);

  template <class T>
  void operator()(Tag tag, T& value) {
    if constexpr (kIsA<T, std::vector>) {
      if (seek(tag)) value.reserve(repeats());
      while (seek(tag)) {
        if (room_) take_room(sizeof(typename T::value_type));
        field(value.emplace_back());
      }
    } else if constexpr (kIsA<T, std::optional>) {
      if (seek(tag)) field(value.emplace());
    } else if constexpr (kIsA<T, std::shared_ptr>) {
      auto shared = std::make_shared<std::remove_const_t<typename T::element_type>>();
      (*this)(tag, *shared);
      value = std::move(shared);
    } else if (seek(tag)) {
      field(value);
    } else if constexpr (Scalar<T> || std::is_same_v<T, std::string>) {
      value = {};
    } else if constexpr (std::is_same_v<T, Job>) {
      throw Malformed();  // It would have no spec, which all code takes for granted.
    }
  }

  template <class T>
  void message(T& value) {
    if constexpr (kIsA<T, std::variant>) {
      alternative(value, std::make_index_sequence<std::variant_size_v<T>>());
    } else if constexpr (std::is_same_v<T, IndexSet>) {
      std::vector<IndexSet::Run> runs;
      (*this)(1, runs);
      auto set = IndexSet::from_runs(std::move(runs));
      if (!set) throw Malformed();
      value = *std::move(set);
    } else if constexpr (kIsA<T, std::vector>) {
      (*this)(1, value);
    } else if constexpr (!std::is_empty_v<T>) {
      fields(*this, value);
    }
  }

  // Skips fields with lower numbers, and tells whether the next one has this number.
  [[gnu::always_inline]] bool seek(Tag tag) {
    if (next_ < tag) skip_to(tag);
    return next_ == tag;
  }
  bool is_at(Tag tag) const { return next_ == tag; }
  std::string_view text();

 private:
  template <class T>
  void field(T& value) {
    if constexpr (Scalar<T>) {
      value = from_varint<T>(varint());
    } else if constexpr (std::is_same_v<T, std::string>) {
      value = text();
    } else {
      Reader(text(), room_).message(value);
    }
  }

  template <class Variant, std::size_t... Index>
  void alternative(Variant& value, std::index_sequence<Index...> /*indices*/) {
    const bool known = ((seek(Index + 1) && (field(value.template emplace<Index>()), true)) || ...);
    if (!known) throw UnknownAlternative();
  }

  void take_room(std::size_t bytes);
  std::size_t repeats() const;
  void advance();
  void skip_to(Tag tag);
  std::uint64_t varint();

  protozero::pbf_reader reader_;
  std::size_t* room_;
  Tag next_ = 0;
};

void fields(auto& f, IndexSet::Run& run) {
  f(1, run.first);
  f(2, run.last);
  f(3, run.step);
}

template <class Value>
std::string encode(const Value& value) {
  Writer writer;
  writer.message(value);
  return std::string(writer.bytes());
}

template <class Value>
Result<Value> decode(std::string_view bytes) {
  try {
    Value value;
    std::size_t room = kRoomForAUsersLists;
    Reader(bytes, kComesFromUsers<Value> ? &room : nullptr).message(value);
    return value;
  } catch (const OutOfRoom&) {
    return fail(Errc::too_large, "the lists in the request are too long");
  } catch (const UnknownAlternative&) {
    return fail(Errc::unsupported, "this version of Slipway does not know that kind of message",
                "run the same version on every host");
  } catch (const protozero::exception&) {
    return fail(Errc::invalid_input, "malformed message");
  }
}

}  // namespace slipway::wire

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a type
#define WIRE_TYPE(Value)                     \
  template std::string encode(const Value&); \
  template Result<Value> decode<Value>(std::string_view)
// NOLINTEND(bugprone-macro-parentheses)
