// The ladders of venues whose link delivers into GPU memory. Kernels apply their deltas where they landed, and the
// stager reads the result, so those levels never cross from the host.
#pragma once

#include "aggregator/merge_feed.hpp"
#include "kernels/merge/merged_books.hpp"
#include "kernels/stage/tracked_state.hpp"

namespace depthwall {

class DirectLadders {
 public:
  explicit DirectLadders(const Backend& backend) : feed_(backend.gpu), books_(backend) {}

  MergeFeed& feed() { return feed_; }
  [[nodiscard]] const MergeFeed& feed() const { return feed_; }

  void apply_what_came() {
    if (!feed_.has_news()) return;
    feed_.take(batch_);
    books_.apply(batch_);
    batch_.runs.clear();  // They hold the link's GPU memory.
  }

  // False when it does not have the venue.
  bool lend(const Name& venue, u16 symbol, Side side, const stage::Ladder& part, stage::TrackedState& state) const {
    const std::optional<u32> place = feed_.place_of(venue);
    if (!place) return false;
    const merge::VenueTables& tables = books_.tables(*place);
    state.borrow(part, tables.ladder(symbol, side), &tables.count(symbol, side));
    return true;
  }

 private:
  MergeFeed feed_;
  merge::MergedBooks books_;
  merge::Batch batch_;
};

}  // namespace depthwall
