// What the engine hands to the host after each batch.
#pragma once

#include "common/market/records.hpp"

namespace depthwall {

// Things the engine counts. Those from kUnknownOrder on put a book in doubt; those from kLost on, a whole channel.
enum class Anomaly : u8 {
  kUnknownType,
  kExtended,
  kShortened,
  kOtherMarket,
  kUnlistedCode,
  kUnknownOrder,
  kDuplicateOrder,
  kExcessShares,
  kUnusableField,
  kNoMapping,
  kRenamedSymbol,
  kDoubted,
  kOrderTableFull,
  kLevelPoolFull,
  kLost,
  kTruncatedMessage,
  kDamagedPacket,
  kNoSymbol,
};
inline constexpr u32 kAnomalies = static_cast<u32>(Anomaly::kNoSymbol) + 1;

struct AnomalyCounts {
  std::array<u64, kAnomalies> counts;

  DW_HD u64& operator[](Anomaly anomaly) { return counts[static_cast<u32>(anomaly)]; }
  DW_HD u64 operator[](Anomaly anomaly) const { return counts[static_cast<u32>(anomaly)]; }

  [[nodiscard]] bool make_venue_suspect() const {
    u64 total = 0;
    for (auto i = static_cast<u32>(Anomaly::kLost); i < kAnomalies; ++i) total += counts[i];
    return total != 0;
  }

  bool operator==(const AnomalyCounts&) const = default;
};

// So many unknown messages in a row show that the feed has changed.
inline constexpr u32 kUnknownRun = 256;

// Running totals since the session began.
struct SessionTotals {
  u64 sequence;  // The last message applied, where a feed has only one sequence.
  u64 messages;
  u64 event_time;     // The latest instant in a message that was applied.
  u64 open_events;    // Symbols in the middle of an event.
  u64 last_start;     // The sequence of the last start-of-messages event, or zero.
  u64 first_start;    // The complement of the first one's.
  u64 first_end;      // The complement of the sequence of the first end-of-messages event, or zero.
  u64 first_suspect;  // The complement of the first sequence that put a book in doubt, or zero.
  AnomalyCounts anomalies;
  ChannelSet suspect_channels;  // This and the next are only for feeds that have context.
  ChannelSet ended_channels;
  u64 first_trading;    // The complement of the place in the session of the first status that lets a symbol trade,
  u64 first_hours;      // and of the first start of hours.
  u64 has_passed;       // Nonzero once a message has been passed over for its time.
  u64 unknown_at_ends;  // Messages of an unknown type among each batch's last kUnknownRun.

  [[nodiscard]] bool holds_two_days() const { return last_start > lesser(~first_start, ~first_end); }
  [[nodiscard]] bool has_had_opening_spin() const { return first_hours != 0 && first_trading > first_hours; }
  [[nodiscard]] u64 first_suspect_sequence() const { return first_suspect == 0 ? 0 : ~first_suspect; }
};

enum Phase : u8 {
  kReadPackets,
  kResolveOrders,
  kResolveReplaces,
  kRefreshBooks,
  kOrderContexts,  // A feed that has context takes these two straight after kReadPackets, and their time counts as its.
  kPlaceMessages,
  kAddTrades,  // The time of the rest counts as kRefreshBooks'.
  kLogEvents,  // Just before that one, and only while someone wants the log.
  kMatchBreaks,
  kAssignWideRows,  // These three make a cut, between batches.
  kCountRows,
  kWriteRows,
};
inline constexpr u32 kPhases = kRefreshBooks + 1;

struct TableUse {
  u64 pool_levels;  // Handed out to sides, or asked for once the pool is full.
  u32 orders;
  u32 symbols;  // That have a name.
};

// Since the session began, though its books may have started over.
struct LogTotals {
  u64 logged;
  u32 missed_a_break;      // One came for a forgotten trade, so some volume is overstated.
  u32 has_suspect_trades;  // Some came from a channel that was incomplete. They stay, though its books be put right.
};

struct alignas(128) BatchReport {
  u32 first_packet;
  u32 packets;
  u32 messages;
  u32 symbols;                        // New or marked otherwise. Only an engine without a table reports them.
  u32 version;                        // The table's, after the batch.
  std::array<u32, kPhases> phase_ns;  // On a GPU only.
  SessionTotals totals;
  TableUse use;
  LogTotals log;
};
static_assert(sizeof(BatchReport) == 3 * std::size_t{128}, "it crosses the bus for each batch");

}  // namespace depthwall
