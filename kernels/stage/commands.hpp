// What the host asks of the wall's kernel, and all that the kernel keeps. Commands are carried out in order, so a
// picture has exactly the rows that go with the states in its scene.
#pragma once

#include "kernels/stage/market/alert_watch.hpp"
#include "kernels/stage/market/heat_recorder.hpp"
#include "kernels/stage/market/quote_rows.hpp"
#include "kernels/stage/market/shown_symbols.hpp"
#include "kernels/stage/market/survey.hpp"
#include "kernels/stage/probe.hpp"

namespace depthwall::stage {

inline constexpr u32 kTracksMax = 16;  // Symbols whose heat is kept.
inline constexpr u32 kLensTrack = kTracksMax;
static_assert(kTracksMax + kQuotesMax <= kWantedSymbolsMax);

// Those from kForgetHeat on concern one track. They need only a group, so those of different tracks run side by side.
enum class CommandKind : u8 {
  kNothing,
  kKeepDepth,
  kStoreFrame,
  kSurvey,
  kWatch,
  kListQuotes,
  kShowMap,     // `track` is its pane,
  kShowAlerts,  // or its scope.
  kCompose,
  kProbe,
  kForgetHeat,    // It has the interval of a column,
  kAdoptHeat,     // a HeatHistory,
  kBackfillHeat,  // the same,
  kReturnHeat,    // or nothing.
  kRecordHeat,
};

// Its body follows it.
struct alignas(16) Command {
  CommandKind kind;
  u8 track;
  u32 bytes;  // With the body, and a multiple of its own size.

  template <class Body>
  [[nodiscard]] DW_HD const Body& body() const {
    return *reinterpret_cast<const Body*>(this + 1);
  }
};

// Moves the heat on to a time, adds trades, and then samples the books. Only the prints in use are sent.
struct RecordHeat {
  static constexpr u32 kPrintsMax = 1024;

  Nanos time;
  bool was_watching;
  bool ends_with_break;  // The last print is a trade to take out.
  bool samples;
  bool suspect;
  State state;
  u32 book_count;
  u64 sampled_at;  // No sample is needed unless a later frame has changed a book. Zero always takes one.
  std::array<VenueBook, kMergedVenuesMax> books;
  u32 print_count;
  std::array<Print, kPrintsMax> prints;
};

// Only the symbols in the scene are sent.
struct Compose {
  FrameMemory frame;
  Sources sources;
  Scene scene;
  std::array<ShownSymbol, kSymbolsShownMax> symbols;
};

inline constexpr std::size_t kCommandBytesMax = 2 * sizeof(Command) + sizeof(HeatHistory);
static_assert(sizeof(Compose) < sizeof(HeatHistory) && sizeof(RecordHeat) < sizeof(HeatHistory) &&
              sizeof(Treemap) < sizeof(HeatHistory) && sizeof(QuoteList) < sizeof(HeatHistory));

// In pinned memory.
struct Replies {
  u32 refusals;
  u32 alerts;  // How many the last watch found.
  SurveyReply survey;
  Reading reading;
  HeatHistory heat;
};

// Zeroed at first.
struct KernelMemory {
  WallState wall;
  Workspace work;
  FrameChecks checks;
  u32 refusals;
  SurveyScratch survey;
  u32 alerts;
  QuoteList quoted;
  std::array<HeatTrack, kTracksMax + 1> tracks;
};

// Each group has its own.
struct GroupScratch {
  HeatSample sample;
  union {
    DotScratch dots;
    SampleScratch sampling;
    CandleScratch candles;
  };
};

// False when there is nothing new to sample, or a mirror cannot be trusted to go with its state.
DW_HD bool needs_sample(const RecordHeat& command) {
  bool has_changed = command.sampled_at == 0;
  for (u32 place = 0; place < command.book_count; ++place) {
    const VenueBook& book = command.books[place];
    const Mirror& mirror = *book.source.mirror;
    const Mirror::Deep* deep = mirror.deep_of(book.symbol);
    if (deep == nullptr || (mirror.is_damaged != 0 && !command.suspect)) return false;
    has_changed |=
        (book.wide_row == 0 ? deep->changed_at : mirror.wide[book.wide_row - 1].changed_at) > command.sampled_at;
  }
  return has_changed;
}

template <class Group>
DW_HD void record_heat(Group& group, const RecordHeat& command, HeatTrack& track, GroupScratch& scratch) {
  advance_heat(group, track, command.time, command.was_watching);
  const u32 trades = command.print_count - (command.ends_with_break ? 1 : 0);
  add_prints(group, track, scratch.dots, command.prints.data(), trades);
  if (command.ends_with_break) withdraw_print(group, track, scratch.dots, command.prints[trades]);
  if (!command.samples || !needs_sample(command)) return;
  HeatSample& sample = scratch.sample;
  group.each(command.book_count, [&](u32 place) { sample.books[place] = heat_book_of(command.books[place]); });
  group.each_alone(1, [&](u32 /*item*/) {
    Bar day{};
    for (u32 place = 0; place < command.book_count; ++place)
      add_day(day, command.books[place].source, command.books[place].symbol);
    sample.count = command.book_count;
    sample.state = command.state;
    sample.suspect = command.suspect;
    sample.last_trade = day.close;
  });
  add_sample(group, track, scratch.sampling, sample);
}

template <class Group>
DW_HD void run_on_track(Group& group, const Command& command, HeatTrack& track, GroupScratch& scratch,
                        Replies& replies) {
  switch (command.kind) {
    case CommandKind::kForgetHeat: return forget_heat(group, track, command.body<Nanos>());
    case CommandKind::kBackfillHeat: return backfill_heat(group, track.history, command.body<HeatHistory>());
    case CommandKind::kRecordHeat: return record_heat(group, command.body<RecordHeat>(), track, scratch);
    case CommandKind::kAdoptHeat:
      group.sync();
      copy_words(group, track.history, command.body<HeatHistory>());
      once(group, [&] {
        track.first_whole_column = greater<u64>(track.first_whole_column, command.body<HeatHistory>().newest + 1);
      });
      return group.sync();
    default: copy_words(group, replies.heat, track.history); return group.sync();
  }
}

// Fills in all that the picture is made from, but for what the last survey left.
template <class Executor>
DW_HD void compose(Executor& executor, const Compose& command, KernelMemory& memory, GroupScratch& scratch) {
  WallState& wall = memory.wall;
  const u32 symbols = command.scene.symbol_count;
  const u32 venues = command.scene.venue_count;
  copy_words(executor, wall.scene, command.scene);
  once(executor, [&] { wall.market.quotes.tallies = {}; });
  executor.sync();
  for (u32 place = 0; place < symbols; ++place) {
    const ShownSymbol& shown = command.symbols[place];
    if (!shown.has_heatmap) continue;
    copy_words(executor, wall.symbols[place].heat, memory.tracks[shown.heat_track].history);
    HeatColumn& present = wall.symbols[place].present;
    shown.is_sampled ? copy_words(executor, present, memory.tracks[shown.track].latest)
                     : zero_words(executor, &present);
  }
  if (has_pane_of(command.scene, View::kQuotes))
    read_quotes(executor, command.sources, command.scene, memory.quoted, wall.market.quotes);
  executor.each_in_group(2 * symbols, [&](auto& group, u32 item) {
    const ShownSymbol& shown = command.symbols[item / 2];
    SymbolState& symbol = wall.symbols[item / 2];
    if (item % 2 == 0) return merge_candles(group, command.sources, venues, shown, scratch.candles, symbol.bars);
    group.each_alone(1,
                     [&](u32) { caption_reference(command.sources, shown.instrument, wall.scene.symbols[item / 2]); });
    sort_ladders(group, command.sources, venues, shown, symbol);
    copy_words(group, symbol.tape, shown.tape);
  });
  executor.sync();
}

// A body that may have been cut short of what is not in use.
template <class Executor, class Body>
DW_HD void keep_body(Executor& executor, const Command& command, Body& kept) {
  static_assert(alignof(Body) >= sizeof(Word));
  executor.each(lesser<u32>(command.bytes - sizeof(Command), sizeof(Body)) / sizeof(Word), [&](u32 word) {
    reinterpret_cast<Word*>(&kept)[word] = reinterpret_cast<const Word*>(&command + 1)[word];
  });
  executor.sync();
}

// Each command that is not a track's syncs before it touches what a track's may, and again at its end.
template <class Executor>
DW_HD void run_command(Executor& executor, const Command& command, KernelMemory& memory, GroupScratch& scratch,
                       Word* landing, Replies& replies) {
  switch (command.kind) {
    case CommandKind::kNothing: return;
    case CommandKind::kKeepDepth: return keep_depth(executor, command.body<KeepDepth>());
    case CommandKind::kCompose: return compose(executor, command.body<Compose>(), memory, scratch);
    case CommandKind::kSurvey:
      return survey_market(executor, command.body<Survey>(), memory.survey, memory.wall.market, replies.survey);
    case CommandKind::kWatch: return watch_market(executor, command.body<Watch>(), memory.alerts, replies.alerts);
    case CommandKind::kListQuotes: return keep_body(executor, command, memory.quoted);
    case CommandKind::kShowMap: return keep_body(executor, command, memory.wall.market.maps[command.track]);
    case CommandKind::kShowAlerts: return keep_body(executor, command, memory.wall.market.alerts[command.track]);
    case CommandKind::kProbe:
      once(executor, [&] { replies.reading = probe(command.body<Probe>(), memory.wall, memory.work); });
      return executor.sync();
    case CommandKind::kStoreFrame:
      if (store_frame(executor, command.body<StoreFrame>(), memory.checks, landing))
        once(executor, [&] { handoff::release(replies.refusals, ++memory.refusals); });
      return;
    default:
      executor.in_group(command.track, [&](auto& group) {
        run_on_track(group, command, memory.tracks[command.track], scratch, replies);
      });
  }
}

}  // namespace depthwall::stage
