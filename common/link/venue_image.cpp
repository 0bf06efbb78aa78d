#include "common/link/venue_image.hpp"

#include <algorithm>

#include "common/core/ladder.hpp"
#include "common/core/text.hpp"

namespace depthwall {

SymbolImage& VenueImage::symbol(u16 number) {
  if (number >= symbols_.size()) symbols_.resize(number + 1);
  if (!symbols_[number]) symbols_[number] = std::make_unique<SymbolImage>(SymbolImage{.number = number});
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
  incomplete_symbols_ += (update.incomplete != 0 ? 1 : 0) - (image.incomplete ? 1 : 0);
  image.halted = update.halted != 0;
  image.incomplete = update.incomplete != 0;
}

bool VenueImage::update(const LevelDelta& delta) {
  SymbolImage& image = symbol(delta.symbol);
  const std::span<const Level> ladder = image.ladder(delta.side);
  if (const auto old = std::ranges::find(ladder, delta.price, &Level::price); old != ladder.end()) {
    checksum_ -= level_checksum(delta.symbol, delta.side, *old);
  }
  if (delta.shares != 0)
    checksum_ += level_checksum(delta.symbol, delta.side, {delta.price, delta.shares, delta.orders, 0});
  std::vector<Level>& storage = image.storage[delta.side];
  storage.resize(info.depth);
  return apply_to_ladder(storage.data(), image.counts[delta.side], info.depth, delta);
}

bool VenueImage::apply(const FrameRecords& records) {
  bool fitted = true;
  for (const SymbolUpdate& entry : records.symbols) update(entry);
  for (const LevelDelta& delta : records.deltas) fitted &= update(delta);
  for (const SymbolBar& entry : records.bars) {
    BarSeries& bars = bars_of(entry.symbol);
    while (bars.width < entry.width) bars.widen();
    bars.add(entry.bar);
    symbol(entry.symbol).volume += entry.bar.volume;
  }
  for (const Trade& trade : records.trades) {
    u64& volume = symbol(trade.symbol).volume;
    if (trade.kind == TradeKind::kBreak) {
      bars_of(trade.symbol).withdraw(bar_of(trade));
      volume -= std::min(volume, trade.shares);
    } else {
      bars_of(trade.symbol).add(bar_of(trade));
      volume += trade.shares;
    }
  }
  for (const Notice& notice : records.notices) {
    if (notice.kind == NoticeKind::kPriorClose) {
      symbol(notice.symbol).prior_close = notice.price;
    } else {
      symbol(notice.symbol).imbalance = notice;
    }
  }
  return fitted;
}

void VenueImage::clear() { *this = VenueImage(info); }

Bytes VenueImage::snapshot(FrameHeader header, u16 version) const {
  std::vector<SymbolUpdate> symbols;
  std::vector<LevelDelta> deltas;
  std::vector<SymbolBar> bars;
  std::vector<Notice> notices;
  for (const auto& image : symbols_) {
    if (!image) continue;
    symbols.push_back(
        {to_name(image->name), image->number, static_cast<u8>(image->halted), static_cast<u8>(image->incomplete), 0});
    for (const Side side : {kBid, kAsk}) {
      for (const Level& level : image->ladder(side)) {
        deltas.push_back({level.price, level.shares, level.orders, image->number, side, 0});
      }
    }
    for (u32 i = 0; image->bars && i < image->bars->count; ++i) {
      bars.push_back({image->bars->bars[i], image->number, static_cast<u16>(image->bars->width), 0});
    }
    if (image->prior_close != 0) {
      notices.push_back({.price = image->prior_close, .kind = NoticeKind::kPriorClose, .symbol = image->number});
    }
    if (image->imbalance) notices.push_back(*image->imbalance);
  }
  header.kind = FrameKind::kSnapshot;
  return encode_frame(header, {symbols, deltas, {}, bars, notices}, version);
}

std::string VenueImage::name() const { return text_of(info.venue); }

State VenueImage::state_of(const SymbolImage& symbol) const {
  if (!is_trusted(info.state)) return info.state;
  if (symbol.incomplete) return State::kIncomplete;
  return symbol.halted ? State::kHalted : info.state;
}

}  // namespace depthwall
