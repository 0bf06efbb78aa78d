// The shape of a simulated day, after published counts of Nasdaq's sample days.
#pragma once

#include <string>

#include "common/market/records.hpp"

namespace depthwall::sim {

// Thousandths of all messages. The rest are imbalance notices, which touch no book.
struct Mix {
  u32 add;
  u32 remove;
  u32 replace;
  u32 execute;
  u32 cancel;
  u32 hidden;
};

struct Profile {
  u32 symbols;
  u32 resting_orders;
  u64 messages_per_second;  // A day's mean.
  Mix mix;
  bool has_hot_symbol;   // Half of all messages fall on it, many in long chains of replaces.
  u32 thin_symbols = 0;  // The last of `symbols`. Each has ten orders, and traffic that falls with its rank.

  [[nodiscard]] Profile scaled_by(u32 factor) const;

  // With fewer symbols and orders, where filling the books would take up most of so short a run.
  [[nodiscard]] Profile fitted_to(u64 messages) const;
};

// 2019, 2025 or hot.
Profile profile_named(const std::string& name);

enum class Load : u8 { kSteady, kBursts, kAuction };

Load load_named(const std::string& name);

// How many times the usual rate holds, this long after the start.
u64 surge(Load load, u64 seed, Nanos elapsed);

// The share of traffic, in billionths, of the symbol at this rank in a full-sized market.
u64 activity_of(u32 rank, u32 symbols);

}  // namespace depthwall::sim
