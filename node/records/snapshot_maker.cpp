#include "node/records/snapshot_maker.hpp"

#include "node/rows/schema_rows.hpp"

namespace depthwall::records {

void SnapshotMaker::add(std::span<const i64> cells) {
  blocks_.append(cells, [&](Block block) { snapshot_.blocks.push_back(std::move(block)); });
}

void SnapshotMaker::add_orders_async(OrderMirror mirror, const exports::VenueRows& rows) {
  auto own = std::make_unique<exports::VenueRows>(rows, [this](std::span<i64> cells) { add(cells); });
  sorting_ = std::async(std::launch::async, [mirror = std::move(mirror), own = std::move(own)]() mutable {
    make_order_rows(*own)->add_snapshot(std::move(mirror).finish(own->state));
    own->flush();
  });
}

std::shared_ptr<const Snapshot> SnapshotMaker::take(Nanos wait) {
  if (sorting_.valid() && sorting_.wait_for(std::chrono::nanoseconds(wait)) != std::future_status::ready) return {};
  if (sorting_.valid()) sorting_.get();
  snapshot_.rows = blocks_.rows();
  return std::make_shared<const Snapshot>(std::move(snapshot_));
}

}  // namespace depthwall::records
