#include "kernels/book/cpu/sum_orders.hpp"

#include "common/base/parallel.hpp"
#include "common/gpu/phase_threads.hpp"
#include "kernels/book/order_table.hpp"
#include "kernels/book/timelines.hpp"

namespace depthwall::book {
namespace {

constexpr u32 kSides = 2 * kSymbolsMax;

std::vector<LevelShares> resting_in(const EngineView& engine, u32 first, u32 end) {
  std::vector<LevelShares> orders;
  for (const OrderSlot& slot : std::span(engine.orders + first, end - first)) {
    if (slot.shares != 0 && as_of(engine, order_in(slot), kEndOfBatch).shares != 0)
      orders.push_back({slot.level, slot.shares});
  }
  return orders;
}

std::vector<Level> levels_of(std::span<LevelShares> orders, Side side) {
  std::ranges::sort(orders, {}, &LevelShares::level);
  std::vector<Level> levels;
  for (const LevelShares& order : orders) {
    const Price price = from_millionths(price_of(order.level));
    if (levels.empty() || levels.back().price != price) levels.push_back({price, 0, 0, 0});
    levels.back().shares += order.shares;
    ++levels.back().orders;
  }
  if (side == kBid) std::ranges::reverse(levels);
  return levels;
}

}  // namespace

std::vector<std::vector<Level>> sum_by_side(std::span<const std::vector<LevelShares>> stretches, u32 threads) {
  std::vector<std::vector<LevelShares>> by_side(kSides);
  for (const std::vector<LevelShares>& stretch : stretches) {
    for (const LevelShares& order : stretch) by_side[book_side_of(order.level)].push_back(order);
  }
  std::vector<std::vector<Level>> sides(kSides);
  for_each_in_parallel(kSides, threads,
                       [&](std::size_t side) { sides[side] = levels_of(by_side[side], static_cast<Side>(side % 2)); });
  return sides;
}

std::vector<std::vector<Level>> sum_orders(const EngineView& engine, u32 threads) {
  std::vector<std::vector<LevelShares>> stretches(threads);
  for_each_in_parallel(threads, threads, [&](std::size_t part) {
    const auto start_of = [&](std::size_t n) { return phase::Threads::start_of(n, threads, engine.order_slots + 1); };
    stretches[part] = resting_in(engine, start_of(part), start_of(part + 1));
  });
  return sum_by_side(stretches, threads);
}

}  // namespace depthwall::book
