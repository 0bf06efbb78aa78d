#include "tools/reference/reference_ticks.hpp"

namespace depthwall {

std::optional<ReferenceTick> ReferenceTicks::apply(ByteView message) {
  const ReferenceBook::Book* book = books_.apply(feed_, message);
  books_.tape.clear();
  if (book == nullptr || book->mid_event) return {};
  ReferenceTick tick{book->name, ReferenceBook::time_of(feed_, message),
                     book->not_trading || book->halted_operationally};
  for (const Level& level : book->levels(kBid, depth_))
    tick.bids.emplace_back(to_millionths(level.price), level.shares);
  for (const Level& level : book->levels(kAsk, depth_))
    tick.asks.emplace_back(to_millionths(level.price), level.shares);

  ReferenceTick& last = last_[book];
  tick.moved = tick.bids != last.bids || tick.asks != last.asks;
  if (!tick.moved && tick.halted == last.halted) return {};
  last = tick;
  return tick;
}

}  // namespace depthwall
