// All that a picture is made from. It is free of pointers, and the picture is a pure function of it.
#pragma once

#include "common/market/bars.hpp"
#include "kernels/stage/market/heat_history.hpp"
#include "kernels/stage/scene.hpp"

namespace depthwall::stage {

inline constexpr u32 kLevelsShownMax = 32;
inline constexpr u32 kListRowsMax = 48;
inline constexpr u32 kTilesMax = 2048;
inline constexpr u32 kSectorsMax = 32;
inline constexpr u32 kQuotesMax = 192;  // With the tracks, within what a subscriber may ask the bars of.
inline constexpr u32 kSparkPoints = 32;

// The whole market, or the watchlist.
inline constexpr u32 kScopes = 2;

struct Ladder {
  u64 count;
  std::array<Level, kLevelsShownMax> levels;
};

// A row sums a second's trades, so that the tape moves at most one line a second.
struct Tape {
  struct Row {
    Nanos time;  // Of the trade that set the price.
    Price price;
    u64 shares;
    u32 trades;
    Sale sale;  // The best in the second, and the price is that of the last such trade.
    std::array<u8, 3> reserved;
  };

  u64 count;
  std::array<Row, kListRowsMax> rows;  // Newest first.
};

struct SymbolState {
  std::array<std::array<Ladder, 2>, kMergedVenuesMax> ladders;
  BarSeries bars;
  Tape tape;
  HeatHistory heat;
  HeatColumn present;  // The last sample of its books.
};

// A symbol on the map, or all those of a sector that are too small to see.
struct Tile {
  Box box;
  Name name;
  int change;  // Hundredths of a percent.
  u16 venues;
  State state;  // The symbol's own.
  bool is_rest;
};

// The host lays it out, and sends only the tiles in use.
struct Treemap {
  struct Sector {
    Box band;  // Empty when it has no room for a name.
    Label name;
  };

  u32 rising;
  u32 falling;
  u32 sector_count;
  u32 tile_count;
  Label area;  // What a tile's size stands for.
  std::array<Sector, kSectorsMax> sectors;
  std::array<Tile, kTilesMax> tiles;
};

struct ListRow {
  Name name;
  Price price;
  Nanos age;   // Of a last price.
  i64 change;  // Or an auction's imbalance, in shares to buy.
  u64 amount;  // Dollars traded, or an auction's paired shares.
  u32 venues;
  State state;  // The symbol's own.
  bool is_from_first_trade;
};

enum ListKind : u8 { kMostActive, kMoved, kImbalanced, kListKinds };

struct List {
  u32 count;
  u32 name_letters;
  u32 price_letters;
  u32 age_letters;       // With the space before; none unless some price is old.
  u64 auctions;          // A bit for each kind that is listed.
  u32 from_first_trade;  // How many rows' changes are, for want of a prior close.
  std::array<ListRow, kListRowsMax> rows;
};

struct QuoteRow {
  Name name;
  u32 venues;       // None when no venue lists it.
  State state;      // The most urgent of theirs.
  bool is_suspect;  // No venue's book is sound.
  bool partial_volume;
  bool is_from_first_trade;
  Bar day;
  Nanos time;
  Price reference;
  std::array<Price, 2> best;  // Each counts only if it has shares.
  std::array<u64, 2> shares;
  std::array<Price, kSparkPoints> closes;  // From its first trade until now. Zero where it is not known.
};

struct QuoteBoard {
  struct Tallies {
    u32 name_letters;
    u32 price_letters;
    u32 traded;
    u32 from_first_trade;
  };

  u32 count;
  u32 left_out;  // Of a longer watchlist.
  Tallies tallies;
  std::array<QuoteRow, kQuotesMax> rows;
};

struct AlertList {
  struct Row {
    Nanos time;
    Name name;
    Label words;  // The most important first, since the last may not fit.
    Colour colour;
    bool is_rough;  // It was some time before `time`.
  };

  u64 count;
  std::array<Row, kListRowsMax> rows;  // Newest first.
};

struct MarketState {
  u64 movers_floor;  // Dollars.
  std::array<List, std::size_t{kScopes} * kListKinds> lists;
  std::array<AlertList, kScopes> alerts;
  QuoteBoard quotes;
  std::array<Treemap, kPanesMax> maps;
};

struct alignas(64) WallState {
  Scene scene;
  MarketState market;
  std::array<SymbolState, kSymbolsShownMax> symbols;
};

}  // namespace depthwall::stage
