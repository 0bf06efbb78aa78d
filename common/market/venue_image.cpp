#include "common/market/venue_image.hpp"

#include <algorithm>
#include <utility>

#include "common/market/in_groups.hpp"
#include "common/market/market_text.hpp"

namespace depthwall {

inline SymbolImage& VenueImage::symbol(u16 number) {
  if (number >= symbols_.size()) symbols_.resize(number + 1);
  if (!symbols_[number]) symbols_[number] = std::make_unique<SymbolImage>(number, *ladders_);
  return *symbols_[number];
}

BarSeries& VenueImage::bars_of(u16 number) {
  std::unique_ptr<BarSeries>& bars = symbol(number).bars;
  if (!bars) bars = std::make_unique<BarSeries>();
  return *bars;
}

void VenueImage::update(const SymbolUpdate& update) {
  SymbolImage& image = symbol(update.symbol);
  if (image.name.empty() && update.name[0] != 0) {
    image.name = text_of(update.name);
    by_name_.emplace(image.name, &image);
  }
  incomplete_symbols_ +=
      (update.own_state() == State::kIncomplete ? 1 : 0) - (image.own_state() == State::kIncomplete ? 1 : 0);
  image.channel = update.channel;
  image.channel_state = update.channel_state;
  image.halted = update.halted != 0;
  image.is_test = update.is_test != 0;
  image.incomplete = update.incomplete != 0;
}

void VenueImage::apply_group(std::span<const Trade> trades) {
  for (const Trade& trade : trades) __builtin_prefetch(&symbol(trade.symbol).bars);
  for (const Trade& trade : trades) __builtin_prefetch(&bars_of(trade.symbol));
  for (const Trade& trade : trades) {
    const BarSeries& series = bars_of(trade.symbol);
    const Bar& latest = series.bars[greater(series.count, 1U) - 1];
    __builtin_prefetch(&latest);
    __builtin_prefetch(&latest.turnover);
  }
  for (const Trade& trade : trades) {
    u64& volume = symbol(trade.symbol).volume;
    Turnover& turnover = symbol(trade.symbol).turnover;
    const Turnover value = Turnover{trade.shares} * static_cast<u64>(trade.price);
    if (trade.kind == TradeKind::kBreak) {
      bars_of(trade.symbol).withdraw(bar_of(trade));
      volume -= std::min(volume, trade.shares);
      turnover -= std::min(turnover, value);
    } else {
      bars_of(trade.symbol).add(bar_of(trade));
      volume += trade.shares;
      turnover += value;
    }
  }
}

void VenueImage::apply_group(std::span<const Notice> notices) {
  for (const Notice& notice : notices) __builtin_prefetch(&symbol(notice.symbol).imbalance);
  for (const Notice& notice : notices) {
    if (notice.kind == NoticeKind::kPriorClose) {
      symbol(notice.symbol).prior_close = notice.price;
    } else {
      symbol(notice.symbol).imbalance = notice;
    }
  }
}

void VenueImage::restate(const SymbolBar& entry) {
  BarSeries& series = bars_of(entry.symbol);
  while (series.width < entry.width) series.widen();
  if (const u32 at = series.place_of(entry.bar.first_time); at < series.count) {
    series.bars[at] = entry.bar;
  } else {
    series.add(entry.bar);
    symbol(entry.symbol).volume += entry.bar.volume;
  }
}

const BarSeries* VenueImage::find_bars(u16 number) const {
  return number < symbols_.size() && symbols_[number] ? symbols_[number]->bars.get() : nullptr;
}

void VenueImage::move_bars_to(Nanos time) {
  for (const std::unique_ptr<SymbolImage>& image : symbols_) {
    if (!image || !image->bars) continue;
    const BarSeries before = std::exchange(*image->bars, {});
    for (Bar bar : std::span(before.bars).first(before.count)) {
      bar.first_time = bar.last_time = time;
      image->bars->add(bar);
    }
  }
}

bool VenueImage::apply(const FrameRecords& records) {
  apply_soon(records);
  ladders_->settled();
  return ladders_->is_sound();
}

void VenueImage::apply_soon(const FrameRecords& records) {
  for (const SymbolUpdate& entry : records.symbols) update(entry);
  ladders_->add(records.deltas, info.depth);
  for (const SymbolTotal& total : records.totals) {
    symbol(total.symbol).turnover = Turnover{total.turnover_high} << 64 | total.turnover_low;
  }
  in_groups(records.trades, [&](std::span<const Trade> group) { apply_group(group); });
  for (const SymbolBar& entry : records.bars) restate(entry);
  in_groups(records.notices, [&](std::span<const Notice> group) { apply_group(group); });
  for (const Trade& trade : records.trades) {
    if (trade.kind == TradeKind::kCross) end_auction(symbol(trade.symbol).imbalance, trade);
  }
}

void VenueImage::clear() { *this = VenueImage(info); }

void VenueImage::clear_books() {
  ladders_ = std::make_unique<LadderQueue>();
  incomplete_symbols_ = 0;
  for (const std::unique_ptr<SymbolImage>& image : symbols_) {
    if (!image) continue;
    image->ladders_ = ladders_.get();
    image->halted = image->incomplete = false;
    image->channel_state = State::kLive;
  }
}

std::vector<LevelDelta> VenueImage::levels() const {
  const LadderStore& store = ladders_->settled();
  std::size_t count = 0;
  for (u32 number = 0; number < store.symbols_end(); ++number) {
    count += store.pair(number).ladder(kBid).size() + store.pair(number).ladder(kAsk).size();
  }
  std::vector<LevelDelta> deltas;
  deltas.reserve(count);
  for (u32 number = 0; number < store.symbols_end(); ++number) {
    for (const Side side : {kBid, kAsk}) {
      for (const Level& level : store.pair(number).ladder(side)) {
        deltas.push_back({level.price, level.shares, level.orders, static_cast<u16>(number), side, 0});
      }
    }
  }
  return deltas;
}

Bytes VenueImage::snapshot(FrameHeader header) const {
  std::vector<SymbolUpdate> symbols;
  std::vector<SymbolTotal> totals;
  std::vector<SymbolBar> bars;
  std::vector<Notice> notices;
  const LadderStore& store = ladders_->settled();
  for (u32 number = 0; number < std::max<std::size_t>(symbols_.size(), store.symbols_end()); ++number) {
    const SymbolImage unnamed(number, *ladders_);  // A symbol can have levels and nothing else.
    const SymbolImage* image = number < symbols_.size() && symbols_[number] ? symbols_[number].get() : &unnamed;
    if (image == &unnamed && store.pair(number).room == nullptr) continue;
    symbols.emplace_back(image->marks()).name = to_name(image->name);
    if (image->bars)
      totals.push_back({static_cast<u64>(image->turnover), static_cast<u64>(image->turnover >> 64), image->number});
    for (u32 i = 0; image->bars && i < image->bars->count; ++i) {
      bars.push_back({image->bars->bars[i], image->number, static_cast<u16>(image->bars->width), 0});
    }
    if (image->prior_close != 0) {
      notices.push_back({.price = image->prior_close, .kind = NoticeKind::kPriorClose, .symbol = image->number});
    }
    if (const std::optional<Notice>& imbalance = image->imbalance) notices.push_back(*imbalance);
  }
  header.kind = FrameKind::kSnapshot;
  return encode_frame(header, {symbols, levels(), {}, bars, notices, totals});
}

std::string VenueImage::name() const { return text_of(info.venue); }

State VenueImage::state_of(const SymbolImage& symbol) const { return info.state_of(symbol.own_state()); }

}  // namespace depthwall
