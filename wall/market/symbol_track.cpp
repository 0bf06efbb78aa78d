#include "wall/market/symbol_track.hpp"

#include <utility>

#include "common/market/market_text.hpp"

namespace depthwall {
namespace {

constexpr std::size_t kUnrecordedMax = 1024;

std::vector<Level> resting_in(std::span<const Level> slots, Side side) {
  std::vector<Level> levels;
  levels.reserve(slots.size());
  std::ranges::copy_if(slots, std::back_inserter(levels), &Level::shares);
  if (levels.empty()) return levels;
  std::swap(levels[0], *std::ranges::min_element(
                           levels, [=](Price one, Price other) { return is_better(side, one, other); }, &Level::price));
  return levels;
}

bool are_same(const Bar& one, const Bar& other) {
  const auto key = [](const Bar& bar) {
    return std::tuple(bar.first_time, bar.last_time, bar.volume, bar.open, bar.high, bar.low, bar.close,
                      bar.is_approximate, bar.width);
  };
  return key(one) == key(other);
}

}  // namespace

// A book whose depth is still on its way is not an empty one.
State SymbolTrack::Part::state_on(const VenueInfo& venue) const {
  const State state = venue.state_of(own_state);
  return is_trusted(state) && !has_depth ? State::kRecovering : state;
}

bool SymbolTrack::has_depth(VenueInfos infos) const {
  for (std::size_t place = 0; place < infos.size(); ++place) {
    if (parts_[place].image != nullptr && !parts_[place].has_depth && is_trusted(infos[place].state)) return false;
  }
  return true;
}

// Nearly always only the last bar has changed.
void SymbolTrack::merge_bars_from(Nanos time) {
  for (const Part& part : parts_) {
    while (!part.bars.empty() && bars_.width < part.bars[0].width) bars_.widen();
  }
  const Nanos start = time / bars_.interval() * bars_.interval();
  while (bars_.count > 0 && bars_.bars[bars_.count - 1].first_time >= start) bars_.bars[--bars_.count] = {};
  for (const Part& part : parts_) {
    for (auto bar = std::ranges::lower_bound(part.bars, start, {}, &Bar::first_time); bar != part.bars.end(); ++bar)
      bars_.add(*bar);
  }
}

void SymbolTrack::read(Part& part, u32 depth) {
  const SymbolImage& symbol = *part.image;
  has_changed_ = true;
  part.changed_at = symbol.changed_at();
  part.has_depth = symbol.has_depth();
  part.own_state = part.has_twin ? State::kIncomplete : symbol.own_state();
  part.deepest.depth = symbol.wide_row != 0 ? kWideDepth : depth;
  for (const Side side : {kBid, kAsk}) {
    part.ladders[side] = symbol.ladder(side);
    part.deepest.sides[side] = symbol.wide_row != 0 ? resting_in(symbol.wide_slots(side), side) : part.ladders[side];
  }
  BarSeries series = symbol.bars();
  const std::span bars = std::span(series.bars).first(series.count);
  for (Bar& bar : bars) {
    bar.first_time += part.shift;
    bar.last_time += part.shift;
  }
  const auto [fresh, old] = std::ranges::mismatch(bars, part.bars, are_same);
  const Nanos from =
      std::min(fresh == bars.end() ? kNever : fresh->first_time, old == part.bars.end() ? kNever : old->first_time);
  if (from == kNever) return;
  part.bars.assign(bars.begin(), bars.end());
  merge_bars_from(from);
}

void SymbolTrack::load(PaneChoice choice, std::span<const VenueImage* const> images, VenueInfos infos) {
  choice_ = std::move(choice);
  parts_ = {};
  bars_ = {};
  has_changed_ = true;
  for (std::size_t place = 0; place < images.size(); ++place) {
    const auto found = images[place]->by_name().find(choice_.symbol);
    if (!has_place(choice_.venues, place) || found == images[place]->by_name().end()) continue;
    parts_[place] = {.image = found->second,
                     .shift = infos[place].shift,
                     .number = found->second->symbol,
                     .has_twin = images[place]->by_name().count(choice_.symbol) > 1};
    read(parts_[place], infos[place].depth);
  }
}

bool SymbolTrack::update(std::size_t place, u32 depth, const VenueChanges& changes, std::span<const Trade> unseen) {
  if (!has_place(choice_.venues, place)) return true;
  Part& part = parts_[place];
  const Name name = changes.symbols.empty() ? Name() : to_name(choice_.symbol);
  const bool is_current = std::ranges::none_of(changes.symbols, [&](const Listing& listing) {
    return listing.name == name && (part.image == nullptr || listing.symbol != part.number);
  });
  if (part.image == nullptr) return is_current;
  if (part.changed_at != part.image->changed_at() || part.has_depth != part.image->has_depth()) read(part, depth);
  add_trades(place, part.number, unseen);
  return is_current;
}

void SymbolTrack::add_trades(std::size_t place, u32 number, std::span<const Trade> trades) {
  for (Trade trade : trades) {
    if (trade.symbol != number) continue;
    trade.time += parts_[place].shift;
    tape_.add(trade);
    unrecorded_.push_back(trade);
  }
}

void SymbolTrack::follow_day(VenueInfos infos) {
  for (std::size_t place = 0; place < infos.size(); ++place) parts_[place].shift = infos[place].shift;
  const Date date = trading_date(infos, choice_.venues);
  const Nanos time = latest_time(infos, choice_.venues);
  const Nanos recorded = heat().newest * heat().interval;
  const bool is_other_day = (date != date_ && date_ != kNoDate) || is_dated(time) != is_dated_;
  date_ = date;
  is_dated_ = is_dated(time);
  // Books that start over for a snapshot or a standby go on from about the same time.
  if (!is_other_day && time + kMinute >= recorded) return;
  heat_.forget();
  tape_ = {};
  shown_tape_ = {};
  unrecorded_.clear();
  has_changed_ = true;
}

void SymbolTrack::record(VenueInfos infos, bool was_watching, bool lazily) {
  if (!has_depth(infos)) return heat_.advance(latest_time(infos, choice_.venues), false);
  u64 states = 0;
  std::array<HeatRecorder::Quoted, kMergedVenuesMax> books{};
  std::size_t count = 0;
  for (std::size_t place = 0; place < infos.size(); ++place) {
    if (parts_[place].image == nullptr) continue;
    const State state = parts_[place].state_on(infos[place]);
    states = states << 4 | static_cast<u64>(state);
    books[count++] = {&parts_[place].deepest, state};
  }
  const Nanos time = latest_time(infos, choice_.venues);
  const bool has_new_state = std::exchange(recorded_states_, states) != states;
  has_changed_ |= has_new_state || heat_.is_new_column(time);
  if (lazily && !has_new_state && !heat_.is_new_column(time) && unrecorded_.size() < kUnrecordedMax) return;

  heat_.advance(time, was_watching);
  for (const Trade& trade : unrecorded_) heat_.add_trade(trade);
  unrecorded_.clear();
  if (!std::exchange(has_changed_, false)) return;
  heat_.add_books(std::span(books).first(count), bars_.count == 0 ? 0 : bars_.last_sale().close);
}

void SymbolTrack::publish_tape(Nanos now, bool at_once) {
  if (now < tape_due_at_ && !at_once) return;
  shown_tape_ = tape_.tape();
  tape_due_at_ = now + kSecond;
}

void SymbolTrack::set_span(Nanos span) { heat_.set_span(span); }

void SymbolTrack::adopt(const Past& past) {
  heat_.adopt(past.heat);
  has_changed_ = true;
  tape_.adopt(past.tape);
  date_ = kNoDate;
  is_dated_ = is_dated(heat().newest * heat().interval);
}

}  // namespace depthwall
