// One symbol's orders in price and time priority.
#pragma once

#include <optional>
#include <vector>

#include "tools/sim/event.hpp"

namespace depthwall::sim {

inline Side opposite(Side side) { return side == kBid ? kAsk : kBid; }

class MatchingBook {
 public:
  // Joins the back of its price's queue. It must not cross the other side.
  void rest(Side side, const Resting& order);

  // Fills part of an incoming order from the first in line, if the limit reaches it. Returns the resting order with
  // the shares traded.
  std::optional<Resting> match(Side incoming, WirePrice limit, u32 shares);

  // Takes up to `shares` from the order at a place, and returns it with the shares taken.
  Resting take(Side side, std::size_t place, u32 shares);

  [[nodiscard]] std::optional<std::size_t> find(Side side, const Resting& order) const;

  // Last in priority first, so that most changes fall near the end.
  [[nodiscard]] const std::vector<Resting>& orders(Side side) const { return sides_[side]; }

 private:
  [[nodiscard]] std::size_t back_of_queue(Side side, WirePrice price) const;

  std::array<std::vector<Resting>, 2> sides_;
};

}  // namespace depthwall::sim
