// Puts a venue's ticks in the order of their times, so that a sum never holds one venue's future. Channels' packets
// overtake each other, and those behind a gap wait for it.
#pragma once

#include <queue>

#include "node/rows/settings.hpp"
#include "tools/research/export/row_buffer.hpp"

namespace depthwall::exports {

// Each symbol's rows keep their own order. A row gains a last cell, the time by which to merge it.
class TimeOrder {
 public:
  TimeOrder(const Settings& settings, Vocabulary& vocabulary, RowBuffer::Sink sink)
      : date_column_(settings.head_columns()), out_(settings.fields().size() + 1, vocabulary, std::move(sink)) {}

  void take(const table::Rows& rows);
  void finish();

 private:
  struct Waiting {
    Nanos time;
    u64 number;
    std::size_t slot;

    auto operator<=>(const Waiting&) const = default;
  };

  void place_newest(Nanos next_time);
  void release();

  std::size_t date_column_;
  RowBuffer out_;
  std::priority_queue<Waiting, std::vector<Waiting>, std::greater<>> waiting_;
  std::vector<std::vector<i64>> slots_;
  std::vector<std::size_t> free_slots_;
  std::vector<i64> newest_;        // Its time is judged by the next row's.
  std::vector<Nanos> last_times_;  // By the symbol's word.
  Nanos last_time_ = 0;
  Nanos date_from_ = 0;
  i64 date_ = kNoDate;
  u64 count_ = 0;
};

}  // namespace depthwall::exports
