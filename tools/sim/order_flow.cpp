#include "tools/sim/order_flow.hpp"

#include <algorithm>
#include <utility>

#include "tools/sim/fair_price.hpp"

namespace depthwall::sim {
namespace {

constexpr std::array<WirePrice, 2> kStubPrices{1, 1'999'999'900};
constexpr u32 kNearTicks = 10;
constexpr u32 kAll = UINT32_MAX;

}  // namespace

OrderFlow::OrderFlow(const Settings& settings)
    : settings_(settings), random_(settings.market_seed, settings.venue << 32 | settings.symbol) {}

// Like Nasdaq's: unique, not rising in time order, and alike modulo 4 within a symbol.
u64 OrderFlow::order_id(u64 number) const { return ((number ^ 0x2A5) + 1) * 4 + settings_.symbol % 4; }

// Makers see two seconds ahead and pull quotes in time, so that venues seldom cross one another.
void OrderFlow::follow_fair_price(Nanos time) {
  constexpr Nanos kStep = 250 * kMillisecond;
  if (time < priced_until_) return;
  priced_until_ = (time / kStep + 1) * kStep;
  const WirePrice now = fair_price(settings_.market_seed, settings_.symbol, priced_until_);
  const WirePrice soon = fair_price(settings_.market_seed, settings_.symbol, priced_until_ + 2 * kSecond);
  touch_ = {(std::min(now, soon) - 10) / kCent * kCent, ((std::max(now, soon) + 10) / kCent + 1) * kCent};
}

std::optional<Side> OrderFlow::exposed_side() const {
  for (const Side side : {kBid, kAsk}) {
    if (!book_.orders(side).empty() && is_better(side, book_.orders(side).back().price, touch_[side])) return side;
  }
  return {};
}

u32 OrderFlow::ticks_away() {
  const u32 roll = random_.below(100);
  if (roll < 47) return 0;
  if (roll < 77) return 1 + random_.below(kNearTicks - 1);
  return roll < 97 ? random_.spread(kNearTicks, 6) : random_.spread(1000, 2);
}

u32 OrderFlow::order_size() {
  if (random_.chance(15)) return 1 + random_.below(99);
  return 100 * (random_.chance(2) ? random_.spread(8, 3) : random_.spread(1, 2));
}

// Makers post only: a quote that would cross is moved back to rest.
WirePrice OrderFlow::quote(Side side, u32 ticks_away) {
  const std::vector<Resting>& others = book_.orders(opposite(side));
  if (side == kAsk)
    return std::max(touch_[kAsk], others.empty() ? 0 : others.back().price / kCent * kCent + kCent) +
           ticks_away * kCent;
  const WirePrice best = others.empty() ? touch_[kBid] : std::min(touch_[kBid], others.back().price - kCent);
  return best - ticks_away % (best / kCent) * kCent;
}

void OrderFlow::add(Event& event, Side side, u64 number) {
  const bool is_stub = stubs_ < 2 && settings_.symbol % 4 != 3;
  if (is_stub) side = static_cast<Side>(stubs_++);
  const u32 away = ticks_away();
  event.kind = EventKind::kAdd;
  event.side = side;
  event.given = {order_id(number), is_stub ? kStubPrices[side] : quote(side, away), order_size()};
  book_.rest(side, event.given);
  if (is_stub || away >= kNearTicks) return;
  if (recent_.size() == 8) recent_.erase(recent_.begin());
  recent_.push_back({side, event.given});
}

// Most orders near the touch are pulled soon after they were placed; the rest live long.
std::optional<OrderFlow::Place> OrderFlow::pick_order() {
  if (const std::optional<Side> side = exposed_side()) return Place{*side, book_.orders(*side).size() - 1};
  if (!recent_.empty() && random_.chance(55)) {
    const Handle handle = recent_.back();
    recent_.pop_back();
    if (const auto index = book_.find(handle.side, handle.order)) return Place{handle.side, *index};
  }
  const std::size_t bids = book_.orders(kBid).size();
  const std::size_t all = bids + book_.orders(kAsk).size();
  const std::size_t pick = random_.below(all);
  const Place place = pick < bids ? Place{kBid, pick} : Place{kAsk, pick - bids};
  if (all == 0 || book_.orders(place.side)[place.index].price == kStubPrices[place.side]) return {};
  return place;
}

void OrderFlow::amend(Event& event, EventKind kind, const Place& place, u64 number) {
  const u32 shares = book_.orders(place.side)[place.index].shares;
  if (kind == EventKind::kCancel && shares < 2) kind = EventKind::kDelete;
  event.side = place.side;
  event.taken = book_.take(place.side, place.index, kind == EventKind::kCancel ? shares / 2 : kAll);
  if (kind == EventKind::kCancel) event.given.shares = shares - event.taken.shares;
  if (kind == EventKind::kReplace) add(event, place.side, number);
  event.kind = kind;
}

void OrderFlow::start_taking() {
  const Side resting = exposed_side().value_or(static_cast<Side>(random_.below(2)));
  const WirePrice reach = random_.below(3) * kCent;
  taker_ = {opposite(resting), {0, resting == kBid ? touch_[kBid] - reach : touch_[kAsk] + reach, order_size()}};
}

// One fill of the taker's order. What the book cannot fill is cancelled.
bool OrderFlow::take(Event& event, u64 number) {
  const std::optional<Resting> fill = book_.match(taker_.side, taker_.order.price, taker_.order.shares);
  taker_.order.shares = fill ? taker_.order.shares - fill->shares : 0;
  if (!fill) return false;
  event.kind = EventKind::kExecute;
  event.side = opposite(taker_.side);
  event.taken = *fill;
  event.given = {order_id(number), fill->price, fill->shares};
  return true;
}

// One order is replaced again and again, a little behind the touch, where it is seldom filled.
void OrderFlow::extend_chain(Event& event, u64 number) {
  const std::optional<std::size_t> index = book_.find(chain_.side, chain_.order);
  if (index) event.taken = book_.take(chain_.side, *index, kAll);
  if (!index) chain_.side = static_cast<Side>(random_.below(2));
  chain_.order = {order_id(number), quote(chain_.side, 3 + random_.below(6)), order_size()};
  book_.rest(chain_.side, chain_.order);
  event.kind = index ? EventKind::kReplace : EventKind::kAdd;
  event.side = chain_.side;
  event.given = chain_.order;
}

EventKind OrderFlow::choose_kind() {
  const Mix& mix = settings_.mix;
  u32 roll = random_.below(1000);
  const auto falls_in = [&](u32 share) { return std::exchange(roll, roll - share) < share; };
  if (falls_in(mix.add + mix.remove)) {
    // Leaning toward the book's usual size keeps it full all day.
    const std::size_t resting = book_.orders(kBid).size() + book_.orders(kAsk).size();
    const bool adds = random_.chance(resting < settings_.resting_orders ? 65 : 35) && !exposed_side();
    return adds ? EventKind::kAdd : EventKind::kDelete;
  }
  if (falls_in(mix.replace)) return EventKind::kReplace;
  if (falls_in(mix.cancel)) return EventKind::kCancel;
  if (falls_in(mix.hidden)) return EventKind::kHiddenTrade;
  // A taker makes more than one fill on average.
  return falls_in(mix.execute * 2 / 3) ? EventKind::kExecute : EventKind::kImbalance;
}

void OrderFlow::play(Event& event, u64 number) {
  follow_fair_price(event.time);
  const auto side = static_cast<Side>(random_.below(2));
  if (event.kind != EventKind::kAdd) {
    if (take(event, number)) return;
    if (settings_.chains_replaces && random_.chance(50)) {
      extend_chain(event, number);
      return;
    }
    event.kind = choose_kind();
  }
  if (event.kind == EventKind::kImbalance) return;
  if (event.kind == EventKind::kHiddenTrade) {
    event.given = {order_id(number), touch_[side], order_size()};
    return;
  }
  if (event.kind == EventKind::kExecute) {
    start_taking();
    if (take(event, number)) return;
  } else if (event.kind != EventKind::kAdd) {
    if (const std::optional<Place> place = pick_order()) {
      amend(event, event.kind, *place, number);
      return;
    }
  }
  add(event, side, number);
}

}  // namespace depthwall::sim
