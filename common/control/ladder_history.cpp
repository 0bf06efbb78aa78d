#include "common/control/ladder_history.hpp"

#include <algorithm>
#include <bit>
#include <set>

#include "common/market/market_text.hpp"

namespace depthwall {
namespace {

// A signed price in millionths, a side, and shares to their nine leading bits, which is finer than any heatmap's
// colours.
static_assert(kMillionthsMax < Millionths{1} << 47);
u64 pack(Side side, const Level& level) {
  const u64 shift = std::max<int>(std::bit_width(level.shares), 9) - 9;
  return static_cast<u64>(to_millionths(level.price)) << 16 | u64{side} << 15 | shift << 9 | level.shares >> shift;
}

void unpack(u64 packed, control::History::Sample& sample) {
  control::Ladder& ladder = (packed >> 15 & 1) == kBid ? *sample.mutable_bids() : *sample.mutable_asks();
  ladder.add_prices(static_cast<Millionths>(packed) >> 16);
  ladder.add_shares((packed & 511) << (packed >> 9 & 63));
}

std::vector<std::string> busiest_of(const VenueImage& image) {
  std::vector<const SymbolImage*> symbols;
  symbols.reserve(image.by_name().size());
  for (const auto& [name, symbol] : image.by_name()) symbols.push_back(symbol);
  const auto end = symbols.begin() + static_cast<std::ptrdiff_t>(std::min(symbols.size(), LadderHistory::kBusiest));
  std::ranges::partial_sort(symbols, end, std::greater(),
                            [](const SymbolImage* symbol) { return without_sign(symbol->turnover()); });
  std::vector<std::string> names;
  std::transform(symbols.begin(), end, std::back_inserter(names),
                 [](const auto* symbol) { return text_of(symbol->name); });
  return names;
}

}  // namespace

// Books also start over for a snapshot or a standby, and those go on from about the same time.
bool LadderHistory::Venue::is_left_behind_by(const VenueInfo& info) const {
  return info.date != date || (info.epoch != epoch && info.time + kMinute < second * kSecond);
}

void LadderHistory::begin_round(const VenueImage& image, Venue& venue, Nanos now) {
  if (now >= venue.rank_at) {
    venue.busiest = busiest_of(image);
    if (!venue.busiest.empty()) venue.rank_every = std::min(2 * venue.rank_every, 16 * kSecond);
    venue.rank_at = venue.busiest.empty() ? now : now + venue.rank_every;
  }
  std::set<std::string> wanted(venue.busiest.begin(), venue.busiest.end());
  wanted.insert(asked_.begin(), asked_.end());
  std::erase_if(venue.pasts, [&](const auto& entry) { return !wanted.contains(entry.first); });
  venue.unsampled.assign(wanted.begin(), wanted.end());
  venue.second = image.info.time / kSecond;
  venue.round_began_at = now;
  for (const auto& [name, other] : venues_) wanted.insert(other.busiest.begin(), other.busiest.end());
  symbols_.assign(wanted.begin(), wanted.end());
}

// False while its depth is on its way.
bool LadderHistory::sample(const VenueImage& image, const std::string& symbol, Past& past) {
  const auto found = image.by_name().find(symbol);
  if (found == image.by_name().end()) return true;
  if (!found->second->has_depth()) return false;
  Sample fresh{std::max(past.until, image.info.time), image.state_of(*found->second)};
  for (const Side side : {kBid, kAsk}) {
    for (const Level& level : found->second->ladder(side)) fresh.levels.push_back(pack(side, level));
  }
  std::deque<Sample>& samples = past.samples;
  // A fast replay passes over seconds, and there is no knowing when in them the book changed.
  constexpr u64 kFewMessages = 256;
  if (!samples.empty() && fresh.time > past.until + 3 * kSecond && image.info.messages > past.messages + kFewMessages) {
    samples.push_back({past.until + kSecond, fresh.state});
  }
  past.until = fresh.time;
  past.messages = image.info.messages;
  if (!samples.empty() && samples.back().time / kSecond == fresh.time / kSecond) samples.pop_back();
  if (samples.empty() || samples.back().state != fresh.state || samples.back().levels != fresh.levels) {
    samples.push_back(std::move(fresh));
  }
  while (samples.size() > 1 && samples[1].time < past.until - kSpan) samples.pop_front();
  return true;
}

void LadderHistory::step(const Market& market, Nanos now) {
  constexpr int kSymbolsAtOnce = 4;
  for (const VenueImage* image : market.venues()) {
    Venue& venue = venues_[image->info.venue];
    if (venue.is_left_behind_by(image->info)) venue = {};
    venue.date = image->info.date;
    venue.epoch = image->info.epoch;
    if (venue.unsampled.empty() && venue.second != image->info.time / kSecond) begin_round(*image, venue, now);
    const bool is_overdue = now - venue.round_began_at > kSecond;
    for (int done = 0; !venue.unsampled.empty() && (is_overdue || done < kSymbolsAtOnce); ++done) {
      if (!sample(*image, venue.unsampled.back(), venue.pasts[venue.unsampled.back()]) && !is_overdue) break;
      venue.unsampled.pop_back();
    }
  }
}

void LadderHistory::fill(const std::string& symbol, control::History& history) {
  if (symbol.empty()) return;
  std::erase(asked_, symbol);
  if (asked_.size() == kAskedMax) asked_.pop_front();
  asked_.push_back(symbol);
  for (const auto& [name, venue] : venues_) {
    const auto past = venue.pasts.find(symbol);
    if (past == venue.pasts.end() || past->second.samples.empty()) continue;
    control::History::Venue& entry = *history.add_venues();
    entry.set_venue(text_of(name));
    entry.set_until_ns(past->second.until);
    for (const Sample& kept : past->second.samples) {
      control::History::Sample& sample = *entry.add_samples();
      sample.set_time_ns(kept.time);
      sample.set_state(std::string(name_of(kept.state)));
      for (const u64 level : kept.levels) unpack(level, sample);
    }
  }
}

}  // namespace depthwall
