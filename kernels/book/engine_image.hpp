// An engine's books at one message, for checkpoints. With the trades before that, it gives any engine its table too.
#pragma once

#include <optional>
#include <vector>

#include "common/base/memory_image.hpp"
#include "kernels/book/book_records.hpp"
#include "kernels/book/results.hpp"
#include "kernels/log/event.hpp"

namespace depthwall {

struct EngineImage {
  struct Head {
    u64 seed;      // Symbols' numbers depend on it.
    u64 messages;  // In its log's count.
    Nanos session_start;
    SessionTotals totals;
    u32 named_symbols;
  };

  Head head{};
  std::vector<book::Symbol> symbols;  // This and the next three have a row for each number.
  std::vector<u64> symbol_names;
  std::vector<Listing> listings;
  std::vector<Notices> notices;
  std::vector<book::Context> contexts;          // For each timeline, where the feed has them.
  std::vector<event_log::RestingOrder> orders;  // In the order of their places, which are left out.

  void write(ImageWriter& writer) const;
  // False unless an engine can load it.
  [[nodiscard]] bool read(ImageReader& reader);
};

// Trades and breaks in feed order, as a batch gives them to the table. `reserved` is 1 for one that was suspect.
using PastTrades = std::vector<Trade>;

Bytes bytes_of_trades(const PastTrades& trades);
std::optional<PastTrades> trades_in_bytes(ByteView bytes);

}  // namespace depthwall
