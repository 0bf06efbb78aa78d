// Keeps a symbol's tape.
#pragma once

#include <algorithm>

#include "kernels/stage/wall_state.hpp"

namespace depthwall {

// A trade goes to the row of its own second, however late its venue is. A break that set a row's price takes the row
// with it, since the price before is not known.
inline void add_to_tape(stage::Tape& tape, const Trade& trade) {
  const auto second = [](const stage::Tape::Row& row) { return row.time / kSecond; };
  auto* end = tape.rows.begin() + tape.count;
  auto* row = std::ranges::lower_bound(tape.rows.begin(), end, trade.time / kSecond, std::greater(), second);
  const bool has_row = row != end && second(*row) == trade.time / kSecond;
  if (trade.kind == TradeKind::kBreak) {
    if (!has_row) return;
    *row = {row->time, row->price, row->shares - std::min(row->shares, trade.shares), row->trades - 1};
    if (row->trades > 0 && row->time != trade.time) return;
    std::copy(row + 1, end, row);
    --tape.count;
    return;
  }
  if (row == tape.rows.end()) return;
  if (!has_row) {
    tape.count = std::min<u64>(tape.count + 1, tape.rows.size());
    std::copy_backward(row, tape.rows.begin() + tape.count - 1, tape.rows.begin() + tape.count);
    *row = {};
  }
  if (trade.time >= row->time) *row = {trade.time, trade.price, row->shares, row->trades};
  row->shares += trade.shares;
  ++row->trades;
}

}  // namespace depthwall
