#include "node/trade_ledger.hpp"

#include <algorithm>
#include <utility>

namespace depthwall {
namespace {

constexpr u64 kBuckets = 1'048'573;  // A prime, since ids often advance in strides.
constexpr u32 kProbesMax = 256;      // So that ids which collide cannot hold up the feed.

}  // namespace

TradeLedger::TradeLedger(Feed feed, u32 remembered)
    : feed_(feed),
      remembered_(remembered),
      entries_(Buffer::of<Entry>({}, Placement::kPinned, remembered)),
      buckets_(Buffer::of<u64>({}, Placement::kPinned, kBuckets)),
      by_symbol_(Buffer::of<u64>({}, Placement::kPinned, kSymbolsMax)) {}

bool TradeLedger::begin_at(Nanos session_start) {
  const bool is_first = std::exchange(start_, session_start) == 0 && session_start != 0;
  if (!is_first || count_ == 0) return false;
  for (u64 number = count_; holds(number); --number) entry(number).time = start_;
  if (forgotten_until_ >= 0) forgotten_until_ = start_;
  return true;
}

u64& TradeLedger::bucket_of(const Trade& trade) {
  const bool numbers_by_symbol = has_context(feed_) && always_names_symbol(feed_);
  return buckets_.as<u64>()[(trade.id + (numbers_by_symbol ? scramble(trade.symbol) : 0)) % kBuckets];
}

void TradeLedger::remember(Trade& trade) {
  // An offset that came before its second lies just after a midnight.
  if (trade.time < start_ && (is_dated(trade.time) != is_dated(start_) || new_york_time_of_day(trade.time) < kSecond))
    trade.time = start_;
  Entry& newest = entry(++count_);
  if (count_ > remembered_) forgotten_until_ = std::max(forgotten_until_, newest.time);
  const auto link = [&](u64& latest) {
    return static_cast<u32>(std::min<u64>(count_ - std::exchange(latest, count_), remembered_));
  };
  newest = {trade.id,
            trade.time,
            trade.price,
            trade.shares,
            link(bucket_of(trade)),
            link(by_symbol_.as<u64>()[trade.symbol]),
            trade.symbol,
            trade.channel,
            trade.conditions};
}

TradeLedger::Entry* TradeLedger::find(const Trade& broken) {
  u64 number = bucket_of(broken);
  for (u32 probes = 0; probes < kProbesMax && holds(number); ++probes, number -= entry(number).same_bucket) {
    Entry& known = entry(number);
    const bool is_own = always_names_symbol(feed_) ? known.symbol == broken.symbol : known.channel == broken.channel;
    if (is_own && known.id == broken.id && known.shares != 0) return &known;
  }
  return nullptr;
}

// Pillar corrects a cross by saying how many shares stand. The tape gets the difference, as a break or a further cross.
void TradeLedger::match(Trade& broken) {
  const u64 standing = corrects_crosses(feed_) ? broken.shares : 0;
  Entry* known = find(broken);
  if (known == nullptr) {
    missed_a_break_ = true;
    if (always_names_symbol(feed_)) unmatched_.insert(broken.symbol);
    broken.shares = 0;
    return;
  }
  const u64 before = std::exchange(known->shares, standing);
  broken.symbol = known->symbol;
  broken.time = known->time;
  broken.price = known->price;
  broken.conditions = known->conditions;
  broken.shares = std::max(before, standing) - std::min(before, standing);
  if (standing > before) broken.kind = TradeKind::kCross;
  breaks_.push_back(broken);
}

std::span<const Trade> TradeLedger::record(std::span<const Trade> trades, u64 channels_left_out) {
  breaks_.clear();
  unmatched_.clear();
  tape_.assign(trades.begin(), trades.end());
  if (channels_left_out != 0)
    std::erase_if(tape_, [&](const Trade& trade) { return includes_channel(channels_left_out, trade.channel); });
  std::ranges::sort(tape_, {}, [](const Trade& trade) { return u64{trade.channel} << 58 ^ trade.sequence; });
  for (Trade& trade : tape_) {
    if (trade.kind == TradeKind::kBreak) {
      match(trade);
    } else if (trade.shares != 0) {
      remember(trade);
    }
  }
  std::erase_if(tape_, [](const Trade& trade) { return trade.shares == 0; });
  return tape_;
}

// The bar's volume is exact, so it tells when all of its trades have been found.
std::optional<Bar> TradeLedger::rebuild(u16 symbol, const BarSeries& series, const Bar& bar) {
  const Nanos start = series.column_of(bar) * series.interval();
  const Nanos end = start + series.interval();
  std::optional<Bar> later;
  for (u64 number = by_symbol_.as<u64>()[symbol]; holds(number); number -= entry(number).same_symbol) {
    const Entry& known = entry(number);
    if (known.shares == 0 || known.time < start || known.time >= end) continue;
    Bar whole =
        bar_of({.time = known.time, .price = known.price, .shares = known.shares, .conditions = known.conditions});
    if (later) absorb(whole, *later);
    if (whole.volume == bar.volume) return whole;
    later = whole;
  }
  return {};
}

std::span<const SymbolBar> TradeLedger::restate_bars(const VenueImage& image, u64 incomplete_channels) {
  restated_.clear();
  for (const u16 symbol : unmatched_) {
    const BarSeries* series = image.find_bars(symbol);
    for (u32 i = 0; series != nullptr && i < series->count && series->bars[i].first_time <= forgotten_until_; ++i) {
      if (series->bars[i].is_approximate != 0) continue;
      restated_.push_back({series->bars[i], symbol, static_cast<u16>(series->width), 0});
      restated_.back().bar.is_approximate = 1;
    }
  }
  std::set<std::pair<u16, u32>> done;
  for (const Trade& broken : breaks_) {
    const BarSeries* series = image.find_bars(broken.symbol);
    if (series == nullptr) continue;
    const u32 place = series->place_of(broken.time);
    if (place == series->count || !done.emplace(broken.symbol, place).second) continue;
    if (const std::optional<Bar> bar = rebuild(broken.symbol, *series, series->bars[place]))
      restated_.push_back({*bar, broken.symbol, static_cast<u16>(series->width), 0});
  }
  if (names_sessions(feed_) || incomplete_channels == 0) return restated_;
  for (const Trade& trade : tape_) {
    const BarSeries* series =
        includes_channel(incomplete_channels, trade.channel) ? image.find_bars(trade.symbol) : nullptr;
    const u32 place = series == nullptr ? 0 : series->place_of(trade.time);
    if (series == nullptr || place == series->count || series->bars[place].is_approximate != 0) continue;
    if (!done.emplace(trade.symbol, place).second) continue;
    has_suspect_trades_ = true;
    restated_.push_back({series->bars[place], trade.symbol, static_cast<u16>(series->width), 0});
    restated_.back().bar.is_approximate = 1;
  }
  return restated_;
}

}  // namespace depthwall
