// All that a picture is made from. It is free of pointers, and the picture is a pure function of it.
#pragma once

#include "common/market/bars.hpp"
#include "kernels/stage/market/heat_history.hpp"
#include "kernels/stage/scene.hpp"

namespace depthwall::stage {

inline constexpr u32 kLevelsShownMax = 32;
inline constexpr u32 kListRowsMax = 48;
inline constexpr u32 kTilesMax = 65536;
inline constexpr u32 kNamedTilesMax = 256;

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

struct Tile {
  static constexpr std::int16_t kUntraded = INT16_MIN;
  static constexpr std::int16_t kUnsound = INT16_MIN + 1;  // Halted or incomplete.

  std::int16_t change;  // Hundredths of a percent.
  u16 venues;
};

struct ListRow {
  Name name;
  Price price;
  i64 change;  // Or an auction's imbalance, in shares to buy.
  u64 amount;  // Dollars traded, or an auction's paired shares.
  u32 venues;
  State state;  // The symbol's own.
};

struct List {
  u32 count;
  u32 name_letters;
  u32 price_letters;
  std::array<ListRow, kListRowsMax> rows;
};

struct MarketState {
  u32 tile_count;
  u32 tile_places;  // Room for later listings, so that they move no tile.
  u32 rising;
  u32 falling;
  Auction auction;
  List active;
  List movers;
  List auctions;
  std::array<Name, kNamedTilesMax> names;
  std::array<u32, 26> first_of_initial;  // The first tile of each letter, or kTilesMax.
  std::array<Tile, kTilesMax> tiles;
};

struct alignas(64) WallState {
  Scene scene;
  MarketState market;
  std::array<SymbolState, kSymbolsShownMax> symbols;
};

}  // namespace depthwall::stage
