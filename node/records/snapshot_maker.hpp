// Makes the rows of one subscription's snapshot, as of its history's last position.
#pragma once

#include <future>

#include "node/records/history.hpp"
#include "node/records/order_mirror.hpp"
#include "node/rows/venue_rows.hpp"

namespace depthwall::records {

class SnapshotMaker {
 public:
  explicit SnapshotMaker(History& history) : history_(history), snapshot_(history.begin_snapshot()) {}

  void add(std::span<const i64> cells);

  // A whole market's orders take a second to sort, in which other readers must not wait. So a thread does it.
  void add_orders_async(OrderMirror mirror, const exports::VenueRows& rows);

  // Null while that goes on.
  std::shared_ptr<const Snapshot> take(Nanos wait);

 private:
  History& history_;
  Snapshot snapshot_;
  RowBlocks blocks_{history_.pool, history_.width};
  std::future<void> sorting_;  // Last, so that it ends first.
};

}  // namespace depthwall::records
