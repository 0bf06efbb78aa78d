#include "node/records/order_mirror.hpp"

#include <algorithm>

namespace depthwall::records {

using event_log::Event;
using event_log::EventKind;
using event_log::RestingOrder;

void OrderMirror::note(const RestingOrder& order, EventKind kind) {
  if (state_->symbol(order.symbol).is_wanted) symbols_[order.symbol].push_back({order, notes_++, kind});
}

void OrderMirror::take(std::span<const RestingOrder> listed) {
  for (const RestingOrder& order : listed) note(order, EventKind::kAdd);
}

void OrderMirror::follow(std::span<const Event> events, u64 messages_before) {
  for (const Event& event : events) {
    if (event.kind >= EventKind::kCancel && event.kind <= EventKind::kAdd) {
      note({event.id, event.price, messages_before + event.message + 1, static_cast<u32>(event.shares), event.symbol,
            event.side, event.channel},
           event.kind);
    }
    if (event.kind == EventKind::kClearSymbol) symbols_[event.symbol].clear();
    if (event.kind != EventKind::kClearChannel) continue;
    for (std::vector<Note>& notes : symbols_)
      std::erase_if(notes, [&](const Note& note) { return note.order.channel == event.channel; });
  }
}

// A change to an order that had yet to be listed is passed over, since the listing includes it.
void OrderMirror::play(std::vector<Note> notes, std::vector<RestingOrder>& orders) {
  std::ranges::sort(notes, {}, [](const Note& note) { return std::pair(note.order.id, note.turn); });
  const std::size_t first = orders.size();
  for (auto [said, turn, kind] : notes) {
    const bool rests = orders.size() > first && orders.back().id == said.id;
    if (!rests && kind == EventKind::kAdd) orders.push_back(said);
    if (!rests) continue;
    RestingOrder& order = orders.back();
    const bool is_same_level = order.price == said.price && order.side == said.side;
    if (kind == EventKind::kModify && event_log::keeps_its_place(is_same_level, order.shares, said.shares))
      said.place = order.place;
    if (kind == EventKind::kAdd || kind == EventKind::kModify) {
      order = said;
    } else {
      order.shares -= said.shares;
      if (order.shares == 0) orders.pop_back();
    }
  }
  std::ranges::sort(std::span(orders).subspan(first), {}, [](const RestingOrder& order) {
    return std::tuple(order.side, order.side == kBid ? -order.price : order.price, order.place);
  });
}

std::vector<RestingOrder> OrderMirror::samples() const {
  std::vector<RestingOrder> orders;
  for (const std::vector<Note>& notes : symbols_) {
    if (!notes.empty()) orders.push_back(notes.front().order);
  }
  return orders;
}

std::vector<RestingOrder> OrderMirror::finish(const exports::VenueState& names) && {
  std::vector<u32> numbers;
  for (u32 number = 0; number < kSymbolsMax; ++number) {
    if (!symbols_[number].empty()) numbers.push_back(number);
  }
  std::ranges::sort(numbers, {}, [&](u32 number) -> const std::string& { return names.name_of(number); });
  std::vector<RestingOrder> orders;
  orders.reserve(notes_);
  for (const u32 number : numbers) play(std::move(symbols_[number]), orders);
  return orders;
}

}  // namespace depthwall::records
