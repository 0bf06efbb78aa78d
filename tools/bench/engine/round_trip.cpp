#include "tools/bench/engine/round_trip.hpp"

#include <ranges>
#include <unordered_map>

#include "common/base/parallel.hpp"

namespace depthwall::bench {
namespace {

using sim::Event;
using sim::EventKind;

constexpr u64 kFirstSpareId = u64{1} << 48;  // Above every id of the simulator's.
constexpr std::size_t kNodeBatchMessages = 1 << 20;

bool gives_order(EventKind kind) { return kind == EventKind::kAdd || kind == EventKind::kReplace; }

bool takes_shares(EventKind kind) {
  return kind == EventKind::kDelete || kind == EventKind::kReplace || kind == EventKind::kExecute ||
         kind == EventKind::kCancel;
}

}  // namespace

RoundTrip::RoundTrip(std::span<const Event> events, std::size_t opening, u32 symbols)
    : events_(events), opening_(opening), undoings_(events.size() - opening) {
  std::vector<std::vector<u32>> turns(symbols);
  for (u32 i = 0; i < events.size(); ++i) turns[events[i].symbol].push_back(i);
  for_each_in_parallel(symbols, usable_cores(), [&](std::size_t symbol) { plan_undoing(turns[symbol]); });
}

// An order that gets shares back comes back under a spare id, until it is as it was in the opening.
void RoundTrip::plan_undoing(std::span<const u32> turns) {
  struct Order {
    u64 present_id;
    u32 shares;
    u32 takings;
    bool from_opening;
  };
  std::unordered_map<u64, Order> orders(turns.size());
  for (const u32 turn : turns) {
    const Event& event = events_[turn];
    if (gives_order(event.kind)) orders[event.given.id] = {event.given.id, event.given.shares, 0, turn < opening_};
    if (!takes_shares(event.kind)) continue;
    Order& order = orders.at(event.taken.id);
    order.shares -= event.taken.shares;
    ++order.takings;
  }
  for (const u32 turn : std::views::reverse(turns)) {
    if (turn < opening_) return;
    const Event& event = events_[turn];
    Swap& undoing = undoings_[turn - opening_];
    if (gives_order(event.kind)) undoing.removed = orders.at(event.given.id).present_id;
    if (!takes_shares(event.kind)) continue;
    Order& order = orders.at(event.taken.id);
    if (order.shares != 0) undoing.removed = order.present_id;
    order.shares += event.taken.shares;
    order.present_id = --order.takings == 0 && order.from_opening ? event.taken.id : kFirstSpareId + turn;
    undoing.added = {order.present_id, event.taken.price, order.shares};
  }
}

// Near either end of the stretch, a replace could bring back an id that left in the same batch. No exchange does that,
// and the engine would take its slow path, so there a delete and an add stand in.
void RoundTrip::emit_swap(std::size_t place, const Swap& swap, const Emit& emit) const {
  const std::size_t margin = std::min(kNodeBatchMessages / 2, undoings_.size() / 4);
  Event event = events_[opening_ + place];
  event.taken.id = swap.removed;
  event.given = swap.added;
  if (event.kind == EventKind::kReplace && place >= margin && place + margin < undoings_.size()) {
    emit(event);
    return;
  }
  event.kind = EventKind::kDelete;
  if (swap.removed != 0) emit(event);
  event.kind = EventKind::kAdd;
  if (swap.added.id != 0) emit(event);
}

void RoundTrip::go_out(const Emit& emit) const {
  for (std::size_t place = 0; place < undoings_.size(); ++place) {
    const Event& event = events_[opening_ + place];
    if (event.kind == EventKind::kReplace) {
      emit_swap(place, {event.taken.id, event.given}, emit);
    } else {
      emit(event);
    }
  }
}

void RoundTrip::come_back(const Emit& emit) const {
  for (std::size_t place = undoings_.size(); place-- > 0;) {
    emit_swap(place, undoings_[place], emit);
    Event event = events_[opening_ + place];
    if (event.kind == EventKind::kExecute) event.kind = EventKind::kHiddenTrade;
    if (!gives_order(event.kind) && !takes_shares(event.kind)) emit(event);
  }
}

}  // namespace depthwall::bench
