// What an export, or a stream of the same rows, is to hold.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "common/base/clock.hpp"
#include "kernels/research/ticks/tick.hpp"
#include "node/rows/fields.hpp"

namespace depthwall::exports {

enum class Schema : u8 { kOrders, kTrades, kTicks, kBars, kStatus, kImbalances };
inline constexpr std::array<std::string_view, 6> kSchemaNames{"orders", "trades", "ticks",
                                                              "bars",   "status", "imbalances"};

// Every row starts with these. A receive time follows where an input has them.
enum HeadColumn : u8 { kTimeColumn, kVenueColumn, kSymbolColumn, kSequenceColumn, kStateColumn, kHeadColumns };

// Of each level of a tick.
inline constexpr u32 kLevelColumns = 6;

// One side of one level, among the cells that follow a tick's head.
struct LevelCells {
  LevelCells(std::span<i64> cells, u32 level, Side side)
      : price(cells[kLevelColumns * level + 2 * side]),
        shares(cells[kLevelColumns * level + 2 * side + 1]),
        orders(cells[kLevelColumns * level + 4 + side]) {}

  i64& price;
  i64& shares;
  i64& orders;
};

struct Settings {
  Schema schema = Schema::kTrades;
  std::set<std::string> symbols;  // In their common spelling. Empty for all.
  u32 depth = 5;
  bool is_consolidated = false;
  Nanos interval = kMinute;
  bool has_receive_times = false;
  bool has_zone = true;

  bool operator==(const Settings&) const = default;

  [[nodiscard]] u32 head_columns() const { return kHeadColumns + (has_receive_times ? 1 : 0); }
  [[nodiscard]] std::vector<table::Field> fields() const;

  // What the engine must make for it.
  [[nodiscard]] ticks::TickConfig passes() const;
};

}  // namespace depthwall::exports
