// Model values as SQL values.
#pragma once

#include <vector>

#include "base/time.hpp"
#include "model/ids.hpp"
#include "store/damage.hpp"
#include "store/database.hpp"
#include "wire/codec.hpp"

namespace slipway::store {

template <class Number>
Value column(Number number) {
  return static_cast<std::int64_t>(number);
}

inline Value column(Instant instant) {
  return instant.time_since_epoch().count();
}

// A server's index takes no more of a name. The record has the whole.
constexpr std::size_t kIndexedBytes = 255;

// For a search, whose finds are then checked.
inline Value searched_name(std::string_view name) {
  return name.substr(0, kIndexedBytes);
}

// For a key. A long one ends in a hash of the whole.
std::string key_name(std::string_view name);

inline Instant instant_in(const Row& row, int column) {
  return Instant(Duration(row.number(column)));
}

// A key takes two columns.
inline Key key_in(const Row& row, int first_column) {
  return {static_cast<std::uint64_t>(row.number(first_column)),
          static_cast<std::uint64_t>(row.number(first_column + 1))};
}

inline Failure damaged_record() {
  return damaged("the store holds a damaged record");
}

template <class Record>
Result<Record> decode_record(std::string_view bytes) {
  auto record = wire::decode<Record>(bytes);
  if (!record) return damaged_record();
  return record;
}

// Collects the records in the first column.
template <class Record>
RowHandler append_to(std::vector<Record>& records) {
  return [&records](const Row& row) -> Result<> {
    auto record = decode_record<Record>(row.bytes(0));
    TRY(record);
    records.push_back(*std::move(record));
    return {};
  };
}

}  // namespace slipway::store
