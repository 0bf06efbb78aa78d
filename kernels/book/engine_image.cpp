// An engine's books as bytes, for checkpoints. They are this build's own records, so only the same build reads them.
#include <algorithm>

#include "kernels/book/engine.hpp"
#include "kernels/book/order_table.hpp"

namespace depthwall {
namespace {

using namespace book;

struct ImageHead {
  u64 seed;
  u64 orders;
  SessionTotals totals;
  TableUse use;
};

template <class T>
void put(Bytes& image, const T* items, std::size_t count) {
  const auto* bytes = reinterpret_cast<const u8*>(items);
  image.insert(image.end(), bytes, bytes + count * sizeof(T));
}

template <class T>
bool take(ByteView& image, T* items, std::size_t count) {
  if (count > image.size() / sizeof(T)) return false;
  std::copy_n(image.data(), count * sizeof(T), reinterpret_cast<u8*>(items));
  image = image.subspan(count * sizeof(T));
  return true;
}

// Between batches, nothing links to a batch's messages.
bool is_at_rest(const Symbol& symbol, u64 pool_levels) {
  const auto is_in_pool = [&](const SideIndex& side) {
    return side.count <= side.capacity && u64{side.offset} + side.capacity <= pool_levels && side.published == 0;
  };
  return (symbol.touched | symbol.changes[0] | symbol.changes[1] | symbol.naming | symbol.wide_row) == 0 &&
         symbol.channel() <= kChannelsMax && std::ranges::all_of(symbol.sides, is_in_pool);
}

// Column by column, which compresses better than order by order.
struct OrderColumns {
  std::vector<u64> ids;
  std::vector<u64> levels;
  std::vector<u32> shares;
  std::vector<u32> generations;
};

}  // namespace

void Engine::save_image(Bytes& image) {
  park();
  OrderColumns orders;
  for (const OrderSlot& slot : std::span(view_.orders, std::size_t{view_.order_slots} + 1)) {
    if (slot.shares == 0) continue;
    orders.ids.push_back(slot.key - 1);
    orders.levels.push_back(slot.level);
    orders.shares.push_back(slot.shares);
    orders.generations.push_back(has_context(view_.feed) ? slot.generation : 0);
  }
  const ImageHead head{view_.seed, orders.ids.size(), view_.session->totals, view_.session->use};
  put(image, &head, 1);
  put(image, view_.symbols, kSymbolsMax);
  put(image, view_.symbol_names, kSymbolsMax);
  put(image, view_.pool, std::min<u64>(head.use.pool_levels, view_.pool_levels));
  for (u32 at = 0; at < kTimelines && has_context(view_.feed); ++at) put(image, &view_.timelines[at].latest, 1);
  put(image, orders.ids.data(), head.orders);
  put(image, orders.levels.data(), head.orders);
  put(image, orders.shares.data(), head.orders);
  put(image, orders.generations.data(), head.orders);
}

// With the same seed, the orders come in the order of their slots.
bool Engine::load_image(ByteView image) {
  park();
  ImageHead head{};
  if (!take(image, &head, 1) || head.orders > std::size_t{view_.order_slots} + 1) return false;
  const u64 levels = std::min<u64>(head.use.pool_levels, view_.pool_levels);
  bool is_whole = take(image, view_.symbols, kSymbolsMax) && take(image, view_.symbol_names, kSymbolsMax) &&
                  take(image, view_.pool, levels);
  for (u32 at = 0; at < kTimelines && has_context(view_.feed); ++at)
    is_whole &= take(image, &view_.timelines[at].latest, 1);
  const std::size_t count = head.orders;
  is_whole &= image.size() == count * (2 * sizeof(u64) + 2 * sizeof(u32)) &&
              std::all_of(view_.symbols, view_.symbols + kSymbolsMax,
                          [&](const Symbol& symbol) { return is_at_rest(symbol, levels); });
  if (!is_whole) return false;

  view_.seed = head.seed;
  for (std::size_t at = 0; at < count; ++at) {
    const u32 slot = find_or_claim_slot(view_, load_little<8>(&image[8 * at]));
    if (slot == kNoSlot) return false;
    settle_slot(
        view_, slot,
        {load_little<8>(&image[8 * (count + at)]), static_cast<u32>(load_little<4>(&image[16 * count + 4 * at])),
         static_cast<u32>(load_little<4>(&image[20 * count + 4 * at]))});
  }
  view_.session->totals = head.totals;
  view_.session->use = head.use;
  view_.session->reap_left = has_context(view_.feed) ? view_.order_slots : 0;
  driver_->attach(view_);
  return true;
}

}  // namespace depthwall
