#include "wall/market/symbol_track.hpp"

#include <utility>

#include "common/market/ladder.hpp"
#include "common/market/market_text.hpp"

namespace depthwall {
namespace {

constexpr std::size_t kUnrecordedMax = 1024;

template <class Record>
bool has_any_of(std::span<const Record> records, u16 symbol) {
  return std::ranges::find(records, symbol, &Record::symbol) != records.end();
}

BarSeries shifted(BarSeries series, Nanos shift) {
  for (Bar& bar : std::span(series.bars).first(series.count)) {
    bar.first_time += shift;
    bar.last_time += shift;
  }
  return series;
}

}  // namespace

State SymbolTrack::Part::state_on(const VenueInfo& venue) const { return venue.state_of(own_state); }

void SymbolTrack::Part::read_state() { own_state = has_twin ? State::kIncomplete : image->own_state(); }

void SymbolTrack::load(PaneChoice choice, std::span<const VenueImage* const> images, VenueInfos infos) {
  choice_ = std::move(choice);
  parts_ = {};
  bars_ = {};
  has_changed_ = true;
  for (std::size_t place = 0; place < images.size(); ++place) {
    const auto found = images[place]->by_name().find(choice_.symbol);
    if (!has_place(choice_.venues, place) || found == images[place]->by_name().end()) continue;
    const SymbolImage& symbol = *found->second;
    parts_[place] = {.image = &symbol,
                     .shift = infos[place].shift,
                     .number = symbol.number,
                     .has_twin = images[place]->by_name().count(symbol.name) > 1};
    parts_[place].read_state();
    for (const Side side : {kBid, kAsk})
      parts_[place].ladders[side].assign(symbol.ladder(side).begin(), symbol.ladder(side).end());
    if (symbol.bars) bars_.merge(shifted(*symbol.bars, infos[place].shift));
  }
}

void SymbolTrack::apply(std::size_t place, const LevelDelta& delta) {
  std::vector<Level>& ladder = parts_[place].ladders[delta.side];
  auto count = static_cast<u32>(ladder.size());
  ladder.emplace_back();
  apply_to_ladder(ladder.data(), count, std::min(count + 1, kDepthMax), delta);
  ladder.resize(count);
  has_changed_ = true;
}

bool SymbolTrack::update(std::size_t place, const FrameRecords& records, std::span<const Trade> unseen) {
  if (!has_place(choice_.venues, place)) return true;
  Part& part = parts_[place];
  const Name name = records.symbols.empty() ? Name() : to_name(choice_.symbol);
  bool is_current = std::ranges::none_of(records.symbols, [&](const SymbolUpdate& update) {
    return update.name == name && (part.image == nullptr || update.symbol != part.number);
  });
  if (part.image == nullptr) return is_current;
  part.read_state();
  is_current &= !has_any_of(records.bars, part.number);
  for (Trade trade : records.trades) {
    if (trade.symbol != part.number) continue;
    trade.time += part.shift;
    if (trade.kind == TradeKind::kBreak) {
      is_current = false;
    } else {
      bars_.add(bar_of(trade));
    }
  }
  for (Trade trade : unseen) {
    if (trade.symbol != part.number) continue;
    trade.time += part.shift;
    tape_.add(trade);
    unrecorded_.push_back(trade);
  }
  return is_current;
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
  u64 states = 0;
  std::array<HeatRecorder::Quoted, kMergedVenuesMax> books{};
  std::size_t count = 0;
  for (std::size_t place = 0; place < infos.size(); ++place) {
    if (parts_[place].image == nullptr) continue;
    const State state = parts_[place].state_on(infos[place]);
    states = states << 4 | static_cast<u64>(state);
    books[count++] = {&parts_[place].ladders, state};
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
