// Gathers rows into groups for a writer.
#pragma once

#include <functional>
#include <span>
#include <utility>

#include "node/rows/vocabulary.hpp"
#include "tools/research/table/table.hpp"

namespace depthwall::exports {

class RowBuffer {
 public:
  using Sink = std::function<void(table::Rows)>;

  RowBuffer(std::size_t columns, Vocabulary& vocabulary, Sink sink)
      : columns_(columns),
        recent_(columns * kRecentRows),
        group_rows_(table::Writer::kGroupCells / columns / kRecentRows * kRecentRows),
        vocabulary_(vocabulary),
        sink_(std::move(sink)) {}

  // A row's cells, whole or in two parts.
  void add(std::span<const i64> row, std::span<const i64> rest = {}) {
    i64* cell = &recent_[recent_rows_];
    for (const i64 value : row) *std::exchange(cell, cell + kRecentRows) = value;
    for (const i64 value : rest) *std::exchange(cell, cell + kRecentRows) = value;
    if (++recent_rows_ != kRecentRows) return;
    move_recent();
    if (columns_[0].size() == group_rows_) flush();
  }

  void flush() {
    move_recent();
    if (columns_[0].empty()) return;
    sink_({std::exchange(columns_, std::vector<std::vector<i64>>(columns_.size())), vocabulary_.words()});
  }

 private:
  // They wait in cache, since a cell at a time to each of many columns is slow. No power of two, which would alias.
  static constexpr std::size_t kRecentRows = 248;

  void move_recent() {
    const std::size_t rows = std::exchange(recent_rows_, 0);
    for (std::size_t column = 0; column < columns_.size() && rows != 0; ++column) {
      const i64* first = &recent_[column * kRecentRows];
      columns_[column].reserve(group_rows_);
      columns_[column].insert(columns_[column].end(), first, first + rows);
    }
  }

  std::vector<std::vector<i64>> columns_;
  std::vector<i64> recent_;
  std::size_t recent_rows_ = 0;
  std::size_t group_rows_;
  Vocabulary& vocabulary_;
  Sink sink_;
};

}  // namespace depthwall::exports
