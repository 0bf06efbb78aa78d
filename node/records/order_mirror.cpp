#include "node/records/order_mirror.hpp"

#include <algorithm>

namespace depthwall::records {

using event_log::Event;
using event_log::EventKind;
using event_log::RestingOrder;

void OrderMirror::take(std::span<const RestingOrder> listed) {
  for (const RestingOrder& order : listed) {
    if (state_.symbol(order.symbol).is_wanted) symbols_[order.symbol][order.id] = order;
  }
}

void OrderMirror::change(const Event& event, u64 place) {
  Orders& orders = symbols_[event.symbol];
  const RestingOrder said{event.id,     event.price, place,        static_cast<u32>(event.shares),
                          event.symbol, event.side,  event.channel};
  if (event.kind == EventKind::kAdd) return take({&said, 1});
  const auto found = orders.find(event.id);
  if (found == orders.end()) return;
  RestingOrder& order = found->second;
  if (event.kind == EventKind::kModify) {
    const bool is_same_level = order.price == said.price && order.side == said.side;
    if (event_log::keeps_its_place(is_same_level, order.shares, said.shares)) place = order.place;
    order = said;
    order.place = place;
  } else if ((order.shares -= said.shares) == 0) {
    orders.erase(found);
  }
}

void OrderMirror::follow(std::span<const Event> events, u64 messages_before) {
  for (const Event& event : events) {
    if (event.kind >= EventKind::kCancel && event.kind <= EventKind::kAdd)
      change(event, messages_before + event.message + 1);
    if (event.kind == EventKind::kClearSymbol) symbols_[event.symbol].clear();
    if (event.kind != EventKind::kClearChannel) continue;
    for (Orders& orders : symbols_)
      std::erase_if(orders, [&](const auto& entry) { return entry.second.channel == event.channel; });
  }
}

std::vector<RestingOrder> OrderMirror::sorted() {
  std::vector<u32> numbers;
  for (u32 number = 0; number < kSymbolsMax; ++number) {
    if (!symbols_[number].empty()) numbers.push_back(number);
  }
  std::ranges::sort(numbers, {}, [&](u32 number) -> const std::string& { return state_.name_of(number); });
  std::vector<RestingOrder> all;
  for (const u32 number : numbers) {
    const std::size_t first = all.size();
    for (const auto& [id, order] : symbols_[number]) all.push_back(order);
    std::ranges::sort(std::span(all).subspan(first), {}, [](const RestingOrder& order) {
      return std::tuple(order.side, order.side == kBid ? -order.price : order.price, order.place);
    });
  }
  return all;
}

}  // namespace depthwall::records
