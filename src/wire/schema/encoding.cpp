#include "wire/schema/encoding.hpp"

#include <cstring>
#include <limits>

namespace slipway::wire {
namespace {

using protozero::pbf_wire_type;

}  // namespace

void Writer::key_and_number(Tag tag, pbf_wire_type type, std::uint64_t number) {
  bytes_.reserve(bytes_.size() + (2UZ * protozero::max_varint_length));
  char* end = bytes_.end();
  end += protozero::add_varint_to_buffer(end, (tag << 3) | static_cast<Tag>(type));
  end += protozero::add_varint_to_buffer(end, number);
  bytes_.resize(end - bytes_.data());
}

void Writer::varint(Tag tag, std::uint64_t number) {
  key_and_number(tag, pbf_wire_type::varint, number);
}

void Writer::text(Tag tag, std::string_view value) {
  key_and_number(tag, pbf_wire_type::length_delimited, value.size());
  bytes_.resize(bytes_.size() + value.size());
  value.copy(bytes_.end() - value.size(), value.size());
}

// protozero's own nesting drops empty messages, and here one means that an optional or an alternative is present.
std::size_t Writer::open(Tag tag) {
  key_and_number(tag, pbf_wire_type::length_delimited, 0);
  return bytes_.size();
}

// One byte has been left for the length.
void Writer::close(std::size_t start) {
  const std::size_t length = bytes_.size() - start;
  if (const std::size_t more = protozero::length_of_varint(length) - 1; more != 0) {
    bytes_.resize(bytes_.size() + more);
    std::memmove(&bytes_[start + more], &bytes_[start], length);
  }
  protozero::add_varint_to_buffer(&bytes_[start - 1], length);
}

Reader::Reader(std::string_view bytes, std::size_t* room) : reader_(bytes.data(), bytes.size()), room_(room) {
  advance();
}

void Reader::take_room(std::size_t bytes) {
  if (bytes > *room_) throw OutOfRoom();
  *room_ -= bytes;
}

// Up to a bound, since a few bytes of a message can stand for a large element.
std::size_t Reader::repeats() const {
  constexpr std::size_t kMostCounted = 256;
  protozero::pbf_reader ahead = reader_;
  std::size_t count = 1;
  for (ahead.skip(); count < kMostCounted && ahead.next() && ahead.tag() == next_; ahead.skip()) {
    ++count;
  }
  return count;
}

void Reader::advance() {
  next_ = reader_.next() ? reader_.tag() : std::numeric_limits<Tag>::max();
}

void Reader::skip_to(Tag tag) {
  while (next_ < tag) {
    reader_.skip();
    advance();
  }
}

std::uint64_t Reader::varint() {
  if (reader_.wire_type() != pbf_wire_type::varint) throw Malformed();
  const std::uint64_t number = reader_.get_uint64();
  advance();
  return number;
}

std::string_view Reader::text() {
  if (reader_.wire_type() != pbf_wire_type::length_delimited) throw Malformed();
  const protozero::data_view view = reader_.get_view();
  advance();
  return {view.data(), view.size()};
}

}  // namespace slipway::wire
