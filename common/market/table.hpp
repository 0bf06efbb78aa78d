// The table: what is true now of each of a venue's symbols. The book kernel writes it, and subscribers mirror it.
//
// Every row has a stamp, the version of the table that last changed it. A subscriber's next frame is the rows that it
// wants and whose stamps are later than its last, so an update, a conflated update and a snapshot are one operation.
#pragma once

#include <bit>

#include "common/gpu/atomics.hpp"
#include "common/market/bars.hpp"

namespace depthwall {

// A plain enum, because it indexes arrays. The first four have a row for each symbol.
enum Column : u8 { kListings, kQuotes, kTotals, kNotices, kLevels, kWideLevels, kBars, kTrades };
inline constexpr u32 kTableColumns = kTrades;  // Trades are not rows of the table but entries of its log.
inline constexpr u32 kColumns = kTrades + 1;

DW_HD constexpr u16 column_bit(u32 column) { return static_cast<u16>(1U << column); }

// A frame has three parts. The first is what a wall's host reads, and its kernel takes the others. Subscribers that are
// equally far on share the second.
enum Part : u8 { kLogPart, kSummaryPart, kDepthPart };
inline constexpr std::array kParts{kLogPart, kSummaryPart, kDepthPart};
inline constexpr u16 kLogColumns = column_bit(kListings) | column_bit(kTrades);
inline constexpr u16 kSummaryColumns = column_bit(kQuotes) | column_bit(kTotals) | column_bit(kNotices);
inline constexpr u16 kDepthColumns = column_bit(kLevels) | column_bit(kWideLevels) | column_bit(kBars);
inline constexpr std::array kPartColumns{kLogColumns, kSummaryColumns, kDepthColumns};
inline constexpr u16 kAllColumns = kLogColumns | kSummaryColumns | kDepthColumns;

// Versions are odd and may wrap. Zero stamps a row that was never written.
inline constexpr u32 kFirstVersion = 1;
DW_HD constexpr u32 version_after(u32 version) { return version + 2; }

// How much of a table a reader has. While an engine streams, its version stays, and it counts the changes instead.
struct Edition {
  u32 version;
  u32 changes;

  bool operator==(const Edition&) const = default;
};

// Stamps form a tree: each above the rows' is the latest of the kFanOut below it.
inline constexpr u32 kFanOutBits = 5;
inline constexpr u32 kFanOut = 1U << kFanOutBits;
inline constexpr u32 kStampTiers = 4;

// Where a row belongs. In the wide column, `symbol` is a wide row's number.
struct RowAddress {
  u32 symbol;
  u32 slot;
};

template <class Row>
struct Addressed {
  RowAddress address;
  Row row;
};

// Borrowed, and passed by value. A row's index is its symbol and then its slot, side by side.
struct ColumnView {
  u8* rows;
  std::array<u32*, kStampTiers> stamps;  // Each is padded to a multiple of kFanOut.
  u32 symbols;
  u32 symbol_bytes;
  u32 row_bytes;
  u32 slot_bits;

  template <class Row>
  [[nodiscard]] DW_HD Row* of(u32 symbol) const {
    return reinterpret_cast<Row*>(rows + u64{symbol} * symbol_bytes);
  }

  [[nodiscard]] DW_HD u32 index_of(RowAddress address) const { return address.symbol << slot_bits | address.slot; }
  [[nodiscard]] DW_HD RowAddress address_of(u32 index) const {
    return {index >> slot_bits, index & ((1U << slot_bits) - 1)};
  }

  [[nodiscard]] DW_HD u32 stamps_in(u32 tier) const { return (((symbols << slot_bits) - 1) >> tier * kFanOutBits) + 1; }

  // A ladder's slots, in no order: a level keeps its slot for as long as it is published.
  [[nodiscard]] DW_HD u32 first_slot(Side side) const { return u32{side} << (slot_bits - 1); }

  DW_HD void stamp(RowAddress address, u32 version) const {
    const u32 index = index_of(address);
    for (u32 tier = 0; tier < kStampTiers; ++tier) phase::agree(stamps[tier][index >> tier * kFanOutBits], version);
  }
};

struct TableView {
  std::array<ColumnView, kTableColumns> columns;
  u32* wide_symbols;  // For each wide row, the symbol that last had it.
  Trade* log;         // A ring of the latest trades.
  u32 log_mask;
};

// A ladder has slots for this many levels. No fewer, so that one stamp above the rows' covers only one symbol.
constexpr u32 ladder_room(u32 depth) { return std::bit_ceil(greater(depth, kFanOut / 2)); }

// Copying by words lets neighbouring lanes write neighbouring bytes, which PCIe needs.
struct __attribute__((may_alias)) Word {
  u64 bits;
};

// Summed over a part of a frame. Any one changed word changes the sum.
DW_HD u64 word_checksum(u64 word, u64 place) { return scramble(word + (place + 1) * 0x9E3779B97F4A7C15ULL); }

// On the link each row follows its address. A trade needs none.
DW_HD constexpr u32 words_on_link(u32 column) {
  switch (column) {
    case kListings: return 1 + sizeof(Listing) / sizeof(Word);
    case kQuotes: return 1 + sizeof(Quote) / sizeof(Word);
    case kTotals: return 1 + sizeof(Totals) / sizeof(Word);
    case kNotices: return 1 + sizeof(Notices) / sizeof(Word);
    case kBars: return 1 + sizeof(Bar) / sizeof(Word);
    case kTrades: return sizeof(Trade) / sizeof(Word);
    default: return 1 + sizeof(Level) / sizeof(Word);
  }
}

inline constexpr u32 kWantedSymbolsMax = 256;  // For each venue. With 64 venues, an interest still fits a message.

struct WantedSymbols {
  std::array<u32, kSymbolsMax / 32> bits;
  u32 count;
  std::array<u32, kWantedSymbolsMax> list;

  void add(u32 symbol) {
    if (has(symbol)) return;
    bits[symbol / 32] |= 1U << symbol % 32;
    list.at(count++) = symbol;
  }
  [[nodiscard]] DW_HD bool has(u32 symbol) const { return (bits[symbol / 32] >> symbol % 32 & 1) != 0; }
};

// Summaries that may lag are sent a slice at a time, so that no frame is large enough to hold up the next.
inline constexpr u32 kSummarySlices = 16;

// An order to cut one part of a frame from a table.
struct alignas(16) CutJob {
  u8* out;
  u64 room_bytes;
  const WantedSymbols* wanted;  // For depth and trades, in the table's memory. Null wants every symbol's.
  u64 log_from;
  std::array<u32, kTableColumns> since;  // Zero takes every row that was ever written.
  u16 columns;                           // A bit for each, all of one part.
  u16 slice;                             // Of the summaries, plus one. Zero takes them all.

  bool operator==(const CutJob&) const = default;
};

struct CutResult {
  std::array<u32, kColumns> rows;
  u64 checksum;

  // When this is more than the job's room, nothing was written.
  [[nodiscard]] DW_HD u64 bytes() const { return words_before(kColumns) * sizeof(Word); }

  [[nodiscard]] DW_HD u64 words_before(u32 column) const {
    u64 words = 0;
    for (u32 earlier = 0; earlier < column; ++earlier) words += u64{rows[earlier]} * words_on_link(earlier);
    return words;
  }
};

inline constexpr u32 kCutJobsMax = 96;  // In one cut. Further subscribers wait for the next.

}  // namespace depthwall
