// The wall's copy of one source's table of a venue: every summary, and the depth of the symbols that it follows.
#pragma once

#include "common/gpu/atomics.hpp"
#include "common/market/row_checks.hpp"
#include "kernels/stage/executor.hpp"

namespace depthwall::stage {

inline constexpr u32 kLandingWords = 3 << 20;  // Above every row that a mirror has.

// Zeroed memory is an empty one.
struct Mirror {
  struct Deep {
    std::array<Level, std::size_t{2} * kDepthMax> levels;
    std::array<Bar, BarSeries::kBarsMax> bars;
    u64 changed_at;  // The number of a frame.

    // How many begin before then. Its empty bars come last.
    [[nodiscard]] DW_HD u32 bars_before(Nanos time) const {
      u32 count = 0;
      for (u32 step = 64; step > 0; step /= 2) {
        if (count + step > BarSeries::kBarsMax) continue;
        const Bar& bar = bars[count + step - 1];
        if (bar.volume != 0 && bar.first_time < time) count += step;
      }
      return count;
    }
  };
  struct Wide {
    std::array<Level, std::size_t{2} * kWideDepth> levels;
    u64 changed_at;
  };

  u32 is_damaged;  // It has refused a frame since its snapshot.
  u32 symbols;     // No summary lies past these.
  u32 depth;
  u32 side_slots;
  std::array<u32, kWantedSymbolsMax> deep_symbols;  // Plus one, as are the next. Zero is none.
  std::array<u16, kSymbolsMax> deep_places;
  std::array<Quote, kSymbolsMax> quotes;
  std::array<Totals, kSymbolsMax> totals;
  std::array<Notices, kSymbolsMax> notices;
  std::array<Deep, kWantedSymbolsMax> deep;
  std::array<Wide, kWideRows> wide;

  // Null when its depth is not kept.
  [[nodiscard]] DW_HD const Deep* deep_of(u32 symbol) const {
    return deep_places[symbol] == 0 ? nullptr : &deep[deep_places[symbol] - 1];
  }
};

enum Refusal : u8 { kNotRefused, kRefusedChecksum, kRefusedRow };

struct KeepDepth {
  Mirror* mirror;
  std::array<u32, kWantedSymbolsMax> symbols;  // As in the mirror. One that stays keeps its place.
};

struct StoreFrame {
  Mirror* mirror;
  u32* refusal;   // In pinned memory. It is given `snapshots`, shifted by eight bits, with a Refusal.
  u64 number;     // Counts all mirrors' frames.
  u32 snapshots;  // The mirror's, with this one.
  bool is_snapshot;
  bool is_whole;  // Its parts fit the landing.
  u32 depth;
  u32 side_slots;
  std::array<const Word*, 2> parts;  // Summaries and depth.
  std::array<u32, 2> words;
  std::array<u64, 2> checksums;
  std::array<u32, kColumns> rows;
};

// For frames with even and odd numbers, so that one can be zeroed while the other is read.
struct FrameChecks {
  struct Check {
    std::array<u64, 2> checksums;
    u32 has_bad_row;
  };
  std::array<Check, 2> checks;
};

template <class Executor>
DW_HD void keep_depth(Executor& executor, const KeepDepth& command) {
  Mirror& mirror = *command.mirror;
  executor.sync();
  executor.each_in_group(kWantedSymbolsMax, [&](auto& group, u32 place) {
    const u32 before = mirror.deep_symbols[place];
    if (before == 0 || before == command.symbols[place]) return;
    zero_words(group, &mirror.deep[place]);
    once(group, [&] { mirror.deep_places[before - 1] = 0; });
  });
  executor.sync();
  executor.each(kWantedSymbolsMax, [&](u32 place) {
    const u32 symbol = mirror.deep_symbols[place] = command.symbols[place];
    if (symbol != 0) mirror.deep_places[symbol - 1] = static_cast<u16>(place + 1);
  });
  executor.sync();
}

template <class Executor>
DW_HD void clear_mirror(Executor& executor, const StoreFrame& frame) {
  Mirror& mirror = *frame.mirror;
  executor.sync();
  zero_words(executor, mirror.quotes.data(), mirror.symbols);
  zero_words(executor, mirror.totals.data(), mirror.symbols);
  zero_words(executor, mirror.notices.data(), mirror.symbols);
  executor.each_in_group(kWantedSymbolsMax + kWideRows, [&](auto& group, u32 place) {
    const bool is_deep = place < kWantedSymbolsMax;
    const u64 changed_at = is_deep ? mirror.deep[place].changed_at : mirror.wide[place - kWantedSymbolsMax].changed_at;
    if (changed_at == 0) return;
    group.sync();
    is_deep ? zero_words(group, &mirror.deep[place]) : zero_words(group, &mirror.wide[place - kWantedSymbolsMax]);
  });
  once(executor, [&] {
    mirror.is_damaged = 0;
    mirror.depth = frame.depth;
    mirror.side_slots = frame.side_slots;
  });
}

// Calls visit(column, entry) for every row of the two parts.
template <class Executor, class Visit>
DW_HD void each_row(Executor& executor, const StoreFrame& frame, std::array<const Word*, 2> parts, const Visit& visit) {
  u32 rows = 0;
  for (u32 column = kQuotes; column < kTableColumns; ++column) rows += frame.rows[column];
  executor.each(rows, [&](u32 row) {
    u32 column = kQuotes;
    const Word* entry = parts[0];
    for (; row >= frame.rows[column]; row -= frame.rows[column++])
      entry = column + 1 == kLevels ? parts[1] : entry + std::size_t{frame.rows[column]} * words_on_link(column);
    entry += std::size_t{row} * words_on_link(column);
    switch (column) {
      case kQuotes: return visit(kQuotes, *reinterpret_cast<const Addressed<Quote>*>(entry));
      case kTotals: return visit(kTotals, *reinterpret_cast<const Addressed<Totals>*>(entry));
      case kNotices: return visit(kNotices, *reinterpret_cast<const Addressed<Notices>*>(entry));
      case kBars: return visit(kBars, *reinterpret_cast<const Addressed<Bar>*>(entry));
      default: return visit(static_cast<Column>(column), *reinterpret_cast<const Addressed<Level>*>(entry));
    }
  });
}

template <class Row>
DW_HD void store_summary(Mirror& mirror, std::array<Row, kSymbolsMax>& rows, const Addressed<Row>& entry) {
  const u32 symbol = entry.address.symbol;
  rows[symbol] = entry.row;
  if (phase::load(mirror.symbols) <= symbol) phase::raise(mirror.symbols, symbol + 1);
}

// Notes the change. Null for a symbol that is no longer wanted.
DW_HD Mirror::Deep* change_depth(const StoreFrame& frame, u32 symbol) {
  const u32 place = frame.mirror->deep_places[symbol];
  if (place == 0) return nullptr;
  phase::store(frame.mirror->deep[place - 1].changed_at, frame.number);
  return &frame.mirror->deep[place - 1];
}

DW_HD void store_row(const StoreFrame& frame, Column /*column*/, const Addressed<Quote>& entry) {
  store_summary(*frame.mirror, frame.mirror->quotes, entry);
}

DW_HD void store_row(const StoreFrame& frame, Column /*column*/, const Addressed<Totals>& entry) {
  store_summary(*frame.mirror, frame.mirror->totals, entry);
}

DW_HD void store_row(const StoreFrame& frame, Column /*column*/, const Addressed<Notices>& entry) {
  store_summary(*frame.mirror, frame.mirror->notices, entry);
}

DW_HD void store_row(const StoreFrame& frame, Column /*column*/, const Addressed<Bar>& entry) {
  if (Mirror::Deep* deep = change_depth(frame, entry.address.symbol)) deep->bars[entry.address.slot] = entry.row;
}

DW_HD void store_row(const StoreFrame& frame, Column column, const Addressed<Level>& entry) {
  if (column == kWideLevels) {
    Mirror::Wide& wide = frame.mirror->wide[entry.address.symbol];
    wide.levels[entry.address.slot] = entry.row;
    phase::store(wide.changed_at, frame.number);
  } else if (Mirror::Deep* deep = change_depth(frame, entry.address.symbol)) {
    deep->levels[entry.address.slot] = entry.row;
  }
}

// Stores every row, or none. A snapshot empties the mirror even if it is refused, since its symbols have new numbers.
// With a landing, the parts cross the bus only once. True if it is the mirror's first refusal.
template <class Executor>
DW_HD bool store_frame(Executor& executor, const StoreFrame& frame, FrameChecks& all_checks, Word* landing) {
  Mirror& mirror = *frame.mirror;
  FrameChecks::Check& check = all_checks.checks[frame.number % 2];
  if (frame.is_snapshot) clear_mirror(executor, frame);
  std::array<const Word*, 2> parts = frame.parts;
  for (u32 part = 0; part < 2 && frame.is_whole; ++part) {
    Word* copy = landing == nullptr ? nullptr : landing + (part == 0 ? 0 : frame.words[0]);
    const auto read = [from = parts[part], copy](u32 place) {
      const Word word = from[place];
      if (copy != nullptr) copy[place] = word;
      return word_checksum(word.bits, place);
    };
    executor.sum(frame.words[part], read, check.checksums[part]);
    if (copy != nullptr) parts[part] = copy;
  }
  executor.sync();

  const bool was_damaged = mirror.is_damaged != 0;
  const bool has_its_checksums = check.checksums[0] == frame.checksums[0] && check.checksums[1] == frame.checksums[1];
  if (frame.is_whole) {
    each_row(executor, frame, parts, [&](Column column, const auto& entry) {
      if (!is_valid(entry, column, frame.side_slots)) phase::store(check.has_bad_row, 1U);
    });
  }
  once(executor, [&] { all_checks.checks[(frame.number + 1) % 2] = {}; });
  executor.sync();

  const bool is_sound = frame.is_whole && has_its_checksums && check.has_bad_row == 0;
  if (is_sound && !was_damaged) {
    each_row(executor, frame, parts, [&](Column column, const auto& entry) { store_row(frame, column, entry); });
  } else if (!was_damaged) {
    once(executor, [&] {
      mirror.is_damaged = 1;
      const Refusal why = frame.is_whole && !has_its_checksums ? kRefusedChecksum : kRefusedRow;
      handoff::release(*frame.refusal, frame.snapshots << 8 | why);
    });
  }
  executor.sync();
  return !is_sound && !was_damaged;
}

}  // namespace depthwall::stage
