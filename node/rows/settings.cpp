#include "node/rows/settings.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace depthwall::exports {

std::vector<table::Field> Settings::fields() const {
  using enum table::Type;
  std::vector<table::Field> all{{"time", kInstant, false, has_zone},
                                {"venue", kWord},
                                {"symbol", kWord},
                                {"sequence", kInteger},
                                {"state", kWord}};
  const auto add = [&](std::initializer_list<table::Field> more) { all.insert(all.end(), more); };
  if (has_receive_times) add({{"receive_time", kInstant, true, has_zone}});
  switch (schema) {
    case Schema::kOrders:
      add({{"action", kWord}, {"side", kWord}, {"order_id", kId}, {"price", kPrice, true}, {"shares", kInteger, true}});
      break;
    case Schema::kTrades:
      add({{"price", kPrice, true},
           {"shares", kInteger, true},
           {"aggressor", kWord},
           {"kind", kWord},
           {"trade_id", kId}});
      break;
    case Schema::kTicks:
      for (u32 level = 1; level <= depth; ++level) {
        const auto field = [&](const char* name, table::Type type) {
          return table::Field{fmt::format("{}_{}", name, level), type, true};
        };
        add({field("bid_price", kPrice), field("bid_shares", kInteger), field("ask_price", kPrice),
             field("ask_shares", kInteger), field("bid_orders", kInteger), field("ask_orders", kInteger)});
      }
      break;
    case Schema::kBars:
      add({{"open", kPrice},
           {"high", kPrice},
           {"low", kPrice},
           {"close", kPrice},
           {"volume", kInteger},
           {"vwap", kPrice},
           {"trades", kInteger}});
      break;
    case Schema::kStatus:
      add({{"kind", kWord},
           {"status", kWord},
           {"code", kWord},
           {"reason", kWord},
           {"price", kPrice, true},
           {"low", kPrice, true},
           {"high", kPrice, true}});
      break;
    case Schema::kImbalances:
      add({{"auction", kWord},
           {"reference_price", kPrice, true},
           {"paired_shares", kInteger},
           {"imbalance_shares", kInteger},
           {"side", kWord}});
  }
  return all;
}

ticks::TickConfig Settings::passes() const {
  ticks::TickConfig config{.depth = schema == Schema::kTicks ? depth : 0, .counts_orders = true};
  config.log = {.orders = schema == Schema::kOrders,
                .trades = schema == Schema::kTrades || schema == Schema::kBars,
                .status = schema == Schema::kStatus,
                .imbalances = schema == Schema::kImbalances};
  // The engine knows a symbol by its venue's spelling, which for a name with a suffix may be another.
  const auto is_plain = [](const std::string& name) {
    return name.size() <= 8 && std::ranges::all_of(name, [](char letter) { return letter >= 'A' && letter <= 'Z'; });
  };
  if (std::ranges::all_of(symbols, is_plain)) config.symbols.assign(symbols.begin(), symbols.end());
  return config;
}

}  // namespace depthwall::exports
