#include "wall/state_ages.hpp"

#include <fmt/core.h>

namespace depthwall {

std::string format_age(Age age) {
  const auto [unit, letter] = age.span < 100 * kSecond   ? std::pair(kSecond, 's')
                              : age.span < 100 * kMinute ? std::pair(kMinute, 'm')
                                                         : std::pair(kHour, 'h');
  return fmt::format("{}{}{}", age.span / unit, letter, age.at_least ? "+" : "");
}

void StateAges::on_snapshot(const VenueImage& image, Nanos now) {
  const Start start{image.info.state, now, false};
  Venue& venue = venues_.try_emplace(image.info.venue, Venue{start}).first->second;
  if (venue.start.state != start.state) venue.start = start;
  venue.snapshot_at = now;
  venue.symbols.clear();
}

void StateAges::on_update(const VenueImage& image, std::span<const SymbolUpdate> symbols, Nanos now) {
  Venue& venue = venues_.at(image.info.venue);
  if (venue.start.state != image.info.state) venue.start = {image.info.state, now, true};
  for (const SymbolUpdate& symbol : symbols) {
    if (symbol.incomplete == 0 && symbol.halted == 0) {
      venue.symbols.erase(symbol.symbol);
      continue;
    }
    const Start start{symbol.incomplete != 0 ? State::kIncomplete : State::kHalted, now, true};
    Start& known = venue.symbols.try_emplace(symbol.symbol, start).first->second;
    if (known.state != start.state) known = start;
  }
}

Age StateAges::of(const VenueImage& venue, Nanos now) const { return venues_.at(venue.info.venue).start.age(now); }

Age StateAges::of(const VenueImage& venue, const SymbolImage& symbol, Nanos now) const {
  const State state = venue.state_of(symbol);
  if (state == venue.info.state) return of(venue, now);
  const Venue& known = venues_.at(venue.info.venue);
  const auto found = known.symbols.find(symbol.number);
  return (found == known.symbols.end() ? Start{state, known.snapshot_at, false} : found->second).age(now);
}

}  // namespace depthwall
