#include "tools/sim/matching_book.hpp"

#include <algorithm>

namespace depthwall::sim {

std::size_t MatchingBook::back_of_queue(Side side, WirePrice price) const {
  const auto is_worse = [&](const Resting& order) { return is_better(side, price, order.price); };
  return std::ranges::partition_point(sides_[side], is_worse) - sides_[side].begin();
}

void MatchingBook::rest(Side side, const Resting& order) {
  sides_[side].insert(sides_[side].begin() + static_cast<std::ptrdiff_t>(back_of_queue(side, order.price)), order);
}

std::optional<Resting> MatchingBook::match(Side incoming, WirePrice limit, u32 shares) {
  const Side side = opposite(incoming);
  if (shares == 0 || sides_[side].empty() || is_better(side, limit, sides_[side].back().price)) return {};
  return take(side, sides_[side].size() - 1, shares);
}

Resting MatchingBook::take(Side side, std::size_t place, u32 shares) {
  Resting& order = sides_[side][place];
  const Resting taken{order.id, order.price, std::min(shares, order.shares)};
  order.shares -= taken.shares;
  if (order.shares == 0) sides_[side].erase(sides_[side].begin() + static_cast<std::ptrdiff_t>(place));
  return taken;
}

std::optional<std::size_t> MatchingBook::find(Side side, const Resting& order) const {
  const std::vector<Resting>& orders = sides_[side];
  for (std::size_t at = back_of_queue(side, order.price); at < orders.size() && orders[at].price == order.price; ++at) {
    if (orders[at].id == order.id) return at;
  }
  return {};
}

}  // namespace depthwall::sim
