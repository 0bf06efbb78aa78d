// What the engine keeps beside its log, to build bars and to take broken trades out of them.
#pragma once

#include <algorithm>

#include "common/market/table.hpp"
#include "kernels/book/results.hpp"

namespace depthwall::book {

inline constexpr u32 kTradeIdBuckets = 1'048'573;  // A prime, since ids often advance in strides.

// What only the host can know of a trade.
struct TradeRules {
  Nanos session_start;                      // For one without a usable stamp.
  ChannelSet incomplete_channels;           // Their trades may have taken a wrong time or price from earlier messages.
  u64 channels;                             // From this channel on, the next is all zeros.
  std::array<u64, kChannelsMax> first_new;  // Sequences below it have come once before, ahead of a replay.

  // Asked for each batch, so it reads only the channels in use.
  bool operator==(const TradeRules& other) const {
    return session_start == other.session_start && incomplete_channels == other.incomplete_channels &&
           channels == other.channels &&
           std::equal(first_new.data(), first_new.data() + channels, other.first_new.data());
  }
};

struct Ledger {
  TradeRules rules;
  u64 undated;  // So many trades were logged before the session's start was known, and have yet to be moved to it.
  u64 forgotten_until;  // The latest time of a trade that the log no longer holds, plus one.
  alignas(128) LogTotals totals;
};

// One for each place in the log. Its links are positions plus one.
struct LedgerEntry {
  u64 same_bucket;
  u64 same_symbol;
  u64 standing;  // Shares. Zero once it is broken.
};

struct alignas(32) SymbolActivity {
  u64 last_logged;  // Its position plus one.
  // The rest are for one batch.
  u32 is_active;
  u32 trades;
  u32 prior_close;  // This and the next are the last such message's place plus one.
  u32 imbalance;
};

}  // namespace depthwall::book
