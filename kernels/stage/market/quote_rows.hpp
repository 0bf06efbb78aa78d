// Reads the quote board's rows out of the mirrors, for each picture.
#pragma once

#include "kernels/stage/market/summary.hpp"
#include "kernels/stage/wall_state.hpp"

namespace depthwall::stage {

// Only the instruments in use are sent. Each has only venues that may be merged.
struct QuoteList {
  u32 count;
  u32 left_out;
  std::array<Instrument, kQuotesMax> instruments;
};

// As in a pane, a venue in doubt sets no price, nor does one that is halted beside a live one.
DW_HD QuoteRow quote_row(const Sources& sources, const Scene& scene, const Instrument& instrument) {
  QuoteRow row{.name = instrument.name, .venues = instrument.venues, .state = State::kClosed};
  u32 sound = 0;
  u32 halted = 0;
  bool is_live = false;
  for (u32 place = 0; row.venues >> place != 0; ++place) {
    if ((row.venues >> place & 1) == 0) continue;
    const VenueCaption& venue = scene.venues[place];
    const State own = instrument.states[place];
    const State state = is_trusted(venue.state) && own != State::kLive ? own : venue.state;
    row.state = more_urgent(row.state, state);
    row.time = greater(row.time, venue.time);
    row.partial_volume |= venue.partial_volume || !is_trusted(state);
    sound |= is_trusted(state) ? 1U << place : 0;
    halted |= state == State::kHalted ? 1U << place : 0;
    is_live |= state == State::kLive;
    add_day(row.day, sources[place], instrument.numbers[place]);
  }
  row.is_suspect = sound == 0;
  const Quote quote = merged_quote(sources, instrument, sound == 0 ? row.venues : sound & ~(is_live ? halted : 0));
  const Summary summary = summarise(sources, instrument, row.venues, row.time);
  row.best = quote.prices;
  row.shares = quote.shares;
  row.reference = summary.reference;
  row.is_from_first_trade = summary.reference_time != kNever;
  return row;
}

// The close of the latest bar, on any venue, that had begun by then.
DW_HD Price close_at(const Sources& sources, const Instrument& instrument, Nanos time, Sale worst) {
  Nanos latest = INT64_MIN;
  Price close = 0;
  for (u32 place = 0; instrument.venues >> place != 0; ++place) {
    if ((instrument.venues >> place & 1) == 0) continue;
    const Mirror::Deep* deep = sources[place].mirror->deep_of(instrument.numbers[place]);
    if (deep == nullptr) continue;
    u32 count = deep->bars_before(time + 1 - sources[place].shift);
    while (count > 0 && deep->bars[count - 1].sale > worst) --count;
    if (count == 0 || deep->bars[count - 1].last_time + sources[place].shift < latest) continue;
    latest = deep->bars[count - 1].last_time + sources[place].shift;
    close = deep->bars[count - 1].close;
  }
  return close;
}

// The board's tallies start at zero.
template <class Executor>
DW_HD void read_quotes(Executor& executor, const Sources& sources, const Scene& scene, const QuoteList& list,
                       QuoteBoard& board) {
  executor.each(list.count, [&](u32 place) {
    const QuoteRow& row = board.rows[place] = quote_row(sources, scene, list.instruments[place]);
    phase::raise(board.tallies.name_letters, Label().add_name(row.name).length);
    for (const Price price : {row.day.close, row.best[kBid], row.best[kAsk]})
      phase::raise(board.tallies.price_letters, listed_price(price).length);
    if (row.day.volume != 0) phase::add(board.tallies.traded, 1);
    if (row.day.volume != 0 && row.is_from_first_trade) phase::add(board.tallies.from_first_trade, 1);
  });
  once(executor, [&] {
    board.count = list.count;
    board.left_out = list.left_out;
  });
  executor.sync();
  executor.each(list.count * kSparkPoints, [&](u32 item) {
    QuoteRow& row = board.rows[item / kSparkPoints];
    if (row.day.volume == 0) return;
    const Nanos step = greater<Nanos>(row.time - row.day.first_time, 0) / (kSparkPoints - 1) + 1;
    row.closes[item % kSparkPoints] = close_at(sources, list.instruments[item / kSparkPoints],
                                               row.day.first_time + step * (item % kSparkPoints), row.day.sale);
  });
}

}  // namespace depthwall::stage
