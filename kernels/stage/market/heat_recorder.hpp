// Writes a symbol's heat history, from samples of its books.
#pragma once

#include <cstddef>

#include "common/market/ladder_merge.hpp"
#include "kernels/stage/label.hpp"
#include "kernels/stage/market/heat_dots.hpp"
#include "kernels/stage/market/summary.hpp"

namespace depthwall::stage {

// One venue's book, as far as it is known.
struct HeatBook {
  std::array<const Level*, 2> slots;  // In no order, and with empty ones among them.
  std::array<u32, 2> counts;
  u32 depth;  // A side with this many levels may have more beyond them.
};

// Where the kernel finds one.
struct VenueBook {
  Source source;
  u32 symbol;
  u32 wide_row;
};

// Its depth must be kept.
DW_HD HeatBook heat_book_of(const VenueBook& book) {
  const Mirror& mirror = *book.source.mirror;
  const bool is_wide = book.wide_row != 0;
  const Level* bids =
      is_wide ? mirror.wide[book.wide_row - 1].levels.data() : mirror.deep_of(book.symbol)->levels.data();
  const u32 depth = is_wide ? kWideDepth : mirror.depth;
  return {{bids, bids + (is_wide ? kWideDepth : mirror.side_slots)}, {depth, depth}, depth};
}

// Of the venues that set prices, or of all of them when none is sound.
struct HeatSample {
  std::array<HeatBook, kMergedVenuesMax> books;
  u32 count;
  State state;
  bool suspect;
  Price last_trade;
};

struct SampleScratch {
  // Zeroed memory has seen no level. Prices are biased, and the lowest negated, so that both can be raised.
  struct Extent {
    static constexpr Price kBias = kPriceMax + 1;
    u64 highest_biased;
    u64 lowest_biased;
    u32 levels;

    [[nodiscard]] DW_HD Price highest() const { return static_cast<Price>(highest_biased) - kBias; }
    [[nodiscard]] DW_HD Price lowest() const { return kBias - static_cast<Price>(lowest_biased); }
  };

  std::array<Extent, std::size_t{2} * kMergedVenuesMax> extents;
  u64 tick_rank;  // The greatest of the levels'.
  HeatColumn fresh;
  i64 shift;  // From the fresh rows to those that the column had.
  std::array<u64, kHeatRows> shares;
};

template <class Executor>
DW_HD void forget_heat(Executor& executor, HeatTrack& track, Nanos interval) {
  executor.sync();
  zero_words(executor, &track.history.ring);
  zero_words(executor, &track.latest);
  once(executor, [&] {
    track.history.interval = interval;
    track.history.newest = 0;
    track.printed = track.first_whole_column = 0;
  });
  executor.sync();
}

// The columns passed over keep the last book, unless there is no knowing when it changed. An earlier time changes
// nothing.
template <class Executor>
DW_HD void advance_heat(Executor& executor, HeatTrack& track, Nanos time, bool was_watching) {
  constexpr u32 kWords = sizeof(HeatColumn) / sizeof(Word);
  constexpr u32 kStateWord = offsetof(HeatColumn, state) / sizeof(Word);
  HeatHistory& history = track.history;
  const i64 before = history.newest;
  const i64 newest = time / history.interval;
  if (before != 0 && newest <= before) return;
  if (before == 0) forget_heat(executor, track, history.interval);
  const bool carries = was_watching || newest == before + 1;
  const auto passed = static_cast<u32>(before == 0 ? 0 : lesser<i64>(newest - before, kHeatColumns));
  executor.each(passed * kWords, [&](u32 item) {
    const u32 word = item % kWords;
    reinterpret_cast<Word*>(&history.at(newest - item / kWords))[word] =
        carries || word == kStateWord ? reinterpret_cast<const Word*>(&track.latest)[word] : Word{};
  });
  executor.sync();
  once(executor, [&] { history.newest = newest; });
  executor.sync();
}

// Stub quotes make a spread that says nothing of the price.
DW_HD bool is_two_sided(Price bid, Price ask) {
  return bid != 0 && ask != 0 && magnitude_of(ask - bid) <= greater(magnitude_of(bid) / 5, kDollar / 20);
}

// Rows around the middle of the market, wide enough for its spread.
DW_HD void frame_column(HeatColumn& column, Price last_trade) {
  const bool has_middle = is_two_sided(column.bid, column.ask);
  const Price spread = has_middle ? magnitude_of(column.ask - column.bid) : 0;
  Price centre = magnitude_of(column.bid) > kDollar / 100 || column.ask == 0 ? column.bid : column.ask;
  if (last_trade != 0 && centre != 0 && magnitude_of(centre - last_trade) > magnitude_of(last_trade) / 10)
    centre = last_trade;
  if (has_middle) centre = (column.bid + column.ask) / 2;
  if (centre == 0) return;
  column.step = tick_near(centre);
  while (column.step * 200'000 < magnitude_of(centre) || column.step * (kHeatRows / 8) < spread) column.step *= 2;
  column.low = (centre / column.step - kHeatRows / 2) * column.step;
}

// Feeds do not say that a future moves by quarters, so its book has to. Each of these ticks divides the one before.
DW_HD u32 tick_rank_of(Price price) {
  if (price % (kDollar / 20) != 0) return 3;
  if (price % (kDollar / 4) != 0) return 2;
  return price % kDollar != 0 ? 1 : 0;
}

DW_HD u8 tick_cents_of(const HeatSample& sample, const SampleScratch& scratch) {
  constexpr u32 kLevelsMin = 32;  // Fewer may all be at round prices by chance.
  u32 levels = 0;
  for (u32 side = 0; side < 2 * sample.count; ++side) levels += scratch.extents[side].levels;
  const u8 cents = std::array<u8, 4>{100, 25, 5, 0}[scratch.tick_rank];
  return levels >= kLevelsMin && scratch.fresh.step <= cents * (kDollar / 100) ? cents : 0;
}

DW_HD bool spans(const HeatColumn& column, Price price) {
  return price >= column.low && price < column.low + column.step * kHeatRows;
}

// What lies past the end of a full ladder is not known, and neither is anything past the rows if levels lie there.
DW_HD void bound_known(const HeatSample& sample, SampleScratch& scratch) {
  HeatColumn& column = scratch.fresh;
  column.known_low = -2 * kPriceMax;
  column.known_high = 2 * kPriceMax;
  const Price top = column.low + column.step * kHeatRows;
  for (u32 side = 0; side < 2 * sample.count; ++side) {
    const SampleScratch::Extent& extent = scratch.extents[side];
    if (extent.levels == 0) continue;
    if (extent.lowest() < column.low) column.known_low = greater(column.known_low, column.low);
    if (extent.highest() >= top) column.known_high = lesser(column.known_high, top);
    if (extent.levels < sample.books[side / 2].depth) continue;
    if (side % 2 == kBid) column.known_low = greater(column.known_low, extent.lowest());
    if (side % 2 == kAsk) column.known_high = lesser(column.known_high, extent.highest() + 1);
  }
}

// One thread. Chooses the fresh column's rows, which stay as fine as those of `column` if they are near enough. Its
// first sample may have finer ones, or a spread that was once wide would leave them coarse for good.
DW_HD void plan_sample(const HeatSample& sample, const HeatColumn& column, bool is_first, SampleScratch& scratch) {
  HeatColumn& fresh = scratch.fresh;
  fresh.state = sample.state;
  fresh.suspect = sample.suspect;
  for (u32 book = 0; book < sample.count; ++book) {
    const SampleScratch::Extent& bids = scratch.extents[2 * book + kBid];
    const SampleScratch::Extent& asks = scratch.extents[2 * book + kAsk];
    if (bids.levels != 0 && (fresh.bid == 0 || bids.highest() > fresh.bid)) fresh.bid = bids.highest();
    if (asks.levels != 0 && (fresh.ask == 0 || asks.lowest() < fresh.ask)) fresh.ask = asks.lowest();
  }
  frame_column(fresh, sample.last_trade);
  const Price step = column.step;
  const bool keeps_rows = step != 0 && fresh.step != 0 && fresh.step <= step &&
                          step <= (is_first ? 1 : 4) * fresh.step &&
                          magnitude_of(fresh.centre() - column.centre()) < step * (kHeatRows / 4);
  if (!spans(fresh, fresh.bid)) fresh.bid = 0;
  if (!spans(fresh, fresh.ask)) fresh.ask = 0;
  if (keeps_rows && fresh.step != step) {
    fresh.low = (fresh.centre() / step - kHeatRows / 2) * step;
    fresh.step = step;
  }
  fresh.tick_cents = tick_cents_of(sample, scratch);
  bound_known(sample, scratch);
  scratch.shift = keeps_rows ? (fresh.low - column.low) / step : kHeatRows;
}

// Calls work(side, first, end) for short runs of slots. Sides are numbered through all the books.
template <class Executor, class Work>
DW_HD void each_run_of_slots(Executor& executor, const HeatSample& sample, const Work& work) {
  constexpr u32 kRun = 8;
  constexpr u32 kRuns = kWideDepth / kRun;
  executor.each(2 * sample.count * kRuns, [&](u32 item) {
    const u32 side = item / kRuns;
    const HeatBook& book = sample.books[side / 2];
    const u32 first = item % kRuns * kRun;
    if (first >= book.counts[side % 2]) return;
    work(side, book.slots[side % 2] + first, book.slots[side % 2] + lesser(first + kRun, book.counts[side % 2]));
  });
  executor.sync();
}

template <class Executor>
DW_HD void add_sample(Executor& executor, HeatTrack& track, SampleScratch& scratch, const HeatSample& sample) {
  using Extent = SampleScratch::Extent;
  HeatColumn& column = track.history.at(track.history.newest);
  HeatColumn& fresh = scratch.fresh;
  zero_words(executor, &scratch);
  executor.sync();
  each_run_of_slots(executor, sample, [&](u32 side, const Level* first, const Level* end) {
    Extent own{};
    u64 tick_rank = 0;
    for (const Level* level = first; level != end; ++level) {
      const Level slot = *level;
      own.highest_biased = greater<u64>(own.highest_biased, slot.shares == 0 ? 0 : Extent::kBias + slot.price);
      own.lowest_biased = greater<u64>(own.lowest_biased, slot.shares == 0 ? 0 : Extent::kBias - slot.price);
      own.levels += slot.shares == 0 ? 0 : 1;
      tick_rank = greater<u64>(tick_rank, slot.shares == 0 ? 0 : tick_rank_of(slot.price));
    }
    phase::raise(scratch.tick_rank, tick_rank);
    phase::raise(scratch.extents[side].highest_biased, own.highest_biased);
    phase::raise(scratch.extents[side].lowest_biased, own.lowest_biased);
    phase::add(scratch.extents[side].levels, own.levels);
  });
  once(executor, [&] {
    plan_sample(sample, column, track.sampled_column != track.history.newest, scratch);
    track.sampled_column = track.history.newest;
  });
  executor.sync();
  each_run_of_slots(executor, sample, [&](u32 /*side*/, const Level* first, const Level* end) {
    for (const Level* level = first; level != end; ++level) {
      const bool is_whole = level->shares != 0 && level->price >= fresh.known_low && level->price < fresh.known_high;
      if (is_whole && spans(fresh, level->price))
        phase::add(scratch.shares[(level->price - fresh.low) / fresh.step], level->shares);
    }
  });
  executor.each(kHeatRows, [&](u32 row) { fresh.codes[row] = heat_code(scratch.shares[row]); });
  executor.sync();
  copy_words(executor, track.latest, fresh);
  executor.sync();

  // The column takes the new rows, and keeps its peaks in them.
  executor.each(kHeatRows, [&](u32 row) {
    const i64 before = row + scratch.shift;
    if (before >= 0 && before < kHeatRows) fresh.codes[row] = greater(fresh.codes[row], column.codes[before]);
  });
  once(executor, [&] {
    fresh.flows = column.flows;
    fresh.state = more_urgent(fresh.state, column.state);
    fresh.suspect |= column.suspect;
    if (column.step != 0) fresh.tick_cents = lesser(fresh.tick_cents, column.tick_cents);
  });
  executor.sync();
  copy_words(executor, column, fresh);
  executor.sync();
}

// Takes those of an earlier history's columns that the track has no book for.
template <class Executor>
DW_HD void backfill_heat(Executor& executor, HeatHistory& history, const HeatHistory& earlier) {
  if (earlier.interval != history.interval) return;
  executor.each(kHeatColumns - 1, [&](u32 age) {
    const i64 number = history.newest - 1 - age;
    if (!earlier.holds(number) || history.at(number).step != 0 || earlier.at(number).step == 0) return;
    const std::array flows = history.at(number).flows;
    history.at(number) = earlier.at(number);
    if (flows[kBid].shares + flows[kAsk].shares != 0) history.at(number).flows = flows;
  });
  executor.sync();
}

}  // namespace depthwall::stage
