// Sums several venues' ticks, which come merged by time, into one book for each symbol.
#pragma once

#include "node/rows/schema_rows.hpp"
#include "tools/research/export/row_buffer.hpp"
#include "tools/research/export/time_range.hpp"

namespace depthwall::exports {

// A row with this sequence is no tick. It gives a symbol's new state on its venue, or without a symbol the venue's own,
// and then its trading date in the first cell after the head.
inline constexpr u64 kMarkerSequence = UINT64_MAX;

class ConsolidatedTicks {
 public:
  ConsolidatedTicks(const Settings& settings, std::size_t venues, TimeRange& range, RowBuffer& out)
      : settings_(settings), range_(range), out_(out), venues_(venues) {}

  void take(std::size_t venue, std::span<const i64> row);

 private:
  struct Venue {
    i64 date = kNoDate;
    i64 state = Vocabulary::number_of(State::kLive);
  };

  struct Part {
    i64 date = kNoDate;
    i64 state = Vocabulary::number_of(State::kLive);
    std::vector<i64> cells;  // Empty until its first tick.
  };

  struct Book {
    std::vector<Part> parts;  // For each venue.
    std::vector<i64> cells;   // Of its last row.
    i64 state = Vocabulary::kEmpty;
  };

  void sum_side(Book& book, i64 date, Side side);
  [[nodiscard]] i64 state_of(const Book& book, i64 date) const;

  const Settings& settings_;
  TimeRange& range_;
  RowBuffer& out_;
  std::optional<TimeRange::Bounds> bounds_;
  std::vector<Venue> venues_;
  std::vector<Book> books_;  // By the symbol's word.
  std::vector<i64> sum_ = std::vector<i64>(std::size_t{kLevelColumns} * settings_.depth);
  std::vector<u32> next_levels_;
};

}  // namespace depthwall::exports
