// The link's unit: a header, then arrays of fixed records. docs/formats.md describes the layout.
#pragma once

#include <string>

#include "common/gpu/block_pool.hpp"
#include "common/market/bars.hpp"

namespace depthwall {

inline constexpr u32 kFrameMagic = 0x4B4C5744;  // "DWLK"
inline constexpr u16 kLinkVersion = 5;
inline constexpr std::size_t kFrameBytesMax = std::size_t{1} << 30;  // Above the snapshot of a venue at every limit.

struct VenueInfo {
  Name venue;
  u64 epoch;     // New whenever the books start over. Symbol numbers hold for one epoch.
  u64 sequence;  // The last message applied; with channels, the sum of theirs.
  u64 messages;  // This and the next are totals since the node started.
  u64 messages_lost;
  Nanos time;        // The latest instant in the feed.
  Date date;         // The session's trading date, if it is known.
  u32 file_session;  // Tells apart the sessions of captures, whose frames name none. Zero when unknown.
  u16 depth;
  State suspect_channel_state;  // The worst channel's state, if it is in doubt and `state` is not. Otherwise live.
  u8 is_cut_short;  // It is closed because its file ended, and not its session, so it says nothing of later times.
  Feed feed;
  Origin origin;
  State state;  // What holds for every book that is not marked itself.
  u8 volume_partial;

  [[nodiscard]] State state_of(State symbols_own) const {
    return is_trusted(state) && symbols_own != State::kLive ? symbols_own : state;
  }

  // What the venue as a whole reports.
  [[nodiscard]] State worst_state() const {
    return is_trusted(state) && !is_trusted(suspect_channel_state) ? suspect_channel_state : state;
  }
};
static_assert(sizeof(VenueInfo) == 72 && std::has_unique_object_representations_v<VenueInfo>);

enum class FrameKind : u8 { kUpdate, kSnapshot };

struct FrameHeader {
  u32 magic;
  u16 version;
  FrameKind kind;
  u8 lacks_sources;     // The sender has a source that has never answered, so the market is partial.
  u64 number;           // Counts a venue's updates. A snapshot has the number of the last update that it includes.
  u64 checksum;         // Of the published books after this frame.
  Nanos received_unix;  // When the node got the oldest packet behind this frame, or zero.
  Nanos sent_unix;
  VenueInfo info;
  u32 symbols;
  u32 deltas;
  u32 trades;
  u32 bars;
  u32 notices;
  u32 unchecked;  // 1 when the sender has yet to work out the checksum. A later frame's covers this one too.
  u64 session;    // Nodes on one session of a feed agree on it; zero when unknown.
  u32 totals;
  u16 restarts;  // How often this node has seen the session start over under the same id.
  u16 hops;      // Aggregators passed through.
};
static_assert(sizeof(FrameHeader) == 152 && std::has_unique_object_representations_v<FrameHeader>);

struct SymbolBar {
  Bar bar;
  u16 symbol;
  u16 width;
  u32 reserved;
};
static_assert(sizeof(SymbolBar) == 80);

// Price times shares, summed. A day's can pass 64 bits.
__extension__ using Turnover = unsigned __int128;

struct SymbolTotal {
  u64 turnover_low;
  u64 turnover_high;
  u16 symbol;
  std::array<u8, 6> reserved;
};
static_assert(sizeof(SymbolTotal) == 24);

struct FrameRecords {
  std::span<const SymbolUpdate> symbols;
  std::span<const LevelDelta> deltas;
  std::span<const Trade> trades;    // Channel by channel, each in feed order.
  std::span<const SymbolBar> bars;  // In an update, those that a break changed, as they stand after its trades.
  std::span<const Notice> notices;  // In feed order, in an update.
  std::span<const SymbolTotal> totals;
  Block deltas_on_gpu;  // The same deltas, where they also lie in GPU memory.
};

struct Frame {
  FrameHeader header;
  FrameRecords records;
};

// Fills in the header's magic, version and counts.
Bytes encode_frame(FrameHeader header, const FrameRecords& records);

// Checks every field that a receiver indexes or divides with. Returns the fault, or nothing; `frame` borrows `bytes`.
std::string decode_frame(const Bytes& bytes, Frame& frame);

bool are_valid(std::span<const LevelDelta> deltas);

// 1 to 16 letters, digits, '-', '_' or '.'.
bool is_venue_name(std::string_view name);

}  // namespace depthwall
