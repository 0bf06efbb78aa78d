#include "wall/market/state_ages.hpp"

#include "kernels/stage/label.hpp"

namespace depthwall {

std::string format_age(Age age) {
  const stage::Label label = stage::Label().add_age(age.span).add(age.at_least ? "+" : "");
  return {label.letters.data(), label.length};
}

void StateAges::on_snapshot(const VenueInfo& info, Nanos now) {
  const Start start{info.worst_state(), now, false};
  Venue& venue = venues_.try_emplace(info.venue, Venue{start}).first->second;
  if (venue.start.state != start.state) venue.start = start;
  venue.snapshot_at = now;
  venue.symbols.clear();
}

void StateAges::on_update(const VenueInfo& info, std::span<const Listing> symbols, Nanos now) {
  Venue& venue = venues_.at(info.venue);
  if (venue.start.state != info.worst_state()) venue.start = {info.worst_state(), now, true};
  for (const Listing& symbol : symbols) {
    if (symbol.own_state() == State::kLive) {
      venue.symbols.erase(symbol.symbol);
      continue;
    }
    const Start start{symbol.own_state(), now, true};
    Start& known = venue.symbols.try_emplace(symbol.symbol, start).first->second;
    if (known.state != start.state) known = start;
  }
}

Age StateAges::of(const VenueInfo& venue, Nanos now) const { return venues_.at(venue.venue).start.age(now); }

Age StateAges::of(const VenueInfo& venue, u32 symbol, State state, Nanos now) const {
  if (state == venue.state) return of(venue, now);
  const Venue& known = venues_.at(venue.venue);
  const auto found = known.symbols.find(symbol);
  return (found == known.symbols.end() ? Start{state, known.snapshot_at, false} : found->second).age(now);
}

}  // namespace depthwall
