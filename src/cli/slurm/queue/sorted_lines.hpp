#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "cli/slurm/listing/table.hpp"
#include "cli/slurm/queue/rows.hpp"

namespace slipway::cli::slurm::queue {

// Takes jobs one at a time, and keeps only the text of their rows and what those are sorted by. So a long queue is
// never unpacked.
class SortedLines {
 public:
  // Passes over the keys that name no field.
  SortedLines(const Table<Row>& table, Fields<Row> fields, const std::vector<SortKey>& keys);

  void add_job(const Job& job, const Listing& listing);
  void add_steps(const Job& job, const Listing& listing);
  void print();

 private:
  // Where a text is in a longer one.
  struct Extent {
    std::size_t start = 0;
    std::size_t size = 0;

    std::string_view in(std::string_view text) const { return text.substr(start, size); }
  };

  // One field's values, with those of neighbours that are equal kept once.
  struct Key {
    struct Kept {
      std::int64_t rank = 0;
      Extent first_host;
      Extent text;
    };

    Value (*value_of)(const Row& row) = nullptr;
    bool descending = false;
    std::vector<std::uint32_t> positions;  // Of each line's value.
    std::vector<Kept> values;
    std::string texts;

    void add(const Value& value);
    ValueView view(std::uint32_t position) const;
  };

  struct Line {
    Extent text;
    TieOrder tie_order;
  };

  void take_rows(const TieOrder& order);
  bool comes_before(std::uint32_t one, std::uint32_t other) const;

  const Table<Row>* table_;
  std::vector<Key> keys_;
  std::vector<Row> rows_;  // Of the job in hand.
  std::vector<Line> lines_;
  std::string text_;
};

}  // namespace slipway::cli::slurm::queue
